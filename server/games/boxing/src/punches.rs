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

    /// Each stun is two ticks shorter than its recovery. So whoever is hit can guard before the
    /// next punch arrives, but cannot land a jab before the attacker can guard.
    pub const fn rule(self) -> PunchRule {
        let (windup_ticks, recovery_ticks, range, stamina_cost, damage, stun_ticks, blocked_by) =
            match self {
                Self::Jab => (4, 5, 170, 7, 2, 3, Guard::High),
                Self::Cross => (9, 8, 200, 12, 8, 6, Guard::High),
                Self::Hook => (10, 8, 150, 13, 8, 6, Guard::Low),
                Self::Uppercut => (11, 13, 125, 20, 14, 11, Guard::High),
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
