//! Guards and slips.

use ringside_boxing::Landing::{Blocked, Landed, Slipped};
use ringside_boxing::Strike::{Cross, Hook, Jab, Uppercut};
use ringside_boxing::{Controls, Guard, Landing, Strike};

use crate::bout::*;

fn check_guard(strike: Strike, guard: Guard, expected: Landing) {
    let mut bout = Bout::at(CLOSE);
    assert_eq!(bout.punch(strike, hold(guard)), Some(expected), "{strike:?} on {guard:?}");
    assert_eq!(bout.rival().health == 100, expected == Blocked);
}

#[test]
fn each_guard_protects_only_its_own_height() {
    for head_punch in [Jab, Cross, Uppercut] {
        check_guard(head_punch, Guard::High, Blocked);
        check_guard(head_punch, Guard::Low, Landed);
    }
    check_guard(Hook, Guard::Low, Blocked);
    check_guard(Hook, Guard::High, Landed);
}

/// How my punch ends when the rival presses `defence` only on its tick number `age`.
fn landing_with(strike: Strike, defence: Controls, age: u8) -> Option<Landing> {
    let mut bout = Bout::at(CLOSE);
    for tick in 1..=strike.rule().windup_ticks {
        bout.step(throw(strike), if tick == age { defence } else { IDLE });
    }
    bout.landing()
}

#[test]
fn only_the_guard_at_the_impact_counts() {
    let impact = Cross.rule().windup_ticks;
    assert_eq!(landing_with(Cross, hold(Guard::High), impact), Some(Blocked));
    assert_eq!(landing_with(Cross, hold(Guard::High), impact - 1), Some(Landed));
}

#[test]
fn a_block_costs_the_damage_in_stamina_and_does_not_stun() {
    for strike in Strike::ALL {
        let mut bout = Bout::at(CLOSE);
        bout.punch(strike, hold(strike.rule().blocked_by));
        assert_eq!((bout.rival().stamina, bout.rival().stun), (100 - strike.rule().damage, 0));
        assert_eq!((bout.me().dealt, bout.me().landed), (0, 0));
    }
}

#[test]
fn punching_drops_a_held_guard() {
    let guarded_uppercut = Controls { guard: Guard::High, ..throw(Uppercut) };
    assert_eq!(Bout::at(CLOSE).punch(Jab, guarded_uppercut), Some(Landed));
}

#[test]
fn a_slip_avoids_head_punches_for_six_ticks() {
    for strike in [Cross, Uppercut] {
        let impact = strike.rule().windup_ticks;
        assert_eq!(landing_with(strike, SLIP, impact), Some(Slipped));
        assert_eq!(landing_with(strike, SLIP, impact - 5), Some(Slipped));
        assert_eq!(landing_with(strike, SLIP, impact - 6), Some(Landed));
    }
    assert_eq!(landing_with(Jab, SLIP, 1), Some(Slipped));
}

#[test]
fn a_hook_catches_a_slip_even_with_the_low_guard_held() {
    let slip = Controls { guard: Guard::Low, ..SLIP };
    assert_eq!(landing_with(Hook, slip, Hook.rule().windup_ticks), Some(Landed));
}

#[test]
fn a_slipped_punch_costs_the_attacker_its_damage_in_stamina() {
    let rule = Jab.rule();
    let mut bout = Bout::at(CLOSE);
    assert_eq!(bout.punch(Jab, SLIP), Some(Slipped));
    assert_eq!(bout.me().stamina, 100 - rule.stamina_cost - rule.damage);
    assert_eq!(bout.rival().health, 100);
}

#[test]
fn a_slip_costs_10_and_the_next_is_allowed_24_ticks_later() {
    let mut bout = Bout::at(400);
    assert_eq!(bout.step(SLIP, IDLE).me().stamina, 90);
    assert_eq!(bout.wait(22).step(SLIP, IDLE).me().slip, 0);
    assert_eq!(bout.me().stamina, 100, "a refused slip is free");
    assert_eq!(bout.step(SLIP, IDLE).me().slip, 6);
}

#[test]
fn a_slip_goes_before_a_punch_and_holds_it_off_until_it_ends() {
    let mut bout = Bout::at(400);
    assert_eq!(bout.run(6u8, Controls { slip: true, ..throw(Jab) }, IDLE).me().thrown, 0);
    assert_eq!(bout.step(Controls { slip: true, ..throw(Jab) }, IDLE).me().thrown, 1);
}
