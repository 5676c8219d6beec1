//! How a match ends.

use std::borrow::Cow;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Seat;

/// How a match ended.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct MatchResult {
    pub outcome: Outcome,
    /// The winner's seat; null for a draw or a void match.
    pub winner: Option<Seat>,
    /// One of the game's own reasons (`knockout`, say), `forfeit`, `resigned`, or why it is void.
    pub reason: Cow<'static, str>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Win,
    Draw,
    Void,
}

/// Why a match counts for nobody.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum VoidReason {
    SetupFailed,
    BothAbsent,
    RulesChanged,
    ServerRestart,
    Stall,
    StorageUnavailable,
    InternalError,
    Closed,
}

impl MatchResult {
    /// The reason for a win over a seat that stayed away too long.
    pub const FORFEIT: &'static str = "forfeit";
    /// The reason for a win over a seat that left.
    pub const RESIGNED: &'static str = "resigned";

    pub const fn win(winner: Seat, reason: &'static str) -> Self {
        Self { outcome: Outcome::Win, winner: Some(winner), reason: Cow::Borrowed(reason) }
    }

    pub const fn draw(reason: &'static str) -> Self {
        Self { outcome: Outcome::Draw, winner: None, reason: Cow::Borrowed(reason) }
    }

    pub const fn void(reason: VoidReason) -> Self {
        let reason = match reason {
            VoidReason::SetupFailed => "setup_failed",
            VoidReason::BothAbsent => "both_absent",
            VoidReason::RulesChanged => "rules_changed",
            VoidReason::ServerRestart => "server_restart",
            VoidReason::Stall => "stall",
            VoidReason::StorageUnavailable => "storage_unavailable",
            VoidReason::InternalError => "internal_error",
            VoidReason::Closed => "closed",
        };
        Self { outcome: Outcome::Void, winner: None, reason: Cow::Borrowed(reason) }
    }

    /// Whether this is a result that a server declares and no replay can show.
    pub fn is_attested(&self) -> bool {
        match self.outcome {
            Outcome::Win => {
                self.winner.is_some() && [Self::FORFEIT, Self::RESIGNED].contains(&&*self.reason)
            }
            Outcome::Draw => false,
            Outcome::Void => self.winner.is_none(),
        }
    }
}
