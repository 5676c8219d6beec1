//! What sets the bot's three levels apart.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    Easy,
    Normal,
    Hard,
}

pub(super) struct Skill {
    /// How often it answers a punch that it sees in time.
    pub defends_percent: u8,
    /// How often it counters into the recovery of a punch.
    pub counters_percent: u8,
    /// How often it goes by the opponent's guard and habits, rather than guessing.
    pub reads_percent: u8,
    /// How often its next plan is an attack.
    pub attacks_percent: u8,
    /// It starts no attack with less stamina than this.
    pub reserve_stamina: u8,
}

impl Level {
    pub const ALL: [Self; 3] = [Self::Easy, Self::Normal, Self::Hard];

    /// The age of the newest picture of its opponent that the bot acts on.
    pub const fn reaction_ticks(self) -> u8 {
        match self {
            Self::Easy => 9,
            Self::Normal => 7,
            Self::Hard => 5,
        }
    }

    pub(super) const fn skill(self) -> Skill {
        let (defends_percent, counters_percent, reads_percent, attacks_percent, reserve_stamina) =
            match self {
                Self::Easy => (40, 15, 20, 16, 0),
                Self::Normal => (75, 60, 80, 24, 35),
                Self::Hard => (88, 85, 90, 30, 40),
            };
        Skill { defends_percent, counters_percent, reads_percent, attacks_percent, reserve_stamina }
    }
}
