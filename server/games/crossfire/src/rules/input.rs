//! What is stored for one seat and tick.

use ringside_engine::Input;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Angle, Command};

pub const STEPS_MAX: u8 = 2;
/// 200 ms.
pub const REWIND_TICKS_MAX: u8 = 12;

/// A seat's command, and how the host applied it. The names are short because each event is stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(rename = "ArenaInput")]
pub struct SeatInput {
    /// Walk: 0 stands still; 1 to 32 are directions, clockwise from the right.
    #[serde(rename = "w")]
    pub walk: u8,
    /// Aim, in 1024ths of a turn.
    #[serde(rename = "a")]
    pub aim: Angle,
    /// Fire.
    #[serde(rename = "f")]
    pub fire: bool,
    /// Steps taken in this tick: 0 to 2.
    #[serde(rename = "s")]
    pub steps: u8,
    /// Rewind: how many ticks behind the host the player sees the others, at most 12.
    #[serde(rename = "r")]
    pub rewind: u8,
    /// Door: the only impulse.
    #[serde(rename = "d")]
    pub door: Option<Door>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[schemars(rename = "ArenaDoor")]
pub enum Door {
    /// A new seat takes this place, from 0 to 7.
    Join(u8),
    Leave,
}

impl SeatInput {
    pub fn command(self) -> Command {
        Command { walk: self.walk, aim: self.aim, fire: self.fire }
    }
}

impl Input for SeatInput {
    const NEUTRAL: Self = Self { walk: 0, aim: 0, fire: false, steps: 0, rewind: 0, door: None };

    fn held(self) -> Self {
        Self { door: None, ..self }
    }

    fn merge(self, newer: Self) -> Self {
        Self { door: newer.door.or(self.door), ..newer }
    }
}
