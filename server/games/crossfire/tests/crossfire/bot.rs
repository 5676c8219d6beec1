//! The practice bot is a fair opponent.

use std::collections::VecDeque;

use ringside_crossfire::{Command, Dice, Point, is_in_sight};

use crate::network::Network;

/// Guest 0 stands still, and guest 1 is the bot.
fn against_bot(seed: u32) -> Network {
    let mut network = Network::of(2, seed, 0, 0);
    network.clients[1].controls = None;
    network
}

fn are_in_sight(network: &Network) -> bool {
    is_in_sight(network.player(0).body.at, network.player(1).body.at)
}

#[test]
fn the_bot_finds_its_way_to_a_player_wherever_the_two_spawn() {
    for seed in 0..30 {
        against_bot(seed).until(20_000, |network| network.player(1).status.score == 1);
    }
}

#[test]
fn the_bot_takes_a_quarter_of_a_second_to_fire_at_what_comes_into_sight() {
    let mut surprises = 0;
    for seed in 0..20 {
        let mut network = against_bot(seed);
        if !are_in_sight(&network) {
            let sees = |it: &Network| is_in_sight(it.drawn(1, 1).at(), it.drawn(1, 0).at());
            network.until(20_000, sees);
            let reaction_ms = network.until(20_000, |it| !it.clients[1].view.bullets.is_empty());
            assert!(reaction_ms >= 250, "{reaction_ms} ms with seed {seed}");
            surprises += 1;
        }
    }
    assert!(surprises >= 10);
}

/// Plays guest 0 as a practised person does: it sees a fifth of a second late, leads its target with
/// an error of up to three degrees, and keeps changing direction.
fn play_decently(seed: u32) -> Network {
    let (mut network, mut dice) = (against_bot(seed), Dice(seed));
    let mut seen: VecDeque<Point> = VecDeque::new();
    let (mut side, mut error) = (256, 0);
    while !network.is_decided() {
        let view = network.frame(0);
        let me = view.players[0].at();
        seen.push_front(view.players[1].at());
        seen.truncate(18);
        if dice.between(0, 30) == 0 {
            (side, error) = (1024 - side, dice.between(1024 - 8, 1024 + 8) as u16);
        }
        if let (Some(&enemy), Some(earlier)) = (seen.get(12), seen.get(17)) {
            let ((dx, dy), ticks) = (earlier.offset_to(enemy), 12 + me.distance(enemy) / 112);
            let aim = (me.bearing(enemy.plus(dx * ticks / 5, dy * ticks / 5)) + error) % 1024;
            let walk = Command::walk_toward(me.bearing(enemy) + side);
            network.hold(0, walk, aim, is_in_sight(me, enemy));
        }
    }
    network
}

#[test]
fn a_decent_player_usually_beats_the_bot_but_not_for_free() {
    let scores = |seed| {
        let network = play_decently(seed);
        [0, 1].map(|place| network.player(place).status.score)
    };
    let scores: Vec<_> = (0..8).map(scores).collect();
    assert!(scores.iter().filter(|[player, bot]| player > bot).count() >= 5, "{scores:?}");
    assert!(scores.iter().map(|[_, bot]| bot).sum::<u8>() >= 16, "{scores:?}");
}

#[test]
fn a_badly_hurt_bot_takes_cover() {
    let mut hidden = 0;
    for seed in 0..10 {
        let mut network = against_bot(seed);
        // Guest 0 stands still, so only the bot can break the line between them.
        while network.player(1).status.health > 2 {
            let [me, enemy] = [0, 1].map(|place| network.player(place).body.at);
            network.hold(0, 0, me.bearing(enemy), is_in_sight(me, enemy));
            if network.frame(0).phase != ringside_crossfire::Phase::Playing {
                break;
            }
        }
        network.hold(0, 0, 0, false);
        hidden += u32::from((0..120).any(|_| {
            network.frame(0);
            (1..=2).contains(&network.player(1).status.health) && !are_in_sight(&network)
        }));
    }
    assert!(hidden >= 7, "{hidden} of 10");
}
