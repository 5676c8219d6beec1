//! One step of one player. The rules and a guest's prediction both take it through here.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::map;
use crate::geometry::{Angle, Point, TURN};

pub const WALK_DIRECTIONS: u8 = 32;
/// Units a step.
pub const WALK_SPEED: i16 = 18;
pub const RELOAD_STEPS: u8 = 12;
const WALK_ANGLE: Angle = TURN / WALK_DIRECTIONS as Angle;

/// A player's controls for one step.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Command {
    /// 0 stands still; 1 to 32 are directions, clockwise from the right.
    pub walk: u8,
    pub aim: Angle,
    pub fire: bool,
}

impl Command {
    /// The `walk` nearest to an angle.
    pub fn walk_toward(angle: Angle) -> u8 {
        ((angle % TURN + WALK_ANGLE / 2) % TURN / WALK_ANGLE) as u8 + 1
    }
}

/// The part of a player that depends only on its own commands, and so can be predicted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "ArenaBody")]
pub struct Body {
    pub at: Point,
    /// Steps to take before the one that can fire.
    pub reload: u8,
    /// Shots fired, modulo 256.
    pub shots: u8,
}

impl Body {
    /// Walks, then fires if it can. Returns whether it fired.
    pub fn step(&mut self, command: Command) -> bool {
        self.at = self.after_walking(command.walk);
        let fires = self.fires(command);
        self.reload = if fires { RELOAD_STEPS - 1 } else { self.reload.saturating_sub(1) };
        self.shots = self.shots.wrapping_add(fires.into());
        fires
    }

    pub(crate) fn after_walking(self, walk: u8) -> Point {
        let Some(direction) = walk.checked_sub(1) else { return self.at };
        map::pushed_clear(self.at.toward(Angle::from(direction) * WALK_ANGLE, WALK_SPEED.into()))
    }

    pub(crate) fn fires(self, command: Command) -> bool {
        command.fire && self.reload == 0
    }

    /// Whether a step under this command would change nothing.
    pub(crate) fn ignores(self, command: Command) -> bool {
        command.walk == 0 && !command.fire && self.reload == 0
    }
}
