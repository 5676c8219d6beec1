//! What the bot has noticed about the way its opponent punches.

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

use super::sight::Sighting;
use crate::{Guard, Strike};

/// How many punches of one kind make a habit.
const HABIT_PUNCHES: i8 = 3;
/// Pauses between jabs that leave room for a cross, yet are short enough to be a rhythm.
const PACED_TICKS: RangeInclusive<u8> = 4..=10;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Habits {
    /// Above 0 when the latest punches went to the body, below 0 when to the head.
    body_lean: i8,
    jabs_in_a_row: i8,
    /// Ticks since the latest punch ended.
    pause_ticks: u8,
    /// The same, before that punch.
    last_pause_ticks: u8,
}

impl Habits {
    pub fn notice(&mut self, seen: &Sighting) {
        if let Some(strike) = seen.pressed() {
            let lean = if strike == Strike::Hook { 1 } else { -1 };
            self.body_lean =
                self.body_lean.saturating_add(lean).clamp(-HABIT_PUNCHES, HABIT_PUNCHES);
            self.jabs_in_a_row =
                if strike == Strike::Jab { self.jabs_in_a_row.saturating_add(1) } else { 0 };
            self.last_pause_ticks = std::mem::take(&mut self.pause_ticks);
        } else if seen.punch.is_none() {
            self.pause_ticks = self.pause_ticks.saturating_add(1);
        }
    }

    /// The guard that the next punch is likely to call for.
    pub fn guard(&self) -> Guard {
        if self.body_lean > 0 { Guard::Low } else { Guard::High }
    }

    /// Whether jabs are coming too fast for a cross to fit between them.
    pub fn is_flurry(&self) -> bool {
        self.jabs_in_a_row >= HABIT_PUNCHES
            && self.last_pause_ticks.max(self.pause_ticks) < *PACED_TICKS.start()
    }

    /// The time that a paced jabber leaves from one recovery to the next impact, and 0 for anyone
    /// else. A jab is too quick to answer on sight, but its rhythm can be timed.
    pub fn lull_ticks(&self) -> u8 {
        if self.jabs_in_a_row >= HABIT_PUNCHES && PACED_TICKS.contains(&self.last_pause_ticks) {
            self.last_pause_ticks + Strike::Jab.rule().windup_ticks
        } else {
            0
        }
    }
}
