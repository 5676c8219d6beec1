//! What a player can press.

use std::fmt;

use ringside_engine::Input;
use schemars::JsonSchema;
use serde::de::{Deserializer, Error, Unexpected, Visitor};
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

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(into = "i8")]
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

// Written out, so that `900`, `0.5` and `"1"` all get an error that names the field.
impl<'de> Deserialize<'de> for Footwork {
    fn deserialize<D: Deserializer<'de>>(source: D) -> Result<Self, D::Error> {
        source.deserialize_i8(FootworkVisitor)
    }
}

struct FootworkVisitor;

impl Visitor<'_> for FootworkVisitor {
    type Value = Footwork;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a move of -1, 0 or 1")
    }

    fn visit_i64<E: Error>(self, direction: i64) -> Result<Footwork, E> {
        match direction {
            -1 => Ok(Footwork::Left),
            0 => Ok(Footwork::Still),
            1 => Ok(Footwork::Right),
            _ => Err(E::invalid_value(Unexpected::Signed(direction), &self)),
        }
    }

    fn visit_u64<E: Error>(self, direction: u64) -> Result<Footwork, E> {
        match i64::try_from(direction) {
            Ok(direction) => self.visit_i64(direction),
            Err(_) => Err(E::invalid_value(Unexpected::Unsigned(direction), &self)),
        }
    }
}

impl From<Footwork> for i8 {
    fn from(footwork: Footwork) -> Self {
        footwork as i8
    }
}
