//! Bullets, whose whole flight follows from the shot.

use ringside_engine::Tick;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::map::{self, PLAYER_RADIUS};
use crate::time::{Moment, TICK, ticks};
use crate::{Angle, Point};

/// Units a tick.
pub const BULLET_SPEED: i16 = 56;
pub const BULLET_RADIUS: i16 = 16;
pub const FLIGHT_TICKS_MAX: u8 = 75;
/// How near a bullet must come to a player's centre.
pub const HIT_REACH: i16 = PLAYER_RADIUS + BULLET_RADIUS;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "ArenaShot")]
pub struct Shot {
    /// The shooter's place.
    pub owner: u8,
    /// The shooter's count of shots, this one included, modulo 256.
    pub number: u8,
    /// The shooter's centre.
    pub from: Point,
    pub aim: Angle,
    /// The first tick at which the bullet exists.
    pub tick: Tick,
    /// The bullet meets players where they were this many ticks earlier.
    pub rewind: u8,
}

impl Shot {
    pub(crate) fn key(&self) -> (u8, u8) {
        (self.owner, self.number)
    }

    /// A bullet starts at the shooter's edge.
    pub(crate) fn position(&self, age: Moment) -> Point {
        self.from.toward(self.aim, i64::from(PLAYER_RADIUS) + i64::from(BULLET_SPEED) * age / TICK)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "ArenaBullet")]
pub struct Bullet {
    pub shot: Shot,
    /// Ticks until it meets a wall or runs out of range.
    pub flight: u8,
}

impl Bullet {
    pub fn new(shot: Shot) -> Self {
        let is_stopped = |&age: &u8| !map::is_open(shot.position(ticks(age.into())));
        Self { shot, flight: (0..FLIGHT_TICKS_MAX).find(is_stopped).unwrap_or(FLIGHT_TICKS_MAX) }
    }

    pub(crate) fn is_flying(&self, tick: Tick) -> bool {
        tick.saturating_sub(self.shot.tick) < self.flight.into()
    }

    pub fn at(&self, tick: Tick) -> Point {
        self.shot.position(ticks(tick.saturating_sub(self.shot.tick)))
    }
}
