//! A seeded generator.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A linear congruential generator, of 32 bits so that it survives JavaScript's numbers.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[schemars(inline)]
pub struct Dice(pub u32);

impl Dice {
    pub fn bits(&mut self) -> u32 {
        self.0 = self.0.wrapping_mul(747_796_405).wrapping_add(2_891_336_453);
        self.0
    }

    /// A number from `low` to `high`, taken from the high bits, which are the random ones.
    pub fn between(&mut self, low: i32, high: i32) -> i32 {
        low + ((i64::from(self.bits()) * i64::from(high - low + 1)) >> 32) as i32
    }
}
