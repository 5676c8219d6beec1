//! What lies behind the receipt boundary: receipts, replays, states, history and feedback.

use std::{fmt, str::FromStr};

use chrono::{DateTime, Utc};
use ringside_engine::Tick;
use ringside_engine::abi::Start;
use ringside_room::wire::{Hosting, Status};
use serde_json::value::RawValue;
use tokio_postgres::Row;
use tokio_postgres::types::Json;
use uuid::Uuid;

use super::{Params, Refusal, Result, Store, StoreError, cast, sealed_log};
use crate::record::{EventLog, Replay};

const RECEIPT: &str = "SELECT document FROM visible_match($1, $2, $3)";

/// The last state shows the result, so the row has a `document` for the standby's sake.
const STATE: &str = "
    SELECT v.rules_hash, v.document, event_count, widths, events, inputs, nearest.*
    FROM visible_match($1, $2, $3) v
    LEFT JOIN sealed_log(v.match_id) s ON true
    CROSS JOIN LATERAL (
        SELECT *, (v.document->>'ticks')::integer AS ticks, NULL AS live_events
        FROM unnest(s.checkpoint_ticks, s.checkpoints) AS kept (tick, checkpoint)
        WHERE tick <= $4::bigint
        UNION ALL
        SELECT * FROM live_stretch(v.match_id, $4) WHERE v.document IS NULL
        ORDER BY tick DESC LIMIT 1
    ) nearest";

const HISTORY: &str = "
    SELECT document, started_at, match_id FROM visible_matches
    WHERE guest_id = $1 AND document IS NOT NULL
        AND (started_at, match_id) < (coalesce($2::timestamptz, 'infinity'), $3)
    ORDER BY started_at DESC, match_id DESC LIMIT $4";

/// The lock keeps retention from deleting the receipt between the look and the insert.
const FEEDBACK: &str = "
    WITH own AS (SELECT match_id, seat, document FROM visible_match($1, $2, $3)),
    written AS (
        INSERT INTO feedback (match_id, seat, text, social)
        SELECT match_id, seat, $4, $5 FROM own JOIN receipts r USING (match_id) FOR KEY SHARE OF r
        ON CONFLICT (match_id, seat)
        DO UPDATE SET text = excluded.text, social = excluded.social, written_at = now()
    )
    SELECT document::text FROM own";

/// Where a page of history ends.
#[derive(Clone, Copy)]
pub struct HistoryCursor {
    started_at: DateTime<Utc>,
    match_id: Uuid,
}

/// How a guest names one of their matches.
#[derive(Clone, Copy)]
pub struct MatchKey {
    pub guest: Uuid,
    pub room: Uuid,
    /// By default the last that has ended.
    pub round: Option<u32>,
}

/// An ended match as one statement read it, and therefore whole.
pub struct StoredReplay(pub(super) Row);

impl StoredReplay {
    /// The statement that reads one from rows of `visible_matches`.
    pub(super) fn select(visible: &str) -> String {
        format!(
            "SELECT document::text, initial::text, event_count, widths, events, inputs
             FROM {visible} v LEFT JOIN sealed_log(v.match_id) ON true"
        )
    }

    /// Whether writing it out takes over a millisecond or so, which is too long for an async thread.
    pub fn is_long(&self) -> bool {
        self.0.get::<_, Option<i32>>("event_count") > Some(10_000)
            || self.0.raw_size_bytes() > 128 << 10
    }

    pub fn json(self) -> Result<String> {
        let receipt = self.0.get::<_, Option<&str>>("document").ok_or_else(not_ended)?;
        Ok(Replay::json(receipt, self.0.get("initial"), &sealed_log::read(&self.0)?))
    }
}

impl Store {
    pub async fn receipt(&self, key: MatchKey) -> Result<Box<RawValue>> {
        let document: Option<Json<_>> = self.read_match(RECEIPT, key, &[]).await?.get(0);
        Ok(document.ok_or_else(not_ended)?.0)
    }

    pub async fn replay(&self, key: MatchKey) -> Result<StoredReplay> {
        let sql = StoredReplay::select("visible_match($1, $2, $3)");
        self.read_match(&sql, key, &[]).await.map(StoredReplay)
    }

