//! A seat that loses its socket by a fault of ours pays nothing, and cannot lose the fight by it.

use ringside_engine::{MatchResult, VoidReason};

use crate::ring::*;

const RESTART: MatchResult = MatchResult::void(VoidReason::ServerRestart);

#[test]
fn it_costs_no_budget() {
    let mut ring = Ring::started();
    for _ in 0..3 {
        ring.cut_off(0);
        ring.run(14_000);
        ring.connect(0);
    }
    ring.disconnect(0);
    ring.expect_after(15_000, MatchResult::win(1, MatchResult::FORFEIT));
}

#[test]
fn it_has_fifteen_seconds_whatever_is_left_of_its_budget() {
    let mut ring = Ring::started();
    (0..10).for_each(|_| ring.step_out(0, 100));
    ring.cut_off(0);
    ring.expect_after(15_000, RESTART);
}

#[test]
fn the_other_seats_absence_forfeits_only_once_it_is_back() {
    for (returns, result) in [(false, RESTART), (true, MatchResult::win(0, MatchResult::FORFEIT))] {
        let mut ring = Ring::started();
        ring.disconnect(1);
        ring.run(5000);
        ring.cut_off(0);
        ring.run(5000);
        if returns {
            ring.connect(0);
        }
        ring.expect_after(5000, result);
    }
}

#[test]
fn leaving_meanwhile_is_still_resigning() {
    for leaver in 0..2 {
        let mut ring = Ring::started();
        ring.cut_off(0);
        ring.room.handle_leave(leaver);
        ring.expect_after(BEAT_MS, MatchResult::win(1 - leaver, "resigned"));
    }
}

#[test]
fn before_the_start_it_renews_the_time_to_connect() {
    let mut ring = Ring::empty();
    ring.connect(0);
    ring.run(10_000);
    ring.cut_off(0);
    ring.expect_after(15_000, RESTART);
}

#[test]
fn a_knockout_that_is_waiting_for_an_append_is_void_if_it_has_only_just_come() {
    for (age_ms, result) in [(0, RESTART), (800, RESTART), (1100, MatchResult::win(0, "knockout"))]
    {
        let mut ring = Ring::started();
        ring.is_storage_away = true;
        ring.knock_out();
        ring.run(age_ms);
        ring.cut_off(1);
        ring.commit();
        ring.expect_after(BEAT_MS, result);
    }
}
