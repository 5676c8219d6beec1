//! Hits as the shooter saw them.

use ringside_crossfire::{ArenaHost, Point};
use ringside_engine::Host;

use crate::network::{Network, actor};

const SHOOTER: Point = Point { x: 1100, y: 1100 };
/// Nothing stands above or below this spawn.
const TARGET: Point = Point { x: 3700, y: 1500 };

/// Guest 0 is at `SHOOTER`, and guest 1 at `TARGET`.
pub fn facing(round_trip_ms: u64, jitter_ms: i32) -> Network {
    let spawns_so = |&seed: &u32| {
        let mut host = ArenaHost::new(seed);
        (0..2).for_each(|place| host.join(place, &actor(place.into()), ""));
        host.tick(&mut Vec::new());
        let players = host.simulation().state().players.iter().flatten();
        players.map(|player| player.body.at).eq([SHOOTER, TARGET])
    };
    Network::of(2, (0..).find(spawns_so).unwrap(), round_trip_ms, jitter_ms)
}

/// Fires across the target's path at one moment after another. For each shot: how far the target
/// was drawn from the bullet's line as the bullet passed, and whether the host counted a hit.
fn shots(round_trip_ms: u64) -> Vec<(i16, bool)> {
    let shot = |delay_ms| {
        let mut network = facing(round_trip_ms, 5);
        network.hold(0, 9, 0, false);
        network.hold(1, 25, 0, false);
        network.run(280);
        network.hold(0, 0, 0, false);
        network.run(900);
        network.hold(1, 9, 0, false);
        network.run(delay_ms);
        network.hold(0, 0, 0, true);
        let line = network.frame(0).bullets[0].y;
        network.hold(0, 0, 0, false);
        (0..(TARGET.x - SHOOTER.x - 80) / 56).for_each(|_| _ = network.frame(0));
        let miss = network.drawn(0, 1).y - line;
        network.run(1000);
        (miss, network.player(1).status.health < 4)
    };
    (0..30).map(|step| shot(round_trip_ms + 200 + step * 20)).collect()
}

#[test]
fn a_shot_that_the_shooter_saw_hit_counts_and_one_seen_wide_does_not() {
    for round_trip_ms in [0, 30, 60] {
        let shots = shots(round_trip_ms);
        assert!(shots.iter().any(|shot| shot.1) && shots.iter().any(|shot| !shot.1));
        for &(miss, is_hit) in &shots {
            // The reach is 96, give or take two steps of the target's.
            assert!(miss.abs() < 96 + 36 || !is_hit, "{round_trip_ms} ms: {shots:?}");
            assert!(miss.abs() > 96 - 36 || is_hit, "{round_trip_ms} ms: {shots:?}");
        }
    }
}

#[test]
fn beyond_the_cap_a_shooter_must_lead_its_target() {
    let shots = shots(250);
    let hits: Vec<_> = shots.iter().filter(|shot| shot.1).collect();
    assert!(!hits.is_empty() && hits.iter().all(|shot| shot.0 < -60), "{shots:?}");
}

fn rewinds(network: &Network) -> Vec<u8> {
    let mut rewinds: Vec<_> =
        network.events().iter().filter(|it| it.seat == 0).map(|it| it.input.rewind).collect();
    rewinds.dedup();
    rewinds
}

#[test]
fn the_stored_rewind_follows_the_measured_latency_to_200_ms_and_ignores_wavering() {
    let mut network = Network::of(2, 0, 0, 0);
    network.hold(0, 0, 0, true);
    for round_trip_ms in [0, 15, 0, 15, 35, 20, 50, 150, u32::MAX, 0] {
        network.host.set_latency(0, round_trip_ms);
        network.run(500);
    }
    assert_eq!(rewinds(&network), [0, 8, 10, 12, 8]);
}

#[test]
fn only_a_host_in_a_tab_learns_latency_from_its_guests() {
    for (host, rewind) in [(ArenaHost::in_tab(0), 12), (ArenaHost::new(0), 8)] {
        let mut network = Network::new(host, 100, 10);
        for place in 0..2 {
            network.join(place, "");
            network.host.set_latency(place as u16, 0);
        }
        network.hold(0, 0, 0, true);
        network.run(3000);
        assert_eq!(rewinds(&network).last(), Some(&rewind));
    }
}
