//! The punch table.

use schemars::JsonSchema;
use serde::Serialize;

use crate::{Guard, Strike};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct PunchRule {
    /// Ticks from the press to the impact.
    pub windup_ticks: u8,
    /// Ticks after the impact in which the fighter can do nothing else.
    pub recovery_ticks: u8,
    /// The greatest distance between the fighters at which it connects.
    pub range: i16,
    pub stamina_cost: u8,
    pub damage: u8,
    /// Ticks for which it stuns, when it lands.
    pub stun_ticks: u8,
    /// The guard that blocks it: `high` for a head punch, `low` for a body punch.
    pub blocked_by: Guard,
}

impl PunchRule {
    /// Ticks from the press until the fighter can act again.
    pub const fn total_ticks(self) -> u8 {
        self.windup_ticks + self.recovery_ticks
    }
}

impl Strike {
    pub const ALL: [Self; 4] = [Self::Jab, Self::Cross, Self::Hook, Self::Uppercut];

    pub const fn rule(self) -> PunchRule {
        let (windup_ticks, recovery_ticks, range, stamina_cost, damage, stun_ticks, blocked_by) =
            match self {
                Self::Jab => (4, 5, 170, 6, 3, 2, Guard::High),
                Self::Cross => (9, 8, 200, 12, 8, 4, Guard::High),
                Self::Hook => (10, 8, 150, 14, 9, 4, Guard::Low),
                Self::Uppercut => (11, 13, 125, 22, 15, 7, Guard::High),
            };
        PunchRule {
            windup_ticks,
            recovery_ticks,
            range,
            stamina_cost,
            damage,
            stun_ticks,
            blocked_by,
        }
    }
}
