//! Connecting, dropping and returning, and the limits on each.

use ringside_engine::{MatchResult, Seat, VoidReason};
use ringside_room::CloseCode;
use serde_json::json;

use crate::ring::*;

fn forfeit_to(winner: Seat) -> MatchResult {
    MatchResult::win(winner, "forfeit")
}

#[test]
fn the_countdown_waits_for_both_seats_and_then_starts_at_once() {
    let mut ring = Ring::empty();
    ring.connect(0);
    ring.run(14_950);
    assert_eq!(ring.tick(), 0);
    ring.connect(1);
    ring.run(1000);
    assert_eq!((ring.tick(), ring.decision()), (20, None));
    assert_eq!(ring.absences(), []);
}

#[test]
fn setup_fails_after_15_s_with_nobody_or_only_one_connected() {
    for seats in [&[][..], &[0], &[1]] {
        let mut ring = Ring::empty();
        seats.iter().for_each(|&seat| ring.connect(seat));
        ring.expect_after(15_000, MatchResult::void(VoidReason::SetupFailed));
    }
}

#[test]
fn seats_that_only_take_turns_have_not_started() {
    let mut ring = Ring::empty();
    ring.connect(0);
    ring.run(1000);
    ring.disconnect(0);
    ring.connect(1);
    ring.expect_after(14_000, MatchResult::void(VoidReason::SetupFailed));
}

#[test]
fn a_drop_before_the_start_costs_no_budget() {
    let mut ring = Ring::empty();
    ring.connect(0);
    ring.step_out(0, 10_000);
    ring.connect(1);
    ring.disconnect(0);
    ring.expect_after(15_000, forfeit_to(1));
}

#[test]
fn a_drop_pauses_play_until_one_second_after_the_return() {
    let mut ring = Ring::started();
    ring.run(500);
    ring.step_out(1, 4000);
    assert_eq!(ring.tick(), 10);
    ring.beat();
    assert_eq!(ring.tick(), 11);
    assert_eq!(ring.absences(), [(1, 10, 4000)]);
}

#[test]
fn fifteen_seconds_away_forfeit_to_the_seat_that_stayed() {
    for (away, stayed) in [(0, 1), (1, 0)] {
        let mut ring = Ring::started();
        ring.run(100);
        ring.disconnect(away);
        ring.expect_after(15_000, forfeit_to(stayed));
        ring.commit();
        assert_eq!(ring.absences(), [(away, 2, 15_000)]);
    }
}

#[test]
fn a_return_in_the_last_tick_saves_the_fight() {
    let mut ring = Ring::started();
    ring.step_out(0, 14_950);
    ring.run(1000);
    assert_eq!((ring.tick(), ring.decision()), (20, None));
}

#[test]
fn drops_add_up_to_twenty_seconds() {
    let mut ring = Ring::started();
    ring.step_out(0, 9000);
    ring.step_out(0, 7000);
    ring.disconnect(0);
    ring.expect_after(4000, forfeit_to(1));
}

#[test]
fn each_fighter_has_a_budget_of_their_own() {
    let mut ring = Ring::started();
    ring.step_out(0, 14_000);
    ring.disconnect(1);
    ring.expect_after(15_000, forfeit_to(0));
}

#[test]
fn the_briefest_drop_costs_two_seconds() {
    let mut ring = Ring::started();
    (0..4).for_each(|_| ring.step_out(0, BEAT_MS));
    ring.disconnect(0);
    ring.expect_after(12_000, forfeit_to(1));
}

#[test]
fn after_ten_brief_drops_the_next_forfeits_at_once() {
    let mut ring = Ring::started();
    (0..10).for_each(|_| ring.step_out(0, BEAT_MS));
    ring.disconnect(0);
    ring.expect_after(BEAT_MS, forfeit_to(1));
}

#[test]
fn a_limit_that_expires_with_both_away_voids_the_fight() {
    let mut ring = Ring::started();
    ring.disconnect(0);
    ring.run(14_000);
    ring.disconnect(1);
    ring.expect_after(1000, MatchResult::void(VoidReason::BothAbsent));
}

#[test]
fn time_with_both_away_costs_neither_budget_beyond_the_minimum() {
    for (away, stayed) in [(0, 1), (1, 0)] {
        let mut ring = Ring::started();
        ring.step_out(away, 10_000);
        ring.disconnect(0);
        ring.disconnect(1);
        ring.run(14_000);
        ring.connect(0);
        ring.connect(1);
        ring.run(1000);
        ring.disconnect(away);
        ring.expect_after(8000, forfeit_to(stayed));
    }
}

#[test]
fn the_15_s_limit_runs_while_both_are_away() {
    let mut ring = Ring::started();
    ring.disconnect(0);
    ring.disconnect(1);
    ring.run(12_000);
    ring.connect(1);
    ring.expect_after(3000, forfeit_to(1));
}

#[test]
fn the_warning_counts_from_the_later_of_two_returns() {
    let mut ring = Ring::started();
    ring.disconnect(1);
    ring.step_out(0, 500);
    ring.connect(1);
    ring.run(1050);
    assert_eq!(ring.tick(), 1);
}

#[test]
fn replacing_a_live_socket_neither_pauses_nor_costs() {
    let mut ring = Ring::started();
    for _ in 0..20 {
        ring.connect(0);
        ring.run(100);
    }
    assert_eq!((ring.tick(), ring.absences()), (40, vec![]));
    assert!(ring.client(1).snapshots.iter().all(|snapshot| snapshot["waiting"] == false));
    ring.disconnect(0);
    ring.expect_after(15_000, forfeit_to(1));
}

#[test]
fn three_seconds_with_no_frame_or_pong_are_a_drop() {
    let mut ring = Ring::started();
    ring.client(0).ignores_pings = true;
    ring.send(0, NEUTRAL);
    ring.beat();
    ring.run(2950);
    assert_eq!(ring.close_code(0), None);
    assert_eq!(ring.client(0).pings_ms, [1000, 2000, 3000]);
    ring.beat();
    assert_eq!(ring.close_code(0), Some(CloseCode::Silent));
    assert_eq!(ring.snapshot(1)["connected"], json!([false, true]));
    assert_eq!(ring.tick(), 60);
}

#[test]
fn pongs_alone_keep_a_seat_and_one_that_sends_frames_is_not_pinged() {
    let mut ring = Ring::started();
    for _ in 0..20 {
        ring.send(1, NEUTRAL);
        ring.run(500);
    }
    assert_eq!(ring.tick(), 200);
    assert_eq!(ring.clients.map(|client| client.pings_ms.len()), [10, 0]);
}

#[test]
fn a_short_stall_is_charged_to_nobody() {
    let mut ring = Ring::started();
    ring.client(1).ignores_pings = true;
    ring.disconnect(0);
    for _ in 0..20 {
        ring.stall(2000);
        ring.beat();
    }
    assert_eq!(ring.close_code(1), None);
    ring.connect(1);
    ring.expect_after(14_000, forfeit_to(1));
}
