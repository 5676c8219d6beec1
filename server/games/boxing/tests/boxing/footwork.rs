//! Walking, the ropes, and the space between the fighters.

use ringside_boxing::{Controls, Guard, Strike};

use crate::bout::*;

fn places(bout: &mut Bout) -> [i16; 2] {
    [bout.me().x, bout.rival().x]
}

#[test]
fn a_step_is_10_or_5_behind_a_guard() {
    let guarded = Controls { guard: Guard::Low, ..RIGHT };
    assert_eq!(places(Bout::at(300).step(RIGHT, guarded)), [410, 705]);
}

#[test]
fn a_puncher_can_step_in_at_half_pace_but_not_out() {
    let jab = |feet| Controls { strike: Some(Strike::Jab), ..feet };
    assert_eq!(places(Bout::at(300).run(9u8, jab(RIGHT), jab(RIGHT))), [445, 700]);
}

#[test]
fn a_slip_is_made_on_the_spot() {
    let slip = Controls { slip: true, ..RIGHT };
    assert_eq!(places(Bout::at(300).run(6u8, slip, slip)), [400, 700]);
}

#[test]
fn the_ropes_stop_a_retreat() {
    assert_eq!(places(Bout::at(303).run(100u8, LEFT, RIGHT)), [80, 920]);
}

#[test]
fn nobody_is_passed_or_pushed() {
    assert_eq!(places(Bout::at(303).run(100u8, RIGHT, IDLE)), [603, 703]);
    assert_eq!(places(Bout::at(303).run(100u8, RIGHT, RIGHT)), [820, 920]);
}

#[test]
fn two_who_walk_in_share_the_ground() {
    assert_eq!(places(Bout::at(310).run(100u8, RIGHT, LEFT)), [505, 605]);
    assert_eq!(places(Bout::at(101).step(RIGHT, LEFT)), [400, 501]);
}
