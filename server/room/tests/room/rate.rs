//! Thirty frames a second, bursts, and floods.

use ringside_room::CloseCode;

use crate::ring::*;

fn burst(ring: &mut Ring, frames: u32) -> u64 {
    (0..frames).map(|_| ring.send(0, NEUTRAL)).last().unwrap()
}

/// Sends `per_second` evenly spaced frames for `ms`, and returns the last `seq`.
fn stream(ring: &mut Ring, per_second: u64, ms: u64) -> u64 {
    let mut seq = 0;
    for from_ms in (0..ms).step_by(BEAT_MS as usize) {
        for _ in from_ms * per_second / 1000..(from_ms + BEAT_MS) * per_second / 1000 {
            seq = ring.send(0, NEUTRAL);
        }
        ring.beat();
    }
    seq
}

#[test]
fn the_thirty_first_frame_of_a_second_is_ignored() {
    let mut ring = Ring::started();
    burst(&mut ring, 30);
    ring.send(0, JAB);
    assert_eq!(ring.snapshot(0)["ack"], 30);
    assert_eq!(ring.events(), []);
}

#[test]
fn the_allowance_returns_after_a_second_less_one_tick() {
    let mut ring = Ring::started();
    burst(&mut ring, 30);
    ring.run(900);
    ring.send(0, CROSS);
    ring.beat();
    ring.send(0, JAB);
    assert_eq!(ring.events(), [(19, 0, 32, JAB)]);
}

#[test]
fn thirty_frames_a_second_are_all_accepted_for_good() {
    let mut ring = Ring::started();
    for _ in 0..20 {
        let seq = stream(&mut ring, 30, 1000);
        assert!(ring.client(0).snapshots.last().unwrap()["ack"].as_u64().unwrap() >= seq - 2);
    }
    assert_eq!(ring.snapshot(0)["ack"], 600);
}

#[test]
fn a_new_socket_brings_no_new_allowance() {
    let mut ring = Ring::started();
    burst(&mut ring, 30);
    ring.beat();
    ring.connect(0);
    ring.send(0, JAB);
    ring.beat();
    ring.disconnect(0);
    ring.connect(0);
    ring.send(0, JAB);
    assert_eq!(ring.snapshot(0)["ack"], 30);
}

#[test]
fn each_seat_has_its_own_allowance() {
    let mut ring = Ring::started();
    burst(&mut ring, 60);
    ring.send(1, JAB);
    assert_eq!(ring.events(), [(0, 1, 1, JAB)]);
}

#[test]
fn bursts_after_network_stalls_are_no_offence() {
    let mut ring = Ring::started();
    for _ in 0..10 {
        ring.run(2000);
        burst(&mut ring, 60);
        ring.run(1000);
        let seq = stream(&mut ring, 10, 500);
        assert_eq!(ring.snapshot(0)["ack"], seq);
    }
    assert_eq!(ring.close_code(0), None);
}

#[test]
fn five_seconds_of_flooding_close_the_socket_as_an_ordinary_drop() {
    let mut ring = Ring::started();
    stream(&mut ring, 1000, 5000);
    assert_eq!(ring.close_code(0), None);
    stream(&mut ring, 1000, BEAT_MS);
    assert_eq!(ring.close_code(0), Some(CloseCode::Flooding));
    assert_eq!(ring.snapshot(1)["waiting"], true);

    ring.run(1000);
    ring.connect(0);
    let seq = stream(&mut ring, 10, 6000);
    assert_eq!(ring.snapshot(0)["ack"], seq);
}

#[test]
fn a_steady_forty_a_second_is_a_flood() {
    let mut ring = Ring::started();
    stream(&mut ring, 40, 7000);
    assert_eq!(ring.close_code(0), Some(CloseCode::Flooding));
}

#[test]
fn changing_sockets_does_not_restart_a_flood() {
    let mut ring = Ring::started();
    stream(&mut ring, 1000, 3000);
    ring.connect(0);
    stream(&mut ring, 1000, 2050);
    assert_eq!(ring.close_code(0), Some(CloseCode::Flooding));
}

#[test]
fn two_short_floods_do_not_add_up() {
    let mut ring = Ring::started();
    stream(&mut ring, 1000, 4000);
    ring.run(1050);
    stream(&mut ring, 1000, 4000);
    assert_eq!(ring.close_code(0), None);
}

#[test]
fn pings_and_pongs_can_flood_too() {
    let mut ring = Ring::started();
    for _ in 0..=100 {
        (0..50).for_each(|_| ring.send_pong(0));
        ring.beat();
    }
    assert_eq!(ring.close_code(0), Some(CloseCode::Flooding));
}

#[test]
fn frames_that_gathered_in_a_stall_of_ours_cost_the_seat_nothing() {
    let mut ring = Ring::started();
    stream(&mut ring, 30, 2000);
    ring.stall(1700);
    burst(&mut ring, 51);
    ring.beat();
    let seq = ring.send(0, JAB);
    assert_eq!(ring.events().last().unwrap().2, seq);
}
