//! The receipt and the replay, as they are published.

use chrono::{DateTime, Utc};
use ringside_engine::{Event, MatchResult, Seat, Tick};
use ringside_room::Object;
use ringside_room::wire::Absence;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use uuid::Uuid;

use super::{EventLog, Signature};

/// The version of the receipt's layout.
pub const FORMAT: u32 = 1;

/// The signed receipt of an ended match.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Match {
    pub format: u32,
    pub id: Uuid,
    /// The room to ask for this match's replay.
    pub room: Uuid,
    /// In an arena, which of the room's matches this is, from 1.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub round: Option<u32>,
    pub game: String,
    /// The SHA-256 of the rules module that ran the match.
    pub rules_hash: String,
    /// What the rules' initial state is made from.
    pub setup: Box<RawValue>,
    pub players: Vec<MatchPlayer>,
    pub absences: Vec<Absence>,
    pub result: MatchResult,
    pub ticks: Tick,
    pub final_state: Box<RawValue>,
    /// The SHA-256 of the replay's `inputs` in RFC 8785 form.
    pub inputs_hash: String,
    pub started_at: DateTime<Utc>,
    pub ended_at: DateTime<Utc>,
    pub expires_at: DateTime<Utc>,
    #[schemars(with = "Signature")]
    pub signature: Option<Signature>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct MatchPlayer {
    pub seat: Seat,
    /// As it was when the player was seated.
    pub name: String,
}

/// All that is needed to play a match again.
#[derive(Deserialize, JsonSchema)]
pub struct Replay<'a> {
    #[serde(rename = "match", borrow)]
    #[schemars(with = "Match")]
    pub receipt: &'a RawValue,
    /// The state at tick 0.
    pub initial: &'a RawValue,
    /// Ordered by tick, seat and seq.
    #[schemars(with = "Vec<Event<&RawValue>>")]
    pub inputs: Vec<Object<Event<&'a RawValue>>>,
}

impl Replay<'_> {
    /// Joins parts that are JSON already, without parsing them.
    pub fn json(receipt: &str, initial: &str, log: &EventLog) -> String {
        let mut json = format!(r#"{{"match":{receipt},"initial":{initial},"inputs":"#);
        log.write_json(&mut json);
        json.push('}');
        json
    }
}
