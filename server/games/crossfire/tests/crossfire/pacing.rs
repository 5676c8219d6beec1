//! However commands are sent, a player takes one step a tick.

use ringside_crossfire::ArenaHost;
use ringside_engine::Host;
use serde_json::json;

use crate::network::actor;

/// Fires and walks for 600 ticks, sending `count(tick)` commands before each. Returns the steps
/// taken by each tick, and the shots fired.
fn steps(count: impl Fn(u32) -> usize) -> (Vec<u32>, u8) {
    let mut host = ArenaHost::new(0);
    (0..2).for_each(|place| host.join(place, &actor(place.into()), ""));
    host.tick(&mut Vec::new());
    let (mut seq, mut total) = (1, 0);
    let totals = (0..600).map(|tick| {
        for batch in vec![(1, 0, true); count(tick)].chunks(32) {
            let message = json!({"type": "input", "seq": seq, "commands": batch});
            host.receive(0, &message.to_string()).unwrap();
            seq += batch.len();
        }
        host.tick(&mut Vec::new());
        total += u32::from(host.simulation().held(0).steps);
        total
    });
    (totals.collect(), host.simulation().state().players[0].as_ref().unwrap().body.shots)
}

#[test]
fn flooding_commands_gives_no_speed_and_no_extra_shots() {
    let honest = steps(|_| 1);
    assert_eq!((honest.0[599], honest.1), (600, 50));
    assert_eq!(steps(|_| 2), honest);
    assert_eq!(steps(|_| 100), honest);
}

#[test]
fn pausing_between_floods_never_gets_a_player_ahead() {
    for period in [2, 7, 20, 45, 100] {
        let (totals, _) = steps(|tick| if tick % period == 0 { 100 } else { 0 });
        assert!(totals.iter().zip(1..).all(|(&total, ticks)| total <= ticks), "every {period}");
    }
}

#[test]
fn only_a_quarter_of_a_second_can_be_made_up() {
    let (totals, _) = steps(|tick| if tick < 300 { 0 } else { 100 });
    assert_eq!((totals[299], totals[314], totals[599]), (0, 30, 315));
}
