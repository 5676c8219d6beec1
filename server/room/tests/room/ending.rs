//! How a match is decided, and when its players learn of it.

use ringside_engine::{MatchResult, VoidReason};
use ringside_room::{CloseCode, Write};
use serde_json::{Value, json};

use crate::rigged::{BUG, Bug};
use crate::ring::*;

const KNOCKOUT: MatchResult = MatchResult::win(0, "knockout");
const INTERNAL_ERROR: MatchResult = MatchResult::void(VoidReason::InternalError);

#[track_caller]
fn check_last_words(ring: &mut Ring, status: &str, result: MatchResult) {
    let state = json!(state_at(ring.committed_tick()));
    for seat in 0..2 {
        let last = ring.client(seat).snapshots.last().unwrap();
        let room = &last["room"];
        assert_eq!((&room["status"], &room["result"]), (&json!(status), &json!(result)));
        assert_eq!((&room["state"], &room["version"]), (&state, &json!(SEALED_VERSION)));
        assert_eq!((&last["settling"], &last["grace"]), (&json!(false), &Value::Null));
        assert_eq!(room.get("invite"), None);
        assert_eq!(ring.close_code(seat), Some(CloseCode::MatchOver));
    }
    assert!(ring.room.is_done());
}

#[test]
fn until_a_knockout_is_committed_the_state_before_it_repeats_as_settling() {
    let mut ring = Ring::started();
    ring.knock_out();
    assert_eq!(ring.decision(), Some(KNOCKOUT));
    let deciding_tick = ring.tick();
    for _ in 0..50 {
        ring.send(0, JAB);
        let snapshot = ring.snapshot(1);
        assert_eq!(snapshot["settling"], true);
        assert_eq!(snapshot["room"]["state"], json!(state_at(deciding_tick - 1)));
        assert_eq!(snapshot["room"]["status"], "playing");
        assert_eq!(snapshot["room"]["result"], Value::Null);
    }
    assert!(!ring.room.is_done());
    ring.commit();
    assert_eq!(ring.committed_tick(), deciding_tick);
    check_last_words(&mut ring, "finished", KNOCKOUT);
}

#[test]
fn three_idle_rounds_are_a_draw_on_the_cards() {
    let mut ring = Ring::started();
    let draw = MatchResult::draw("decision");
    ring.expect_after(3 * (3000 + 45_000) + 2 * 6000, draw.clone());
    ring.commit();
    check_last_words(&mut ring, "finished", draw);
}

#[test]
fn a_seat_that_returns_while_settling_sees_the_result() {
    let mut ring = Ring::started();
    ring.disconnect(1);
    ring.run(15_000);
    ring.connect(1);
    assert_eq!(ring.snapshot(1)["settling"], true);
    ring.commit();
    check_last_words(&mut ring, "finished", MatchResult::win(0, "forfeit"));
}

#[test]
fn nothing_that_happens_after_a_decision_changes_it() {
    let mut ring = Ring::started();
    ring.knock_out();
    ring.room.handle_leave(0);
    ring.disconnect(0);
    ring.stall(5000);
    ring.run(60_000);
    ring.room.handle_halt();
    ring.connect(0);
    ring.commit();
    assert_eq!(ring.absences(), []);
    check_last_words(&mut ring, "finished", KNOCKOUT);
}

#[test]
fn the_result_shown_is_the_committed_one_even_if_the_room_asked_for_another() {
    let mut ring = Ring::started();
    ring.knock_out();
    ring.seal_with(MatchResult::void(VoidReason::Closed));
    check_last_words(&mut ring, "void", MatchResult::void(VoidReason::Closed));
}

#[test]
fn leaving_a_started_fight_resigns_it_even_with_the_opponent_away() {
    for (leaver, opponent) in [(0, 1), (1, 0)] {
        let mut ring = Ring::started();
        ring.disconnect(opponent);
        ring.room.handle_leave(leaver);
        ring.room.handle_leave(opponent);
        ring.expect_after(BEAT_MS, MatchResult::win(opponent, "resigned"));
    }
}

#[test]
fn leaving_before_both_have_connected_voids_the_fight() {
    for leaver in 0..2 {
        let mut ring = Ring::empty();
        ring.connect(0);
        ring.room.handle_leave(leaver);
        ring.expect_after(BEAT_MS, MatchResult::void(VoidReason::SetupFailed));
    }
}

#[test]
fn a_stall_of_two_seconds_is_skipped_with_no_burst_of_ticks() {
    let mut ring = Ring::started();
    ring.stall(2000);
    ring.beat();
    assert_eq!((ring.tick(), ring.decision()), (1, None));
}

#[test]
fn a_longer_stall_voids_the_fight_before_another_tick() {
    let mut ring = Ring::started();
    ring.run(200);
    ring.stall(2001);
    ring.send(0, JAB);
    ring.beat();
    ring.commit();
    assert_eq!((ring.tick(), ring.committed_tick()), (4, 4));
    check_last_words(&mut ring, "void", MatchResult::void(VoidReason::Stall));
}

#[test]
fn a_stall_that_outlasts_an_absence_gives_no_forfeit() {
    let mut ring = Ring::started();
    ring.disconnect(0);
    ring.run(14_950);
    ring.stall(20_000);
    ring.expect_after(BEAT_MS, MatchResult::void(VoidReason::Stall));
}

#[test]
fn a_panic_in_a_step_voids_the_fight_and_keeps_the_ticks_before_it() {
    let mut ring = Ring::started();
    ring.send(0, JAB);
    ring.run(200);
    BUG.set(Some(Bug::InStep));
    ring.send(0, CROSS);
    ring.beat();
    ring.commit();
    assert_eq!(ring.committed_tick(), 4);
    check_last_words(&mut ring, "void", INTERNAL_ERROR);
    assert_eq!(ring.events(), [(0, 0, 1, JAB)]);
}

#[test]
fn rules_that_cannot_write_a_checkpoint_end_the_fight_at_its_last_commit() {
    let mut ring = Ring::started();
    ring.run(700);
    BUG.set(Some(Bug::InSerialize));
    ring.run(200);
    assert!(matches!(ring.in_flight, Some(Write::Seal { last: None, .. })));
    ring.commit();
    assert_eq!(ring.committed_tick(), 10);
    check_last_words(&mut ring, "void", INTERNAL_ERROR);
}
