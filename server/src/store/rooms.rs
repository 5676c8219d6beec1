//! Reads a room as one of its guests may see it.

use ringside_engine::MatchResult;
use ringside_engine::abi::Start;
use ringside_room::wire::{Kind, Player, Room, Status};
use serde::Deserialize;
use serde_json::value::RawValue;
use tokio_postgres::Row;
use tokio_postgres::types::Json;
use uuid::Uuid;

use super::{Result, Store, StoreError, cast};

macro_rules! select_room_where {
    ($condition:literal) => {
        concat!(
            "SELECT v.id, v.version, v.game, to_json(v.kind) AS kind, to_json(v.status) AS status,
                v.seat, v.invite, v.rules_hash, v.document,
                (extract(epoch FROM v.deadline - now()) * 1000)::integer AS expires_in_ms,
                (SELECT json_agg(p ORDER BY p.seat)
                 FROM (SELECT seat, name, ready FROM seats WHERE room_id = v.id) p) AS players,
                (SELECT checkpoint FROM match_log WHERE match_id = v.match_id AND v.document IS NULL
                 ORDER BY tick DESC LIMIT 1) AS checkpoint,
                EXISTS (SELECT FROM rooms WHERE rematch_of = v.id AND status = 'waiting'
                        AND opened_by <> v.guest_id) AS rematch_offered
            FROM visible_rooms v WHERE v.guest_id = $1 AND ",
            $condition
        )
    };
}

/// The part of a receipt that a room shows.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Verdict {
    pub result: MatchResult,
    pub final_state: Box<RawValue>,
}

impl Store {
    pub async fn room(&self, guest: Uuid, room: Uuid) -> Result<Room> {
        let row = self.query_opt(select_room_where!("v.id = $2"), &[&guest, &room]).await?;
        self.read_room(row.ok_or_else(StoreError::no_such_room)?).await
    }

    pub async fn active_room(&self, guest: Uuid) -> Result<Option<Room>> {
        match self.query_opt(select_room_where!("v.active"), &[&guest]).await? {
            Some(row) => self.read_room(row).await.map(Some),
            None => Ok(None),
        }
    }

    async fn read_room(&self, row: Row) -> Result<Room> {
        let rules_hash: String = row.get("rules_hash");
        let (state, result) = match (row.get("document"), row.get("checkpoint")) {
            (Some(Json(Verdict { result, final_state })), _) => (Some(final_state), Some(result)),
            (None, Some(checkpoint)) => {
                let rules = self.rules(&rules_hash).await?;
                (Some(rules.start(Start::Checkpoint(checkpoint))?.state), None)
            }
            (None, None) => (None, None),
        };
        Ok(Room {
            id: row.get("id"),
            version: row.get("version"),
            game: row.get("game"),
            kind: row.get::<_, Json<Kind>>("kind").0,
            status: row.get::<_, Json<Status>>("status").0,
            seat: Some(cast(row.get::<_, i16>("seat"))),
            players: row.get::<_, Json<Vec<Player>>>("players").0,
            invite: row.get("invite"),
            rules_hash,
            state,
            result,
            expires_in_ms: row.get::<_, Option<i32>>("expires_in_ms").map(|ms| cast(ms.max(0))),
            rematch_offered: row.get("rematch_offered"),
        })
    }
}
