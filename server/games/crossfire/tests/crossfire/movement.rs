//! Walking, and what stops it.

use std::collections::BTreeSet;
use std::f64::consts::TAU;

use ringside_crossfire::{Body, Command, DEFINITIONS, Dice, Point, is_in_sight};

use crate::range::{DOWN, LANE, LEFT, RIGHT, Range, UP};

fn walked(from: (i16, i16), angle: u16, ticks: u32) -> (i16, i16) {
    let mut range = Range::with(&[from]);
    range.inputs[0].walk = Command::walk_toward(angle);
    range.run(ticks);
    range.at(0)
}

#[test]
fn angles_agree_with_trigonometry() {
    let origin = Point::default();
    for angle in 0..1024 {
        let (point, radians) = (origin.toward(angle, 10_000), f64::from(angle) * TAU / 1024.0);
        assert!((f64::from(point.x) - 10_000.0 * radians.cos()).abs() < 1.0, "{angle}");
        assert!((f64::from(point.y) - 10_000.0 * radians.sin()).abs() < 1.0, "{angle}");
        assert!([angle, (angle + 1023) % 1024].contains(&origin.bearing(point)), "{angle}");
    }
}

#[test]
fn a_step_is_eighteen_units_in_every_direction() {
    assert_eq!(walked((2300, LANE), RIGHT, 10), (2480, LANE));
    assert_eq!(walked((2300, LANE), UP, 10), (2300, LANE - 180));
    for walk in 1..=32 {
        let (x, y) = walked((2300, LANE), (walk - 1) * 32, 1);
        let length = f64::from(x - 2300).hypot(f64::from(y - LANE));
        assert!((length - 18.0).abs() < 0.7, "walk {walk} goes {length}");
    }
}

#[test]
fn a_tick_takes_no_one_or_two_steps_and_never_more() {
    for (steps, distance) in [(0, 0), (1, 18), (2, 36), (255, 36)] {
        let mut range = Range::with(&[(1000, LANE)]);
        (range.inputs[0].walk, range.inputs[0].steps) = (1, steps);
        range.run(1);
        assert_eq!(range.at(0), (1000 + distance, LANE));
    }
}

#[test]
fn edges_and_walls_stop_a_player_at_its_radius() {
    assert_eq!(walked((300, LANE), LEFT, 60), (80, LANE));
    assert_eq!(walked((5700, LANE), RIGHT, 60), (5920, LANE));
    assert_eq!(walked((3000, LANE), DOWN, 60), (3000, 1520));
}

#[test]
fn a_player_slides_along_a_wall_and_round_its_corner() {
    assert_eq!(walked((2850, 1520), DOWN / 2, 10), (2980, 1520));
    let (x, y) = walked((3240, LANE), DOWN, 60);
    assert!(x >= 3280 && y > 2000, "it is at {x}, {y}");
}

#[test]
fn players_pass_through_each_other() {
    let mut range = Range::with(&[(1000, LANE), (1180, LANE)]);
    range.inputs[0].walk = 1;
    range.run(20);
    assert_eq!([range.at(0), range.at(1)], [(1360, LANE), (1180, LANE)]);
}

#[test]
fn no_walk_enters_a_wall_or_gains_speed_from_one() {
    let mut dice = Dice(1);
    for &at in DEFINITIONS.spawns {
        let mut body = Body { at, ..Body::default() };
        for _ in 0..100 {
            let walk = dice.between(1, 32) as u8;
            for _ in 0..dice.between(1, 60) {
                let from = body.at;
                body.step(Command { walk, ..Command::default() });
                assert!(from.distance(body.at) <= 20, "{from:?} to {:?}", body.at);
                for angle in (0..1024).step_by(128) {
                    assert!(is_in_sight(body.at, body.at.toward(angle, 76)), "{:?}", body.at);
                }
            }
        }
    }
}

#[test]
fn walls_and_spawns_are_mirrored_both_ways() {
    let walls = DEFINITIONS.walls.iter().map(|wall| (wall.x, wall.y, wall.width, wall.height));
    let spawns = DEFINITIONS.spawns.iter().map(|spawn| (spawn.x, spawn.y, 0, 0));
    let shapes: BTreeSet<_> = walls.chain(spawns).collect();
    for &(x, y, width, height) in &shapes {
        assert!(shapes.contains(&(DEFINITIONS.width - x - width, y, width, height)));
        assert!(shapes.contains(&(x, DEFINITIONS.height - y - height, width, height)));
    }
}
