//! The bot plays by a person's limits.

use ringside_boxing::{Bot, Controls, Fight, Fighter, Guard, Level, Punch, Strike};

use crate::sparring::{Style, play};

fn states(level: Level) -> Vec<Fight> {
    let mut states = Vec::new();
    play([Style::Bot(level), Style::Random], 1, |_, fight| states.push(fight.clone()));
    states
}

fn controls(mut bot: Bot, states: &[Fight]) -> Vec<Controls> {
    states.iter().map(|state| bot.next(state)).collect()
}

fn with_rival(states: &[Fight], change: impl Fn(&mut Fighter)) -> Vec<Fight> {
    let mut states = states.to_vec();
    states.iter_mut().for_each(|state| change(&mut state.fighters[1]));
    states
}

#[test]
fn the_seed_decides_the_play() {
    let states = states(Level::Normal);
    let from = |seed| controls(Bot::new(Level::Normal, 0, seed).unwrap(), &states);
    assert_eq!(from(5), from(5));
    assert_ne!(from(5), from(6));
    assert_ne!(from(5), from(5 + (1 << 40)));
}

#[test]
fn it_first_reacts_after_450_350_or_250_ms() {
    for (level, delay_ticks) in Level::ALL.into_iter().zip([9, 7, 5]) {
        let mut bot = Bot::new(level, 0, 1).unwrap();
        let quickest = states(level)
            .windows(12)
            .filter_map(|window| {
                let surprise = with_rival(window, |rival| {
                    (rival.x, rival.guard) = (rival.x + 60, Guard::None);
                    rival.punch = Some(Punch { strike: Strike::Uppercut, age: 1 });
                });
                let (calm, surprised) =
                    (controls(bot.clone(), window), controls(bot.clone(), &surprise));
                bot.next(&window[0]);
                calm.iter().zip(surprised).position(|(&calm, surprised)| calm != surprised)
            })
            .min();
        assert_eq!(quickest, Some(delay_ticks), "{level:?}");
    }
}

#[test]
fn it_does_not_read_timers_that_the_screen_hides() {
    let states = states(Level::Hard);
    let altered = with_rival(&states, |rival| (rival.cooldown, rival.stun, rival.slip) = (9, 9, 9));
    let bot = Bot::new(Level::Hard, 0, 1).unwrap();
    assert_eq!(controls(bot.clone(), &states), controls(bot, &altered));
}

#[test]
fn it_uses_every_punch_both_guards_and_the_slip() {
    for level in Level::ALL {
        let mut used = Vec::new();
        for seed in 0..4 {
            play([Style::Bot(level); 2], seed, |controls, _| used.extend(controls));
        }
        assert!(Strike::ALL.iter().all(|&strike| used.iter().any(|it| it.strike == Some(strike))));
        assert!(
            [Guard::High, Guard::Low].iter().all(|&guard| used.iter().any(|it| it.guard == guard))
        );
        assert!(used.iter().any(|it| it.slip));
    }
}

#[test]
fn there_is_no_third_seat() {
    assert_eq!(Bot::new(Level::Easy, 2, 0), None);
}
