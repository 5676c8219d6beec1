//! What the room asks to have stored, and what it does when that goes badly.

use ringside_engine::{MatchResult, VoidReason};
use ringside_room::Write;
use serde_json::Value;

use crate::ring::*;

fn stretches(ring: &Ring) -> Vec<(u32, u32)> {
    ring.log.iter().map(|append| (append.from_tick, append.tick)).collect()
}

/// A fight whose first append has just set out, and is getting no answer.
fn in_an_outage() -> Ring {
    let mut ring = Ring::started();
    ring.is_storage_away = true;
    ring.run(500);
    ring
}

#[test]
fn a_checkpoint_and_its_events_are_appended_every_500_ms() {
    let mut ring = Ring::started();
    ring.run(450);
    ring.send(0, JAB);
    ring.beat();
    ring.send(0, CROSS);
    ring.run(1450);
    assert_eq!(stretches(&ring), [(0, 10), (10, 20), (20, 30)]);
    let ticks = |append| events_of(append).iter().map(|event| event.tick).collect::<Vec<_>>();
    assert_eq!(ring.log.iter().map(ticks).collect::<Vec<_>>(), [vec![9], vec![10], vec![]]);
}

#[test]
fn a_pause_commits_the_ticks_before_it_and_then_its_length() {
    let mut ring = Ring::started();
    ring.run(200);
    ring.disconnect(0);
    ring.run(800);
    assert_eq!(stretches(&ring), [(0, 4), (4, 4)]);
    assert_eq!(ring.absences(), [(0, 4, 800)]);
}

#[test]
fn a_fight_plays_on_through_an_outage_of_30_s_and_loses_nothing() {
    let mut ring = in_an_outage();
    for _ in 0..32 {
        ring.send(0, JAB);
        ring.run(1000);
    }
    ring.is_storage_away = false;
    ring.commit();
    assert_eq!(ring.events().len(), 32);
    assert_eq!(stretches(&ring)[..2], [(0, 10), (10, 651)]);
    assert_eq!(ring.decision(), None);
}

#[test]
fn a_longer_outage_voids_the_fight_which_is_shown_only_once_stored() {
    let mut ring = in_an_outage();
    ring.run(60_000);
    assert_eq!(ring.tick(), 710);
    let snapshot = ring.snapshot(0);
    assert_eq!((&snapshot["settling"], &snapshot["room"]["result"]), (&true.into(), &Value::Null));
    ring.commit();
    ring.expect_after(BEAT_MS, MatchResult::void(VoidReason::StorageUnavailable));
    ring.commit();
    assert_eq!(stretches(&ring), [(0, 10), (10, 710)]);
}

#[test]
fn a_knockout_during_an_outage_stands_however_long_that_lasts() {
    let mut ring = in_an_outage();
    ring.knock_out();
    ring.run(120_000);
    ring.commit();
    ring.expect_after(BEAT_MS, MatchResult::win(0, "knockout"));
    ring.commit();
    assert_eq!(stretches(&ring), [(0, 10), (10, ring.tick())]);
}

#[test]
fn a_refused_append_voids_the_fight_at_its_last_commit_even_after_a_knockout() {
    for is_decided in [false, true] {
        let mut ring = in_an_outage();
        if is_decided {
            ring.knock_out();
        }
        let tick = ring.tick();
        ring.in_flight = None;
        ring.room.handle_appended(false);
        ring.expect_after(BEAT_MS, MatchResult::void(VoidReason::InternalError));
        assert!(matches!(ring.in_flight, Some(Write::Seal { last: None, .. })));
        assert_eq!(ring.tick(), tick);
    }
}

#[test]
fn a_halt_stops_play_and_writes_a_last_checkpoint_with_no_result() {
    let mut ring = in_an_outage();
    ring.run(150);
    ring.room.handle_halt();
    ring.disconnect(0);
    ring.run(20_000);
    for _ in 0..2 {
        assert!(!ring.room.is_done());
        ring.commit();
        ring.beat();
    }
    assert!(ring.room.is_done() && ring.in_flight.is_none());
    assert_eq!((stretches(&ring), ring.absences()), (vec![(0, 10), (10, 13)], vec![]));
}
