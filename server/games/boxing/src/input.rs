//! What a player can press.

use ringside_engine::Input;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A fighter's controls for one tick. `strike` and `slip` are impulses; the others are held.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Controls {
    /// -1 is to the left and 1 to the right, whichever the seat.
    #[serde(rename = "move")]
    #[schemars(with = "i8", range(min = -1, max = 1))]
    pub footwork: Footwork,
    pub guard: Guard,
    // Naming the deserializer makes a missing field an error rather than `None`.
    #[serde(deserialize_with = "Option::deserialize")]
    pub strike: Option<Strike>,
    pub slip: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "i8", into = "i8")]
pub enum Footwork {
    Left = -1,
    Still = 0,
    Right = 1,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Guard {
    None,
    High,
    Low,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Strike {
    Jab,
    Cross,
    Hook,
    Uppercut,
}

impl Input for Controls {
    const NEUTRAL: Self =
        Self { footwork: Footwork::Still, guard: Guard::None, strike: None, slip: false };

    fn held(self) -> Self {
        Self { strike: None, slip: false, ..self }
    }

    fn merge(self, newer: Self) -> Self {
        Self { strike: self.strike.or(newer.strike), slip: self.slip || newer.slip, ..newer }
    }
}

impl TryFrom<i8> for Footwork {
    type Error = &'static str;

    fn try_from(direction: i8) -> Result<Self, Self::Error> {
        [Self::Left, Self::Still, Self::Right]
            .into_iter()
            .find(|&footwork| i8::from(footwork) == direction)
            .ok_or("move must be -1, 0 or 1")
    }
}

impl From<Footwork> for i8 {
    fn from(footwork: Footwork) -> Self {
        footwork as i8
    }
}
