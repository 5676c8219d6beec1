//! Points and angles, in integers.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// 1024ths of a turn, clockwise on screen from the right.
pub type Angle = u16;
pub(crate) const TURN: Angle = 1024;
const QUARTER: usize = TURN as usize / 4;
/// The sine of a right angle.
const ONE: i64 = 1 << 14;

/// A position in arena units, from the top left corner.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "ArenaPoint")]
pub struct Point {
    pub x: i16,
    pub y: i16,
}

impl Point {
    /// Saturates, so that no position from a hostile host can overflow.
    pub fn plus(self, dx: i64, dy: i64) -> Self {
        let add = |a: i16, b: i64| (i64::from(a) + b).clamp(i16::MIN.into(), i16::MAX.into());
        Self { x: add(self.x, dx) as i16, y: add(self.y, dy) as i16 }
    }

    pub fn offset_to(self, other: Self) -> (i64, i64) {
        (i64::from(other.x) - i64::from(self.x), i64::from(other.y) - i64::from(self.y))
    }

    pub fn distance(self, other: Self) -> i64 {
        let (dx, dy) = self.offset_to(other);
        (dx * dx + dy * dy).isqrt()
    }

    pub(crate) fn is_within(self, reach: i16, other: Self) -> bool {
        let (dx, dy) = self.offset_to(other);
        dx * dx + dy * dy < i64::from(reach).pow(2)
    }

    /// The point `distance` away at `angle`, rounded alike in every direction.
    pub fn toward(self, angle: Angle, distance: i64) -> Self {
        let scale = |ratio: i64| (ratio * distance + (ratio * distance).signum() * ONE / 2) / ONE;
        self.plus(scale(sine(angle % TURN + TURN / 4)), scale(sine(angle)))
    }

    /// The point `part / whole` of the way to `other`, or past it.
    pub(crate) fn between(self, other: Self, part: i64, whole: i64) -> Self {
        let (dx, dy) = self.offset_to(other);
        self.plus(dx * part / whole, dy * part / whole)
    }

    pub fn bearing(self, other: Self) -> Angle {
        let (dx, dy) = self.offset_to(other);
        let (mut angle, mut span) = (if dy < 0 { TURN / 2 } else { 0 }, TURN / 4);
        while span > 0 {
            let trial = angle + span;
            if sine(trial + TURN / 4) * dy >= sine(trial) * dx {
                angle = trial;
            }
            span /= 2;
        }
        angle
    }
}

/// The shorter way round from one angle to another; positive is clockwise.
pub(crate) fn swing(from: Angle, to: Angle) -> i64 {
    let turn = i64::from(TURN);
    (i64::from(to) - i64::from(from) + turn / 2).rem_euclid(turn) - turn / 2
}

pub(crate) fn turned(angle: Angle, by: i64) -> Angle {
    (i64::from(angle) + by).rem_euclid(TURN.into()) as Angle
}

fn sine(angle: Angle) -> i64 {
    let within_half = usize::from(angle) % (2 * QUARTER);
    let size = i64::from(SINES[within_half.min(2 * QUARTER - within_half)]);
    if angle % TURN < TURN / 2 { size } else { -size }
}

/// A quarter of a sine wave, from its Taylor series in 30-bit fixed point.
static SINES: [i16; QUARTER + 1] = {
    const HALF_PI: i64 = 1_686_629_713;
    let mut sines = [0; QUARTER + 1];
    let mut index = 0;
    while index <= QUARTER {
        let x = HALF_PI * index as i64 / QUARTER as i64;
        let (mut sum, mut term, mut power) = (0, x, 1);
        while term != 0 {
            sum += term;
            term = -((((term * x) >> 30) * x) >> 30) / ((power + 1) * (power + 2));
            power += 2;
        }
        sines[index] = ((sum * ONE + (1 << 29)) >> 30) as i16;
        index += 1;
    }
    sines
};
