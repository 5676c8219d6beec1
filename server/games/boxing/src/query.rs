//! What the browser asks of the module besides the rules themselves.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{PunchRule, Strike, exchange, fight, fighter};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
enum Query {
    Definitions {},
}

/// The numbers that a client needs to draw a fight.
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Definitions {
    punches: Punches,
    ring_width: i16,
    ropes: i16,
    gap_min: i16,
    rounds: u8,
    countdown_ticks: u16,
    round_ticks: u16,
    break_ticks: u16,
    slip_ticks: u8,
}

#[derive(Serialize, JsonSchema)]
struct Punches {
    jab: PunchRule,
    cross: PunchRule,
    hook: PunchRule,
    uppercut: PunchRule,
}

pub(crate) fn answer(request: &str) -> serde_json::Result<String> {
    match serde_json::from_str(request)? {
        Query::Definitions {} => {
            let [jab, cross, hook, uppercut] = Strike::ALL.map(Strike::rule);
            serde_json::to_string(&Definitions {
                punches: Punches { jab, cross, hook, uppercut },
                ring_width: exchange::RING_WIDTH,
                ropes: exchange::ROPES,
                gap_min: exchange::GAP_MIN,
                rounds: fight::ROUNDS,
                countdown_ticks: fight::COUNTDOWN_TICKS,
                round_ticks: fight::ROUND_TICKS,
                break_ticks: fight::BREAK_TICKS,
                slip_ticks: fighter::SLIP_TICKS,
            })
        }
    }
}
