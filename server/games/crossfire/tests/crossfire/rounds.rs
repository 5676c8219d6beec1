//! Joining, leaving, and how a round ends.

use ringside_crossfire::Door;
use ringside_engine::{Game, MatchResult};

use crate::range::{LANE, LEFT, RIGHT, Range};

/// Two players, each one hit from elimination.
fn on_the_brink(scores: [u8; 2]) -> Range {
    let mut range = Range::with(&[(1000, LANE), (2000, LANE)]);
    for (place, score) in scores.into_iter().enumerate() {
        (range.status(place).health, range.status(place).score) = (1, score);
    }
    range
}

#[test]
fn the_seventh_elimination_wins() {
    for (seat, aim) in [(0, RIGHT), (1, LEFT)] {
        for (score, result) in [(5, None), (6, Some(MatchResult::win(seat, "eliminations")))] {
            let mut range = on_the_brink([score; 2]);
            range.volley(&[(seat.into(), aim)]);
            assert_eq!(range.arena.finish(), result);
        }
    }
}

#[test]
fn players_who_reach_seven_together_play_on_until_one_is_ahead() {
    for (seat, aim) in [(0, RIGHT), (1, LEFT)] {
        let mut range = on_the_brink([6, 6]);
        range.volley(&[(0, RIGHT), (1, LEFT)]);
        assert_eq!((range.status(0).score, range.arena.finish()), (7, None));
        let mut range = on_the_brink([7, 7]);
        range.volley(&[(seat.into(), aim)]);
        assert_eq!(range.arena.finish(), Some(MatchResult::win(seat, "eliminations")));
    }
}

#[test]
fn fifteen_minutes_is_a_draw_whatever_the_scores_unless_its_last_tick_wins() {
    let mut range = on_the_brink([6, 0]);
    range.arena.tick = 53_999;
    assert_eq!(range.arena.finish(), None);
    range.run(1);
    assert_eq!(range.arena.finish(), Some(MatchResult::draw("time_limit")));
    range.status(0).score = 7;
    assert_eq!(range.arena.finish(), Some(MatchResult::win(0, "eliminations")));
}

#[test]
fn a_round_goes_on_with_one_player_or_none() {
    let mut range = on_the_brink([6, 0]);
    for seat in [1, 0] {
        range.leave(seat);
        assert_eq!((&range.arena.players[seat], range.arena.finish()), (&None, None));
    }
}

#[test]
fn whoever_takes_a_leavers_place_inherits_no_score_and_no_bullet() {
    let mut range = on_the_brink([6, 0]);
    range.fire(&[(0, RIGHT)]);
    range.inputs[0].door = Some(Door::Leave);
    range.join(0);
    range.run(75);
    assert_eq!((range.status(0).seat, range.status(0).score, range.status(1).health), (2, 0, 1));
}

#[test]
fn a_join_needs_a_new_seat_and_a_free_place() {
    let mut range = on_the_brink([0, 0]);
    range.leave(1);
    range.inputs[1].door = Some(Door::Join(1));
    range.join(0);
    range.join(8);
    let seats: Vec<_> = range.arena.players.iter().flatten().map(|it| it.status.seat).collect();
    assert_eq!(seats, [0]);
}
