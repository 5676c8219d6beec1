//! What the bot knows of its opponent: an old picture, and what follows from it.

use serde::{Deserialize, Serialize};

use crate::{Fighter, Guard, Punch, Strike};

/// What a player sees of the other fighter in one frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Sighting {
    pub x: i16,
    pub guard: Guard,
    pub punch: Option<Punch>,
    pub exhausted: bool,
}

impl Sighting {
    pub fn of(&Fighter { x, guard, punch, exhausted, .. }: &Fighter) -> Self {
        Self { x, guard, punch, exhausted }
    }

    /// The punch that starts in this frame.
    pub fn pressed(&self) -> Option<Strike> {
        self.punch.filter(|punch| punch.age == 1).map(|punch| punch.strike)
    }

    /// The punch that is yet to strike, `delay_ticks` after this sighting, and in how many steps.
    pub fn incoming(&self, delay_ticks: u8) -> Option<(Strike, u8)> {
        let Punch { strike, age } = self.punch?;
        let steps = strike.rule().windup_ticks.saturating_sub(age.saturating_add(delay_ticks));
        (steps > 0).then_some((strike, steps))
    }

    /// The steps, `delay_ticks` after this sighting, that are left of a punch and a lull after it.
    pub fn open_ticks(&self, delay_ticks: u8, lull_ticks: u8) -> u8 {
        self.punch.map_or(0, |Punch { strike, age }| {
            let ticks = strike.rule().total_ticks().saturating_add(lull_ticks);
            ticks.saturating_sub(age.saturating_add(delay_ticks))
        })
    }
}
