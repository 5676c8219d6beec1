//! Wind-up, range, recovery, and what a hit does.

use ringside_boxing::Landing::{Blocked, Landed, Missed};
use ringside_boxing::Strike::{Cross, Hook, Jab, Uppercut};
use ringside_boxing::{Controls, Guard, Punch, Strike};

use crate::bout::*;

#[test]
fn the_documented_table_is_the_real_one() {
    let manual = include_str!("../../../../../docs/boxing-rules.md");
    for strike in Strike::ALL {
        let rule = strike.rule();
        let row = format!(
            "| {strike:?} | {} | {} | {} | {} | {} | {} | {:?} |",
            rule.windup_ticks,
            rule.recovery_ticks,
            rule.range,
            rule.stamina_cost,
            rule.damage,
            rule.stun_ticks,
            rule.blocked_by,
        );
        assert!(manual.contains(&row), "docs/boxing-rules.md lacks the row {row}");
    }
}

#[test]
fn each_punch_has_its_character() {
    let [jab, cross, hook, uppercut] = Strike::ALL.map(Strike::rule);
    for heavy in [cross, hook, uppercut] {
        assert!(jab.windup_ticks < heavy.windup_ticks && jab.stamina_cost < heavy.stamina_cost);
        assert!((9..=12).contains(&heavy.windup_ticks), "about half a second");
    }
    assert!(cross.range > jab.range && jab.range > hook.range && hook.range > uppercut.range);
    assert!(uppercut.damage > cross.damage.max(hook.damage));
}

#[test]
fn a_punch_reaches_exactly_its_range() {
    for strike in Strike::ALL {
        let range = strike.rule().range;
        assert_eq!(Bout::at(range).punch(strike, IDLE), Some(Landed));
        let mut bout = Bout::at(range + 1);
        assert_eq!(bout.punch(strike, IDLE), Some(Missed));
        assert_eq!(bout.rival().health, 100);
    }
}

#[test]
fn range_is_measured_at_the_impact() {
    assert_eq!(Bout::at(CLOSE).punch(Uppercut, RIGHT), Some(Missed));
    assert_eq!(Bout::at(Cross.rule().range + 50).punch(Cross, LEFT), Some(Landed));
}

#[test]
fn a_punch_does_its_damage_once_on_the_last_tick_of_its_windup() {
    for strike in Strike::ALL {
        let rule = strike.rule();
        let mut bout = Bout::at(CLOSE);
        bout.step(throw(strike), IDLE).run(rule.windup_ticks - 2, IDLE, IDLE);
        assert_eq!(bout.rival().health, 100);
        assert_eq!(bout.wait(1).rival().health, 100 - rule.damage);
        assert_eq!(bout.wait(40).rival().health, 100 - rule.damage);
        let me = bout.me();
        assert_eq!((me.thrown, me.landed, me.dealt), (1, 1, rule.damage.into()));
    }
}

#[test]
fn nothing_can_be_started_until_the_recovery_is_over() {
    for strike in Strike::ALL {
        let everything = Controls { guard: Guard::High, slip: true, ..throw(Jab) };
        let mut bout = Bout::at(400);
        bout.step(throw(strike), IDLE);
        for age in 2..=strike.rule().total_ticks() {
            let me = bout.step(everything, IDLE).me();
            assert_eq!(
                (me.punch, me.guard, me.slip),
                (Some(Punch { strike, age }), Guard::None, 0)
            );
        }
        assert_eq!(bout.step(throw(Jab), IDLE).me().punch, Some(Punch { strike: Jab, age: 1 }));
    }
}

#[test]
fn a_press_during_a_punch_is_neither_kept_nor_charged() {
    let mut bout = Bout::at(CLOSE);
    bout.run(Cross.rule().total_ticks(), throw(Cross), IDLE);
    assert_eq!(bout.me().stamina, 100 - Cross.rule().stamina_cost);
    assert_eq!(bout.wait(40).me().thrown, 1);
}

/// The rival's health after my `strike`, when their jab arrives on its tick number `age`.
fn health_after_jab_at(strike: Strike, age: u8) -> u8 {
    let mut bout = Bout::at(CLOSE);
    bout.step(throw(strike), IDLE).run(age - Jab.rule().windup_ticks - 1, IDLE, IDLE);
    bout.step(IDLE, throw(Jab)).wait(30);
    assert_eq!(bout.me().health, 100 - Jab.rule().damage);
    bout.rival().health
}

#[test]
fn a_hit_interrupts_a_windup_but_not_an_impact_on_the_same_tick() {
    for strike in [Cross, Hook, Uppercut] {
        let rule = strike.rule();
        assert_eq!(health_after_jab_at(strike, rule.windup_ticks - 1), 100);
        assert_eq!(health_after_jab_at(strike, rule.windup_ticks), 100 - rule.damage);
    }
}

#[test]
fn being_hit_in_a_trade_does_not_shorten_the_recovery() {
    let windup_ticks = Cross.rule().windup_ticks;
    let mut bout = Bout::at(CLOSE);
    bout.run(windup_ticks, throw(Cross), throw(Cross));
    assert_eq!(bout.me().punch, Some(Punch { strike: Cross, age: windup_ticks }));
}

#[test]
fn an_interrupted_punch_is_not_refunded() {
    let mut bout = Bout::at(CLOSE);
    bout.step(throw(Cross), throw(Jab)).run(Jab.rule().windup_ticks - 1, IDLE, IDLE);
    assert_eq!((bout.me().punch, bout.me().stamina), (None, 100 - Cross.rule().stamina_cost));
}

#[test]
fn a_hit_freezes_its_target_for_its_stun() {
    for strike in Strike::ALL {
        let mut bout = Bout::at(CLOSE);
        bout.punch(strike, IDLE);
        let everything = Controls { strike: Some(Jab), slip: true, guard: Guard::Low, ..RIGHT };
        let rival = bout.run(strike.rule().stun_ticks - 1, IDLE, everything).rival();
        assert_eq!((rival.x, rival.thrown, rival.slip), (400 + CLOSE, 0, 0));
        assert_eq!(rival.guard, Guard::None);
        assert_eq!(bout.step(IDLE, hold(Guard::Low)).rival().guard, Guard::Low);
    }
}

#[test]
fn no_hit_guarantees_the_next() {
    for first in Strike::ALL {
        for second in Strike::ALL {
            let guard = hold(second.rule().blocked_by);
            let mut bout = Bout::at(CLOSE);
            bout.punch(first, IDLE);
            bout.run(first.rule().recovery_ticks, IDLE, guard);
            assert_eq!(bout.punch(second, guard), Some(Blocked));
        }
    }
}

#[test]
fn landing_a_punch_is_never_punished() {
    for strike in Strike::ALL {
        let mut bout = Bout::at(CLOSE);
        bout.punch(strike, IDLE);
        bout.run(30u8, hold(Guard::High), throw(Jab));
        assert!(bout.rival().thrown > 0);
        assert_eq!(bout.me().health, 100);
    }
}

#[test]
fn a_missed_heavy_punch_can_be_jabbed_a_fifth_of_a_second_late() {
    for strike in [Cross, Hook, Uppercut] {
        let mut bout = Bout::at(400);
        assert_eq!(bout.punch(strike, IDLE), Some(Missed));
        bout.rival().x = 400 + Jab.rule().range;
        let escape = Controls { guard: Guard::High, slip: true, ..LEFT };
        bout.run(4u8, escape, IDLE).step(escape, throw(Jab)).run(3u8, escape, IDLE);
        assert_eq!(bout.me().health, 100 - Jab.rule().damage);
    }
}
