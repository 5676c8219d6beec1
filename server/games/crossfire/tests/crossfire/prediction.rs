//! What a guest draws on a link with a 150 ms round trip and jitter.

use std::collections::BTreeSet;

use ringside_crossfire::{Dice, Point};

use crate::network::Network;

fn laggy(guests: usize) -> Network {
    Network::of(guests, 0, 150, 30)
}

#[test]
fn a_key_and_the_aim_show_in_the_very_next_frame_at_any_refresh_rate() {
    for frames_per_second in [30, 60, 144, 240] {
        let mut network = laggy(2);
        network.clients[0].frames_per_second = frames_per_second;
        let mut before = network.frame(0).own_player().unwrap().x;
        for turn in 0..20 {
            let (walk, sign) = [(1, 1), (17, -1)][turn % 2];
            network.hold(0, walk, turn as u16, false);
            for _ in 0..3 {
                let me = network.frame(0).own_player().unwrap();
                assert_eq!(((me.x - before).signum(), me.aim), (sign, turn as u16));
                before = me.x;
            }
        }
    }
}

#[test]
fn a_guest_that_nobody_eliminates_is_never_corrected_even_against_walls() {
    for (seed, frames_per_second) in [(1, 30), (2, 60), (3, 144)] {
        let (mut network, mut dice) = (laggy(2), Dice(seed));
        network.clients[0].frames_per_second = frames_per_second;
        for _ in 0..150 {
            let (walk, aim) = (dice.between(0, 32) as u8, dice.between(0, 1023) as u16);
            network.hold(0, walk, aim, dice.between(0, 1) == 1);
            network.run(dice.between(5, 400) as u64);
        }
        network.hold(0, 0, 0, false);
        network.run(1000);
        assert_eq!(network.clients[0].bot.guest.corrections(), 0);
        assert_eq!(network.drawn(0, 0).at(), network.player(0).body.at);
        assert_eq!(network.drawn(1, 0).at(), network.player(0).body.at);
    }
}

#[test]
fn a_shot_shows_at_once_and_only_once() {
    let mut network = laggy(2);
    let at = network.player(0).body.at;
    let is_long = |&aim: &u16| ringside_crossfire::is_in_sight(at, at.toward(aim, 1900));
    let aim = (0..1024).find(is_long).unwrap();
    network.hold(0, 0, aim, true);
    assert_eq!(network.frame(0).bullets.len(), 1);
    network.hold(0, 0, aim, false);
    let mut seen = [BTreeSet::new(), BTreeSet::new()];
    let mut flown = 0;
    for _ in 0..120 {
        network.frame(0);
        for (ids, client) in seen.iter_mut().zip(&network.clients) {
            assert!(client.view.bullets.len() <= 1);
            ids.extend(client.view.bullets.iter().map(|bullet| bullet.id));
        }
        if let Some(bullet) = network.clients[0].view.bullets.first() {
            let distance = at.distance(Point { x: bullet.x, y: bullet.y });
            assert!(distance > std::mem::replace(&mut flown, distance), "it never jumps back");
        }
    }
    assert_eq!((seen[0].len(), &seen[0]), (1, &seen[1]));
}

#[test]
fn a_click_between_two_steps_fires_in_its_own_frame() {
    let mut network = laggy(2);
    network.clients[0].frames_per_second = 240;
    for _ in 0..8 {
        network.hold(0, 0, 0, true);
        assert!(network.frame(0).bullets.iter().any(|bullet| bullet.age_ms < 17));
        network.hold(0, 0, 0, false);
        network.run(403);
    }
    assert_eq!(network.player(0).body.shots, 8);
}

#[test]
fn others_move_in_every_frame_and_not_only_with_each_update() {
    let mut network = crate::rewind::facing(150, 30);
    network.clients[0].frames_per_second = 144;
    network.hold(1, 9, 0, false);
    network.run(700);
    let mut before = network.frame(0).players[1].y;
    for _ in 0..100 {
        let y = network.frame(0).players[1].y;
        assert!((1..=16).contains(&(y - before)), "{before} to {y}, at 7.5 a frame");
        before = y;
    }
}

#[test]
fn without_updates_others_carry_on_for_a_tenth_of_a_second_and_stand() {
    let mut network = crate::rewind::facing(150, 0);
    network.hold(1, 9, 0, false);
    let sent = network.updates.len();
    network.until(1000, |network| network.updates.len() == sent + 10);
    network.clients[0].loses_updates = true;
    let last = network.player(1).body.at;
    network.run(1000);
    assert_eq!(network.drawn(0, 1).at(), last.plus(0, 6 * 18));
}

#[test]
fn nobody_slides_across_a_respawn_and_each_hit_has_its_own_id() {
    let mut network = Network::brawl(4, "Bot");
    network.run(1000);
    let (mut before, mut respawns) = (network.frame(0).clone(), 0);
    let (mut shown, mut dealt) = (BTreeSet::new(), BTreeSet::new());
    for _ in 0..1200 {
        let view = network.frame(0).clone();
        for (old, new) in before.players.iter().zip(&view.players) {
            if old.life == new.life {
                assert!(old.at().distance(new.at()) < 150, "{old:?} to {new:?}");
            } else {
                let spawns = ringside_crossfire::DEFINITIONS.spawns.iter();
                assert!(spawns.map(|spawn| spawn.distance(new.at())).min() < Some(300));
                respawns += 1;
            }
        }
        shown.extend(view.hits.iter().map(|hit| hit.id));
        dealt.extend(network.arena().hits.iter().map(|it| (it.tick, it.by, it.number, it.victim)));
        before = view;
    }
    let tick = network.arena().tick;
    let arrived = dealt.iter().filter(|hit| hit.0 + 12 < tick).count();
    assert!(respawns >= 5 && (arrived..=dealt.len()).contains(&shown.len()));
}
