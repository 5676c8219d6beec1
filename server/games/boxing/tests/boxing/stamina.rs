//! Costs, recovery and exhaustion.

use ringside_boxing::Strike::{Cross, Jab, Uppercut};
use ringside_boxing::{Controls, Fighter, Guard, Landing, Strike};

use crate::bout::*;

fn after_pressing(controls: Controls, stamina: u8) -> Fighter {
    let mut bout = Bout::at(400);
    bout.me().stamina = stamina;
    bout.step(controls, IDLE).me().clone()
}

fn exhausted() -> Bout {
    let mut bout = Bout::at(CLOSE);
    (bout.me().stamina, bout.me().exhausted) = (0, true);
    bout
}

#[test]
fn a_punch_is_paid_for_at_the_press_and_nothing_returns_until_it_is_over() {
    for strike in Strike::ALL {
        let left = 100 - strike.rule().stamina_cost;
        let mut bout = Bout::at(400);
        assert_eq!(bout.step(throw(strike), IDLE).me().stamina, left);
        assert_eq!(bout.run(strike.rule().total_ticks() - 1, IDLE, IDLE).me().stamina, left);
        assert_eq!(bout.wait(1).me().stamina, left + 1);
    }
}

#[test]
fn what_cannot_be_paid_for_does_not_happen() {
    let punches = Strike::ALL.map(|strike| (throw(strike), strike.rule().stamina_cost));
    for (controls, cost) in punches.into_iter().chain([(SLIP, 10)]) {
        let paid = after_pressing(controls, cost);
        assert!(!paid.is_free() && paid.stamina == 0);
        assert_eq!(after_pressing(controls, cost - 1), after_pressing(IDLE, cost - 1));
    }
}

#[test]
fn stamina_returns_at_20_a_second_or_5_behind_a_guard_up_to_100() {
    let mut bout = Bout::at(400);
    [bout.me().stamina, bout.rival().stamina] = [50, 50];
    bout.run(20u8, IDLE, hold(Guard::High));
    assert_eq!([bout.me().stamina, bout.rival().stamina], [70, 55]);
    assert_eq!(bout.wait(100).me().stamina, 100);
}

#[test]
fn a_fighter_left_without_the_price_of_a_jab_is_exhausted() {
    let both = Cross.rule().stamina_cost + Jab.rule().stamina_cost;
    assert!(!after_pressing(throw(Cross), both).exhausted);
    assert!(after_pressing(throw(Cross), both - 1).exhausted);
}

#[test]
fn exhaustion_forbids_punches_and_slips_until_stamina_is_30() {
    let mut bout = exhausted();
    let me = bout.run(29u8, Controls { slip: true, ..throw(Jab) }, IDLE).me();
    assert_eq!((me.stamina, me.exhausted, me.thrown, me.cooldown), (29, true, 0, 0));
    assert!(!bout.wait(1).me().exhausted);
    assert_eq!(bout.step(throw(Jab), IDLE).me().thrown, 1);
}

#[test]
fn an_exhausted_fighter_walks_at_half_pace() {
    assert_eq!(exhausted().step(LEFT, IDLE).me().x, 395);
}

#[test]
fn blocking_can_exhaust_but_the_guard_holds() {
    let mut bout = Bout::at(CLOSE);
    bout.rival().stamina = 8;
    for _ in 0..2 {
        assert_eq!(bout.punch(Uppercut, hold(Guard::High)), Some(Landing::Blocked));
        assert_eq!((bout.rival().stamina, bout.rival().exhausted), (0, true));
        bout.run(Uppercut.rule().recovery_ticks, IDLE, hold(Guard::High));
    }
}

#[test]
fn a_stream_of_jabs_runs_dry_before_it_takes_a_third_of_the_health() {
    let mut bout = Bout::at(CLOSE);
    while !bout.me().exhausted {
        bout.step(throw(Jab), IDLE);
    }
    assert!(bout.wait(4).rival().health > 67);
}
