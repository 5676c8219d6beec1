//! An arena's round after a restart or a cut-off: whom it waits for, and when it goes on.

use ringside_crossfire::{Arena, Phase, View};
use ringside_engine::{MatchResult, Place, VoidReason};
use ringside_room::Write;

use crate::hall::Hall;

const RESTART: MatchResult = MatchResult::void(VoidReason::ServerRestart);

fn stored(hall: &Hall) -> Arena {
    hall.rounds[0].replay()
}

fn places_with(hall: &Hall, is_scored: bool) -> Vec<Place> {
    let players = (0..).zip(stored(hall).players);
    let scored = players.filter_map(|(place, it)| Some((place, it?.status.score > 0)));
    scored.filter(|&(_, it)| it == is_scored).map(|(place, _)| place).collect()
}

fn view(hall: &mut Hall, place: usize) -> View {
    let now_us = hall.now_us();
    hall.clients[place].bot.as_mut().unwrap().frame(now_us)
}

/// Four bots, just after the first score was committed.
fn under_way() -> Hall {
    let mut hall = Hall::resumable(4);
    hall.seat_bots(4);
    hall.run(1000);
    while places_with(&hall, true).is_empty() {
        hall.run(2000);
    }
    hall
}

/// Restarts the room, and brings back all but `missing`.
fn restart_without(hall: &mut Hall, missing: &[Place]) {
    hall.resume(|_| {});
    (0..4).filter(|place| !missing.contains(place)).for_each(|place| hall.connect(place));
}

fn check_void_and_plays_on(hall: &mut Hall, watcher: Place, players: u16) {
    let tick = stored(hall).tick;
    assert_eq!(hall.run_to_decision(), RESTART);
    hall.commit();
    hall.run(100);
    assert_eq!(hall.clients[usize::from(watcher)].header()["result"]["reason"], "server_restart");
    hall.run(6000);
    let next = hall.rounds.get(1).map_or(0, |round| round.replay().seats);
    assert_eq!((stored(hall).tick, next), (tick, players));
}

#[test]
fn guests_follow_a_round_back_to_its_last_commit_and_play_it_to_the_end() {
    let mut hall = under_way();
    hall.is_storage_away = true;
    hall.run(3000);
    let (ahead, before) = (view(&mut hall, 0), stored(&hall));
    assert_eq!((ahead.phase, ahead.elapsed_ms), (Phase::Paused, (before.tick + 90) * 1000 / 60));

    restart_without(&mut hall, &[3]);
    hall.run(5000);
    let back = view(&mut hall, 0);
    assert_eq!((back.phase, back.elapsed_ms), (Phase::Paused, before.tick * 1000 / 60));
    assert_eq!((back.round, back.me, back.players.len()), (1, Some(0), 4));
    for (shown, player) in back.players.iter().zip(before.players.iter().flatten()) {
        let name = format!("No. {}", shown.place);
        assert_eq!(
            (shown.seat, shown.score, &shown.name),
            (player.status.seat, player.status.score, &name)
        );
        assert_eq!((shown.x, shown.y), (player.body.at.x, player.body.at.y));
    }

    hall.connect(3);
    hall.run(900);
    assert_eq!(view(&mut hall, 3).phase, Phase::Paused);
    assert_eq!(hall.run_to_decision().reason, "eliminations");
    hall.commit();
    assert_eq!((hall.rounds.len(), stored(&hall).seats), (1, 4));
    for seat in 0..4 {
        let events: Vec<_> =
            hall.rounds[0].events().into_iter().filter(|it| it.seat == seat).collect();
        assert!(events.is_sorted_by_key(|event| event.seq));
        assert!(events.iter().any(|event| event.tick > before.tick + 300 && event.input.steps > 0));
    }
}

#[test]
fn it_goes_on_without_a_player_who_had_no_score_and_who_can_join_afresh() {
    let mut hall = under_way();
    let (missing, tick) = (places_with(&hall, false)[0], stored(&hall).tick);
    restart_without(&mut hall, &[missing]);
    hall.run(15_500);
    assert_eq!(stored(&hall).tick, tick);
    hall.run(1500);
    assert!(stored(&hall).tick > tick && stored(&hall).players[usize::from(missing)].is_none());
    hall.connect(missing);
    hall.run(1000);
    assert_eq!(stored(&hall).players[usize::from(missing)].as_ref().unwrap().status.seat, 4);
}

