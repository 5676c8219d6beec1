//! Bullets, eliminations, respawns and protection.

use ringside_crossfire::{Command, DEFINITIONS, Point};

use crate::range::{DOWN, LANE, LEFT, RIGHT, Range};

fn is_hit(shooter: (i16, i16), target: (i16, i16)) -> bool {
    let mut range = Range::with(&[shooter, target]);
    range.volley(&[(0, RIGHT)]);
    range.status(1).health < 4
}

fn duel() -> Range {
    Range::with(&[(1000, LANE), (2000, LANE)])
}

#[test]
fn a_held_trigger_fires_every_twelve_steps() {
    for (steps, ticks, shots) in [(1, 12, 1), (1, 13, 2), (1, 60, 5), (2, 30, 5), (0, 60, 0)] {
        let mut range = duel();
        (range.inputs[0].fire, range.inputs[0].steps) = (true, steps);
        range.run(ticks);
        assert_eq!(range.player(0).body.shots, shots, "{ticks} ticks of {steps} steps");
    }
}

#[test]
fn a_bullet_hits_within_ninety_six_units_of_the_centre() {
    // A bullet's ticks fall at 80, 136, 192 and so on from the shooter.
    assert!(is_hit((1000, LANE), (1640, LANE + 95)));
    assert!(!is_hit((1000, LANE), (1640, LANE + 96)));
    assert!(is_hit((1000, LANE), (1000, LANE)), "at point-blank range");
}

#[test]
fn a_bullet_flies_for_seventy_five_ticks() {
    let reach = 80 + 74 * 56 + 95;
    assert!(is_hit((100, LANE), (100 + reach, LANE)));
    assert!(!is_hit((100, LANE), (101 + reach, LANE)));
}

#[test]
fn cover_stops_a_bullet_even_from_against_it() {
    assert!(!is_hit((1500, 700), (2280, 700)));
    assert!(!is_hit((1920, 700), (2280, 700)));
}

#[test]
fn a_bullet_stops_at_the_first_player_and_spares_its_owner() {
    let mut range = Range::with(&[(1000, LANE), (2000, LANE), (1500, LANE)]);
    range.volley(&[(0, RIGHT)]);
    assert_eq!([0, 1, 2].map(|place| range.status(place).health), [4, 4, 3]);
}

#[test]
fn a_bullet_from_mid_range_can_be_dodged_after_a_quarter_second() {
    let mut range = Range::with(&[(1000, LANE), (2400, LANE)]);
    range.fire(&[(0, RIGHT)]);
    range.run(15);
    range.inputs[1].walk = Command::walk_toward(DOWN);
    range.run(75);
    assert_eq!(range.status(1).health, 4);
}

#[test]
fn the_fourth_hit_eliminates_and_scores() {
    let mut range = duel();
    for (health, score) in [(3, 0), (2, 0), (1, 0), (0, 1), (0, 1)] {
        range.volley(&[(0, RIGHT)]);
        assert_eq!((range.status(1).health, range.status(0).score), (health, score));
    }
}

#[test]
fn an_eliminated_player_does_nothing_for_two_seconds_and_then_respawns_whole() {
    let mut range = duel();
    range.status(1).health = 1;
    range.volley(&[(0, RIGHT)]);
    (range.inputs[1].walk, range.inputs[1].fire) = (1, true);
    range.run(119);
    assert_eq!((range.status(1).health, range.at(1)), (0, (2000, LANE)));
    assert_eq!(range.player(1).body.shots, 0);
    range.run(1);
    assert_eq!((range.status(1).health, range.status(1).life), (4, 2));
}

#[test]
fn players_spawn_far_from_every_enemy_and_not_always_in_one_place() {
    let mut chosen = Vec::new();
    for seed in 0..200 {
        let mut range = Range::empty(seed);
        for place in 0..8 {
            let enemies: Vec<_> =
                range.arena.players.iter().flatten().map(|it| it.body.at).collect();
            let room = |at: &Point| enemies.iter().map(|it| it.distance(*at)).fold(2000, i64::min);
            range.join(place);
            let at = range.player(place.into()).body.at;
            assert_eq!(Some(room(&at)), DEFINITIONS.spawns.iter().map(room).max(), "seed {seed}");
            chosen.extend((place == 0).then_some(at));
        }
    }
    assert!(DEFINITIONS.spawns.iter().all(|spawn| chosen.contains(spawn)));
}

/// Whether a point-blank shot hurts, this many ticks after its target spawned.
fn is_hurt_after(ticks: u32, fires_first: bool) -> bool {
    let mut range = Range::with(&[(1000, LANE)]);
    range.join(1);
    range.player(1).body.at = Point { x: 1000, y: LANE + 170 };
    range.inputs[1].fire = fires_first;
    range.run(ticks - 1);
    range.fire(&[(0, DOWN)]);
    range.status(1).health < 4
}

#[test]
fn protection_lasts_a_second_and_a_half_or_until_the_first_shot() {
    assert!(!is_hurt_after(89, false));
    assert!(is_hurt_after(90, false));
    assert!(is_hurt_after(2, true));
}

#[test]
fn two_players_can_eliminate_each_other() {
    let mut range = duel();
    (range.status(0).health, range.status(1).health) = (1, 1);
    range.volley(&[(0, RIGHT), (1, LEFT)]);
    assert_eq!([0, 1].map(|it| (range.status(it).health, range.status(it).score)), [(0, 1); 2]);
}

#[test]
fn everyone_who_hits_in_the_fatal_tick_scores() {
    let mut range = Range::with(&[(1000, LANE), (2000, LANE), (3000, LANE)]);
    range.status(1).health = 1;
    range.volley(&[(0, RIGHT), (2, LEFT)]);
    assert_eq!([0, 1, 2].map(|place| range.status(place).score), [1, 0, 1]);
}

/// Whether a shot hits the spot that its target left this many ticks before the bullet came.
fn is_hit_where_it_was(ticks_ago: u32, rewind: u8) -> bool {
    let mut range = Range::with(&[(1000, LANE), (1000, LANE + 175)]);
    range.inputs[1].walk = 1;
    range.run(ticks_ago - 1);
    range.inputs[0].rewind = rewind;
    range.fire(&[(0, DOWN)]);
    range.status(1).health < 4
}

#[test]
fn a_bullet_meets_players_where_they_were_at_most_twelve_ticks_ago() {
    assert!(is_hit_where_it_was(6, 6));
    assert!(!is_hit_where_it_was(6, 5));
    assert!(is_hit_where_it_was(12, 12));
    assert!(!is_hit_where_it_was(13, 13));
}

#[test]
fn no_rewind_reaches_across_a_respawn() {
    let mut range = Range::with(&[(1000, LANE), (1100, LANE)]);
    range.status(1).health = 1;
    range.volley(&[(0, RIGHT)]);
    range.run(120);
    range.inputs[0].rewind = 12;
    range.volley(&[(0, RIGHT), (1, DOWN)]);
    assert_eq!((range.status(1).life, range.status(1).health), (2, 4));
}
