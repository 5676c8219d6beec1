//! Countdowns, rounds, breaks, cards and results.

use ringside_boxing::Strike::{Cross, Jab, Uppercut};
use ringside_boxing::{Controls, Guard, Phase, Strike};
use ringside_engine::{Game, MatchResult};

use crate::bout::*;
use crate::sparring::{CADENCES, Style, cross_throwers, play};

#[test]
fn an_idle_match_runs_its_whole_timetable_to_a_30_30_draw() {
    let mut bout = Bout::new();
    let round = |n| [(n, Phase::Countdown, 3), (n, Phase::Fight, 45), (n, Phase::Break, 6)];
    for (round, phase, seconds) in (1..=3).flat_map(round).take(8) {
        for left in (1..=seconds * 20).rev() {
            assert_eq!(
                (bout.fight.round, bout.fight.phase, bout.fight.clock),
                (round, phase, left)
            );
            bout.wait(1);
        }
    }
    assert_eq!((bout.fight.phase, bout.fight.tick), (Phase::Over, 156 * 20));
    assert_eq!(bout.fight.cards, [[10, 10]; 3]);
    assert_eq!(bout.result(), Some(MatchResult::draw("decision")));
}

#[test]
fn controls_do_nothing_in_a_countdown_or_a_break() {
    let everything = Controls { strike: Some(Jab), slip: true, guard: Guard::High, ..RIGHT };
    let mut resting = Bout::at(400);
    resting.next_phase();
    for (mut bout, ticks) in [(Bout::new(), 60u8), (resting, 180)] {
        let before = bout.fight.fighters.clone();
        assert_eq!(bout.run(ticks, everything, everything).fight.fighters, before);
        assert_eq!(bout.step(RIGHT, IDLE).me().x, 310);
    }
}

/// Plays rounds in which I land the first list of punches and the rival the second.
fn score(rounds: &[[&[Strike]; 2]]) -> Bout {
    let mut bout = Bout::new();
    for [mine, rivals] in rounds {
        while bout.next_phase() != Phase::Fight {}
        bout.rival().x = bout.me().x + CLOSE;
        for &strike in *mine {
            bout.step(throw(strike), IDLE).wait(30);
        }
        for &strike in *rivals {
            bout.step(IDLE, throw(strike)).wait(30);
        }
        bout.next_phase();
    }
    bout
}

#[test]
fn a_round_goes_10_9_to_more_damage_not_more_punches() {
    assert_eq!(score(&[[&[Cross], &[Jab, Jab]]]).fight.cards, [[10, 9]]);
}

#[test]
fn equal_damage_is_10_10() {
    assert_eq!(score(&[[&[Cross], &[Jab; 4]]]).fight.cards, [[10, 10]]);
}

#[test]
fn two_narrow_rounds_beat_one_wide_one() {
    let bout = score(&[[&[], &[Uppercut; 3]], [&[Jab], &[]], [&[Jab], &[]]]);
    assert_eq!(bout.fight.cards, [[9, 10], [10, 9], [10, 9]]);
    assert_eq!(bout.result(), Some(MatchResult::win(ME, "decision")));
}

#[test]
fn equal_cards_draw_whatever_the_health() {
    let bout = score(&[[&[Jab], &[]], [&[], &[]], [&[], &[Uppercut]]]);
    assert_eq!(bout.fight.cards, [[10, 9], [10, 10], [9, 10]]);
    assert_eq!(bout.result(), Some(MatchResult::draw("decision")));
}

#[test]
fn a_break_heals_15_up_to_100_and_resets_stamina_and_places() {
    let mut bout = Bout::at(CLOSE);
    bout.fight.clock = 1;
    [bout.me().health, bout.rival().health] = [40, 86];
    bout.me().stamina = Cross.rule().stamina_cost;
    bout.step(throw(Cross), SLIP).wait(180);
    assert_eq!((bout.fight.round, bout.fight.phase), (2, Phase::Fight));
    let fighters = bout.fight.fighters;
    assert_eq!(fighters.each_ref().map(|it| (it.health, it.x)), [(55, 300), (100, 700)]);
    for fighter in fighters {
        assert!(fighter.is_free() && !fighter.exhausted);
        assert_eq!((fighter.stamina, fighter.cooldown), (100, 0));
    }
}

/// My cross, at a rival with this health, is due `late_ticks` after the last tick of `round`.
fn cross_at_the_bell(round: u8, health: u8, late_ticks: u8) -> Bout {
    let mut bout = Bout::at(CLOSE);
    bout.fight.round = round;
    bout.fight.clock = (Cross.rule().windup_ticks - late_ticks).into();
    bout.rival().health = health;
    bout.punch(Cross, IDLE);
    bout
}

#[test]
fn a_punch_on_the_last_tick_scores_and_stays_visible() {
    let mut bout = cross_at_the_bell(1, 100, 0);
    assert_eq!(bout.fight.cards, [[10, 9]]);
    assert!(bout.landing().is_some());
    assert_eq!(cross_at_the_bell(1, 100, 1).fight.cards, [[10, 10]]);
}

#[test]
fn a_knockout_on_the_last_tick_beats_the_bell_and_the_cards() {
    for round in 1..=3 {
        let mut bout = cross_at_the_bell(round, 1, 0);
        assert_eq!(bout.result(), Some(MatchResult::win(ME, "knockout")));
        assert_eq!((bout.rival().health, bout.fight.cards.len()), (0, 0));
    }
    assert_eq!(cross_at_the_bell(1, 1, 1).result(), None);
}

/// Both throw a cross, the rival `head_start_ticks` before me.
fn trade(healths: [u8; 2], head_start_ticks: u8) -> Option<MatchResult> {
    let mut bout = Bout::at(CLOSE);
    [bout.me().health, bout.rival().health] = healths;
    bout.run(head_start_ticks, IDLE, throw(Cross));
    bout.run(Cross.rule().windup_ticks - head_start_ticks, throw(Cross), throw(Cross)).result()
}

#[test]
fn both_impacts_of_a_tick_count_before_any_knockout() {
    let damage = Cross.rule().damage;
    assert_eq!(trade([damage + 1; 2], 0), None);
    assert_eq!(trade([damage + 1, damage], 0), Some(MatchResult::win(ME, "knockout")));
    assert_eq!(trade([damage, 1], 0), Some(MatchResult::draw("double_knockout")));
    assert_eq!(trade([damage, 1], 1), Some(MatchResult::win(RIVAL, "knockout")));
}

#[test]
fn walking_in_with_crosses_knocks_out_an_idle_fighter_within_20_seconds() {
    for style in cross_throwers(&CADENCES) {
        // The seed shifts the ticks on which the button is pressed.
        for seed in [0, 7, 13] {
            for (seat, styles) in [(0, [style, Style::IDLE]), (1, [Style::IDLE, style])] {
                let fight = play(styles, seed, |_, _| {});
                assert_eq!(fight.finish(), Some(MatchResult::win(seat, "knockout")), "{style:?}");
                assert!(fight.tick <= (3 + 20) * 20, "{style:?} took until tick {}", fight.tick);
            }
        }
    }
}

#[test]
fn two_who_mirror_each_others_crosses_knock_each_other_out() {
    for style in cross_throwers(&CADENCES) {
        let result = play([style; 2], 0, |_, _| {}).finish();
        assert_eq!(result, Some(MatchResult::draw("double_knockout")), "{style:?}");
    }
}
