//! What the browser asks of the module besides the rules themselves.

use ringside_engine::Seat;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize, de::Error as _};

use crate::{Bot, Fight, Level, PunchRule, Strike, exchange, fight, fighter};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
enum Query {
    Definitions {},
    /// Answers a bot. The caller keeps it, so that the module holds nothing to free.
    NewBot {
        level: Level,
        seat: Seat,
        seed: u64,
    },
    /// Answers a pair: the controls, and the bot to pass next time.
    BotControls {
        bot: Bot,
        state: Fight,
    },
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
        Query::NewBot { level, seat, seed } => {
            let bot = Bot::new(level, seat, seed)
                .ok_or_else(|| serde_json::Error::custom("seat must be 0 or 1"))?;
            serde_json::to_string(&bot)
        }
        Query::BotControls { mut bot, state } => serde_json::to_string(&(bot.next(&state), bot)),
    }
}
