//! The claims behind the tables of `cargo run --example balance`, on fewer fights.

use ringside_boxing::{Level, Strike};

use crate::situations::situations;
use crate::sparring::{Button, CADENCES, Feet, Style, habits, series};

const EASY: Style = Style::Bot(Level::Easy);
const NORMAL: Style = Style::Bot(Level::Normal);
const HARD: Style = Style::Bot(Level::Hard);

#[test]
fn no_one_button_or_held_guard_style_beats_the_normal_bot() {
    for (name, styles) in habits(&CADENCES) {
        for style in styles {
            let record = series(style, NORMAL, 6);
            assert!(record.wins < record.losses, "{name}: {style:?}: {record:?}");
        }
    }
}

#[test]
fn a_jab_paced_to_save_stamina_does_not_beat_the_normal_bot() {
    for cadence in 7..=16 {
        let style = Style::pressing(Button::Punch(Strike::Jab), cadence, Feet::Stalk(170));
        let record = series(style, NORMAL, 20);
        assert!(record.wins <= 5, "{style:?}: {record:?}");
    }
}

#[test]
fn each_punch_is_the_best_choice_somewhere() {
    for (best, situation) in Strike::ALL.into_iter().zip(situations()) {
        for other in Strike::ALL.into_iter().filter(|&other| other != best) {
            assert!(situation.gain(best) > situation.gain(other), "{}: {other:?}", situation.name);
        }
    }
}

#[test]
fn even_bots_end_by_both_knockout_and_decision() {
    for bot in [EASY, NORMAL, HARD] {
        let record = series(bot, bot, 50);
        assert!((10..=45).contains(&record.knockouts), "{bot:?}: {record:?}");
    }
}

#[test]
fn hard_beats_normal_beats_easy() {
    for (stronger, weaker) in [(HARD, NORMAL), (NORMAL, EASY)] {
        let record = series(stronger, weaker, 50);
        assert!(record.wins >= 40, "{stronger:?}: {record:?}");
    }
}

#[test]
fn a_beginner_usually_beats_easy_and_seldom_normal() {
    assert!(series(Style::Beginner, EASY, 50).wins >= 35);
    assert!(series(Style::Beginner, NORMAL, 50).wins <= 5);
}
