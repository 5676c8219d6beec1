//! The bot's seeded generator.

use serde::{Deserialize, Serialize};

/// A counter passed through a bit mixer. It has 32 bits, so that it survives JavaScript's numbers.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Dice(u32);

impl Dice {
    pub fn new(seed: u64) -> Self {
        Self(mix(mix((seed >> 32) as u32) ^ seed as u32))
    }

    /// A number from 0 to `sides - 1`.
    pub fn roll(&mut self, sides: u8) -> u8 {
        self.0 = self.0.wrapping_add(0x9e37_79b9);
        (mix(self.0) % u32::from(sides)) as u8
    }

    pub fn chance(&mut self, percent: u8) -> bool {
        self.roll(100) < percent
    }

    pub fn pick<T: Copy>(&mut self, options: &[T]) -> T {
        options[usize::from(self.roll(options.len() as u8))]
    }
}

/// MurmurHash3's finaliser.
fn mix(bits: u32) -> u32 {
    let bits = (bits ^ (bits >> 16)).wrapping_mul(0x85eb_ca6b);
    let bits = (bits ^ (bits >> 13)).wrapping_mul(0xc2b2_ae35);
    bits ^ (bits >> 16)
}