#[test]
fn it_is_void_if_a_player_with_a_score_stays_away_or_is_no_longer_a_member() {
    for lapses in [false, true] {
        let mut hall = under_way();
        let missing = places_with(&hall, true)[0];
        restart_without(&mut hall, &[missing]);
        if lapses {
            hall.remove(missing);
        } else {
            hall.run(14_900);
            assert!(hall.in_flight.is_none());
        }
        check_void_and_plays_on(&mut hall, (missing + 1) % 4, 3);
    }
}

#[test]
fn it_is_void_if_only_one_returns() {
    let mut hall = Hall::resumable(4);
    hall.run(700);
    restart_without(&mut hall, &[1, 2, 3]);
    check_void_and_plays_on(&mut hall, 0, 0);
}

#[test]
fn a_player_who_goes_missing_during_a_handover_still_counts_after_it() {
    for has_score in [false, true] {
        let mut hall = if has_score { under_way() } else { Hall::resumable(2) };
        hall.run(700);
        let missing = places_with(&hall, has_score)[0];
        hall.disconnect(missing);
        hall.room.handle_cut_off(missing);
        hall.room.handle_halt();
        hall.remove(missing);
        hall.run(100);
        assert!(hall.room.is_done());
        restart_without(&mut hall, &[missing]);
        hall.run(100);
        assert!(matches!(&hall.in_flight, Some(Write::Seal { result, .. }) if *result == RESTART));
    }
}

#[test]
fn a_newcomer_in_an_old_place_inherits_nothing() {
    let mut hall = Hall::resumable(4);
    hall.run(700);
    hall.admit(2, 9);
    restart_without(&mut hall, &[]);
    hall.run(2000);
    assert_eq!(stored(&hall).players[2].as_ref().unwrap().status.seat, 4);
}

#[test]
fn it_is_void_if_nothing_says_whose_the_seats_are() {
    for carried in [vec![], vec![99; 50]] {
        let mut hall = Hall::served(2);
        hall.run(700);
        assert!(hall.rounds[0].log[0].carried.is_empty());
        hall.resume(|resumed| resumed.carried = carried);
        (0..2).for_each(|place| hall.connect(place));
        check_void_and_plays_on(&mut hall, 0, 2);
    }
}

#[test]
fn a_round_that_the_rules_had_finished_is_sealed_before_it_is_shown() {
    let mut hall = under_way();
    let result = hall.run_to_decision();
    let Some(Write::Seal { last: Some(last), .. }) = hall.in_flight.take() else { panic!() };
    hall.rounds[0].log.push(last);
    restart_without(&mut hall, &[]);
    hall.run(500);
    let shown = view(&mut hall, 0);
    assert!(shown.result.is_none() && shown.players.iter().all(|player| player.score < 7));
    assert_eq!(hall.run_to_decision(), result);
}

#[test]
fn a_round_waits_for_a_player_whom_we_cut_off_and_not_for_one_who_drops() {
    for (is_our_fault, phase) in [(false, Phase::Playing), (true, Phase::Paused)] {
        let mut hall = Hall::served(3);
        hall.seat_bots(1);
        hall.run(700);
        hall.disconnect(2);
        if is_our_fault {
            hall.room.handle_cut_off(2);
        }
        hall.run(3000);
        assert_eq!(view(&mut hall, 0).phase, phase);
        hall.connect(2);
        hall.run(1600);
        assert_eq!((view(&mut hall, 0).phase, stored(&hall).seats), (Phase::Playing, 3));
    }
}

#[test]
fn a_win_that_is_still_waiting_for_an_append_is_void_if_we_cut_a_player_off() {
    let mut undisturbed = under_way();
    let win = undisturbed.run_to_decision();
    for (is_cut_off, result) in [(false, win), (true, RESTART)] {
        let mut hall = under_way();
        while hall.now_us() < undisturbed.now_us() {
            hall.is_storage_away = undisturbed.now_us() - hall.now_us() < 600_000;
            hall.beat();
        }
        assert!(matches!(hall.in_flight, Some(Write::Append(_))));
        hall.disconnect(2);
        if is_cut_off {
            hall.room.handle_cut_off(2);
        }
        hall.commit();
        assert_eq!(hall.run_to_decision(), result);
    }
}
