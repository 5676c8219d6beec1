//! What the bot does about what it has seen.

use super::paths::{is_walkable, next_waypoint};
use crate::dice::Dice;
use crate::geometry::{TURN, swing, turned};
use crate::rules::bullet::BULLET_SPEED;
use crate::rules::map::{TILE, is_in_sight};
use crate::time::{Moment, SECOND, TICK};
use crate::{Angle, Command, PlayerView, Point};

const RANGE_NEAR: i64 = 900;
const RANGE_FAR: i64 = 1900;
const FIRING_RANGE: i64 = 2800;
/// In one decision: a half turn takes about a third of a second.
const SWING_MAX: i64 = 80;
/// About six degrees either way.
const AIM_ERROR_MAX: i32 = 17;
const HIDING: Moment = 2 * SECOND;
/// A bot that hid after every hit would never fight.
const HIDING_GAP: Moment = 5 * SECOND;

/// An enemy as the bot believes it to be, from what it saw a reaction time ago.
pub struct Target {
    pub at: Point,
    /// Where it would be in a second, if it kept going.
    pub heading_for: Point,
    pub is_vulnerable: bool,
    /// Whether there was a line of fire then.
    pub was_in_sight: bool,
}

pub struct Tactics {
    dice: Dice,
    aim: Angle,
    /// Re-rolled with each change of footwork.
    aim_error: i64,
    lead_percent: i64,
    /// 1 or -1: which way it circles.
    circling: i64,
    next_footwork_at: Moment,
    health: u8,
    hid_at: Option<Moment>,
}

impl Tactics {
    pub fn new(seed: u32) -> Self {
        Self {
            dice: Dice(seed),
            aim: 0,
            aim_error: 0,
            lead_percent: 0,
            circling: 1,
            next_footwork_at: 0,
            health: 0,
            hid_at: None,
        }
    }

    pub fn decide(&mut self, now: Moment, me: &PlayerView, target: &Target) -> Command {
        if now >= self.next_footwork_at {
            self.next_footwork_at = now + TICK * i64::from(self.dice.between(20, 60));
            self.circling = (self.dice.between(0, 1) * 2 - 1).into();
            self.aim_error = self.dice.between(-AIM_ERROR_MAX, AIM_ERROR_MAX).into();
            self.lead_percent = self.dice.between(0, 100).into();
        }
        let is_hurt = me.health < std::mem::replace(&mut self.health, me.health) && me.health <= 2;
        if is_hurt && self.hid_at.is_none_or(|at| now - at > HIDING_GAP) {
            self.hid_at = Some(now);
        }
        let (at, distance) = (me.at(), me.at().distance(target.at));
        let has_line = target.was_in_sight && is_in_sight(at, target.at);
        let heading = if self.hid_at.is_some_and(|at| now - at < HIDING) {
            head_for(at, |tile| !is_in_sight(tile, target.at))
        } else if has_line && distance < FIRING_RANGE {
            Some(self.circle(at, target.at))
        } else {
            head_for(at, |tile| tile.is_within(TILE, target.at))
        };

        let flight = distance * TICK / i64::from(BULLET_SPEED);
        let mark = target.at.between(target.heading_for, flight * self.lead_percent, SECOND * 100);
        let off = swing(self.aim, turned(at.bearing(mark), self.aim_error));
        self.aim = turned(self.aim, off.clamp(-SWING_MAX, SWING_MAX));
        Command {
            walk: heading.map_or(0, Command::walk_toward),
            aim: self.aim,
            fire: has_line
                && target.is_vulnerable
                && distance < FIRING_RANGE
                && off.abs() <= SWING_MAX,
        }
    }

    /// Sideways to the enemy, edging toward a comfortable range, and turning back at a wall.
    fn circle(&mut self, at: Point, enemy: Point) -> Angle {
        let eighths = match at.distance(enemy) {
            ..RANGE_NEAR => 3,
            RANGE_NEAR..RANGE_FAR => 2,
            _ => 1,
        };
        let heading = |side: i64| turned(at.bearing(enemy), side * eighths * i64::from(TURN / 8));
        if !is_walkable(at, at.toward(heading(self.circling), TILE.into())) {
            self.circling = -self.circling;
        }
        heading(self.circling)
    }
}

/// None once it is there.
fn head_for(at: Point, is_goal: impl Fn(Point) -> bool) -> Option<Angle> {
    let waypoint = next_waypoint(at, is_goal)?;
    (!at.is_within(TILE / 4, waypoint)).then(|| at.bearing(waypoint))
}
