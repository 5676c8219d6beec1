//! Which inputs are applied and recorded: sequence, merging, impulses and expiry.

use ringside_boxing::{Controls, Guard, Strike};

use crate::ring::*;

#[test]
fn an_input_is_applied_by_the_next_step_and_acknowledged_to_its_own_seat() {
    let mut ring = Ring::started();
    ring.run(3000);
    ring.send_as(0, 7, RIGHT);
    ring.beat();
    assert!(state_at(61).fighters[0].x > state_at(60).fighters[0].x);
    assert_eq!(ring.snapshot(0)["ack"], 7);
    assert_eq!(ring.snapshot(1)["ack"], 0);
    assert_eq!(ring.events()[0], (60, 0, 7, RIGHT));
}

#[test]
fn a_frame_that_does_not_raise_seq_is_ignored() {
    let mut ring = Ring::started();
    ring.send_as(0, 5, JAB);
    ring.beat();
    ring.send_as(0, 5, CROSS);
    ring.send_as(0, 4, SLIP);
    ring.beat();
    ring.send_as(0, 6, JAB);
    assert_eq!(ring.events(), [(0, 0, 5, JAB), (2, 0, 6, JAB)]);
    assert_eq!(ring.close_code(0), None);
}

#[test]
fn seq_keeps_rising_across_a_reconnect() {
    let mut ring = Ring::started();
    ring.send_as(0, 9, NEUTRAL);
    ring.beat();
    ring.step_out(0, 100);
    assert_eq!(ring.client(0).snapshots[0]["ack"], 9);
    ring.send_as(0, 1, CROSS);
    ring.send_as(0, 10, JAB);
    assert_eq!(ring.events(), [(1, 0, 10, JAB)]);
}

#[test]
fn frames_of_one_tick_merge_into_the_newest_hold_the_first_strike_and_any_slip() {
    let mut ring = Ring::started();
    for input in [RIGHT, JAB, SLIP, CROSS, HIGH] {
        ring.send(0, input);
    }
    let merged = Controls { guard: Guard::High, strike: Some(Strike::Jab), slip: true, ..NEUTRAL };
    assert_eq!(ring.events()[0], (0, 0, 5, merged));
}

#[test]
fn a_heartbeat_loses_no_impulse() {
    let mut ring = Ring::started();
    ring.send(0, JAB);
    ring.send(0, NEUTRAL);
    assert_eq!(ring.events(), [(0, 0, 2, JAB)]);
}

#[test]
fn a_strike_is_thrown_once_and_never_repeats() {
    let mut ring = Ring::started();
    ring.run(3000);
    ring.send(0, JAB);
    ring.run(2000);
    assert_eq!(state_at(ring.tick()).fighters[0].thrown, 1);
}

#[test]
fn only_changes_and_impulses_are_recorded_even_impulses_with_no_effect() {
    let mut ring = Ring::started();
    for input in [NEUTRAL, HIGH, HIGH, HIGH, NEUTRAL, JAB, JAB, NEUTRAL] {
        ring.send(1, input);
        ring.beat();
    }
    let expected = [(1, 1, 2, HIGH), (4, 1, 5, NEUTRAL), (5, 1, 6, JAB), (6, 1, 7, JAB)];
    assert_eq!(ring.events(), expected);
}

#[test]
fn events_of_one_tick_are_in_seat_order() {
    let mut ring = Ring::started();
    ring.send(1, JAB);
    ring.send(0, CROSS);
    assert_eq!(ring.events(), [(0, 0, 1, CROSS), (0, 1, 1, JAB)]);
}

#[test]
fn a_hold_turns_neutral_after_400_ms_under_the_last_seq() {
    let mut ring = Ring::started();
    ring.send_as(0, 3, RIGHT);
    assert_eq!(ring.events(), [(0, 0, 3, RIGHT), (8, 0, 3, NEUTRAL)]);
}

#[test]
fn a_hold_refreshed_at_the_last_moment_goes_on() {
    let mut ring = Ring::started();
    ring.send(0, HIGH);
    ring.run(400);
    ring.send(0, HIGH);
    assert_eq!(ring.events(), [(0, 0, 1, HIGH), (16, 0, 2, NEUTRAL)]);
}

#[test]
fn an_ignored_frame_or_a_pong_refreshes_no_hold() {
    let mut ring = Ring::started();
    ring.send_as(0, 3, HIGH);
    ring.run(200);
    ring.send_as(0, 3, HIGH);
    ring.send_pong(0);
    assert_eq!(ring.events(), [(0, 0, 3, HIGH), (8, 0, 3, NEUTRAL)]);
}

#[test]
fn impulses_in_a_pause_are_acknowledged_and_discarded() {
    let mut ring = Ring::started();
    ring.disconnect(1);
    ring.send(0, JAB);
    ring.run(500);
    ring.connect(1);
    ring.run(950);
    ring.send(0, SLIP);
    ring.send(1, CROSS);
    assert_eq!(ring.events(), []);
    assert_eq!(ring.snapshot(0)["ack"], 2);
}

#[test]
fn a_guard_raised_in_the_warning_holds_from_the_first_tick_after_it() {
    let mut ring = Ring::started();
    ring.disconnect(1);
    ring.beat();
    ring.connect(1);
    ring.run(950);
    ring.send(0, Controls { strike: Some(Strike::Jab), ..HIGH });
    assert_eq!(ring.events()[0], (0, 0, 1, HIGH));
}

#[test]
fn a_punch_sent_as_the_opponent_drops_is_not_kept_for_their_return() {
    let mut ring = Ring::started();
    ring.send(0, CROSS);
    ring.step_out(1, 50);
    assert_eq!(ring.events(), []);
}

#[test]
fn a_hold_from_before_a_pause_is_released_on_the_first_tick_after_it() {
    let mut ring = Ring::started();
    ring.send(0, RIGHT);
    ring.run(100);
    ring.step_out(0, 50);
    assert_eq!(ring.events(), [(0, 0, 1, RIGHT), (2, 0, 1, NEUTRAL)]);
}