    /// The state after `tick` ticks, from the nearest checkpoint and the events since.
    pub async fn state_at(&self, key: MatchKey, tick: Tick) -> Result<Box<RawValue>> {
        let row = self.read_match(STATE, key, &[&i64::from(tick)]).await?;
        let ticks: i32 = row.get("ticks");
        if tick > cast(ticks) {
            return Err(Refusal::Invalid.because(format!("tick must be from 0 to {ticks}")));
        }
        let rules = self.rules(row.get("rules_hash")).await?;
        let replay = move || {
            let since = cast(row.get::<_, i32>("tick"))..tick;
            let log = match row.get::<_, Option<i32>>("event_count") {
                Some(_) => sealed_log::read_ticks(&row, since)?,
                None => EventLog::from_appends(row.get::<_, Option<_>>("live_events").into_iter())?,
            };
            Ok(rules.replay(Start::Checkpoint(row.get("checkpoint")), &log, tick)?.state)
        };
        tokio::task::spawn_blocking(replay).await.expect("the rules' panics are caught")
    }

    /// Up to `limit` receipts from before `cursor`, newest first, and the cursor for more.
    pub async fn history(
        &self,
        guest: Uuid,
        cursor: Option<HistoryCursor>,
        limit: usize,
    ) -> Result<(Vec<Box<RawValue>>, Option<HistoryCursor>)> {
        let before = cursor.map(|cursor| cursor.started_at);
        let before_id = cursor.map_or(Uuid::nil(), |cursor| cursor.match_id);
        let params: Params = &[&guest, &before, &before_id, &cast::<_, i64>(limit + 1)];
        let mut rows = self.query(HISTORY, params).await?;
        let has_more = rows.len() > limit;
        rows.truncate(limit);
        let last = rows.last().filter(|_| has_more);
        let next = last.map(|row| HistoryCursor { started_at: row.get(1), match_id: row.get(2) });
        Ok((rows.iter().map(|row| row.get::<_, Json<_>>(0).0).collect(), next))
    }

    /// A player has one piece of feedback per match; a later one replaces it.
    pub async fn save_feedback(&self, key: MatchKey, text: &str, social: bool) -> Result<()> {
        let row = self.read_match(FEEDBACK, key, &[&text, &social]).await?;
        row.get::<_, Option<&str>>(0).map(drop).ok_or_else(not_ended)
    }

    /// Runs a statement on `visible_match($1, $2, $3)`, and says why when there is none.
    async fn read_match(&self, sql: &str, key: MatchKey, rest: Params<'_>) -> Result<Row> {
        let first: Params = &[&key.guest, &key.room, &key.round.map(i64::from)];
        if let Some(row) = self.query_opt(sql, &[first, rest].concat()).await? {
            return Ok(row);
        }
        let room = self.room(key.guest, key.room).await?;
        Err(match (room.arena.map(|arena| arena.host), key.round) {
            (Some(Hosting::Peer), _) => {
                Refusal::NotFound.because("a peer-hosted arena stores no match")
            }
            // Its last members still see the room when all their rounds have expired.
            (Some(Hosting::Server), _) if room.status != Status::Playing => {
                StoreError::no_such_room()
            }
            (_, Some(_)) => Refusal::NotFound.because("you have no such round in this room"),
            (_, None) => not_ended(),
        })
    }
}

fn not_ended() -> StoreError {
    Refusal::WrongStatus.because("the room has no match that has ended")
}

impl fmt::Display for HistoryCursor {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}.{}", self.started_at.timestamp_micros(), self.match_id.simple())
    }
}

impl FromStr for HistoryCursor {
    type Err = StoreError;

    fn from_str(text: &str) -> Result<Self> {
        let parse = || {
            let (micros, match_id) = text.split_once('.')?;
            let micros = micros.parse().ok().filter(|&micros| micros >= 0)?;
            let started_at = DateTime::from_timestamp_micros(micros)?;
            Some(Self { started_at, match_id: match_id.parse().ok()? })
        };
        parse().ok_or_else(|| Refusal::Invalid.because("cursor is not the `next` of any page"))
    }
}
