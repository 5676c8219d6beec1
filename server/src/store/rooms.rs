//! Reads a room as one of its guests may see it.

use ringside_engine::abi::Start;
use ringside_engine::{MatchResult, VoidReason};
use ringside_room::wire::{Player, Room, Status};
use serde::Deserialize;
use serde::de::{DeserializeOwned, IntoDeserializer};
use serde_json::value::RawValue;
use tokio_postgres::Row;
use tokio_postgres::types::Json;
use uuid::Uuid;

use super::{Params, Result, Store, StoreError, cast};
use crate::token::TokenHash;

/// One statement that finds the guest of the token `$1`, makes a move for `guest` that returns a
/// room's id, and shows them that room.
macro_rules! show_after {
    ($move:literal) => {
        concat!("SELECT shown.* FROM mover($1) guest, room_after(guest, ", $move, ") shown")
    };
}
pub(super) use show_after;

/// The part of a receipt that a room shows.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Verdict {
    pub result: MatchResult,
    pub final_state: Box<RawValue>,
}

impl Store {
    pub async fn room(&self, guest: Uuid, room: Uuid) -> Result<Room> {
        self.show("SELECT * FROM room_as_seen($1, $2)", &[&guest, &room]).await
    }

    /// As [`Self::visit`] and then [`Self::room`]. `None` if the token is not a guest's.
    pub async fn visit_room(&self, token_hash: TokenHash, room: Uuid) -> Result<Option<Room>> {
        let sql = "SELECT shown.* FROM visit($1) guest, room_as_seen(guest.id, $2) shown";
        match self.query_opt(sql, &[&&token_hash.0[..], &room]).await? {
            Some(row) => self.read_room(row).await.map(Some),
            None => Ok(None),
        }
    }

    pub async fn active_room(&self, guest: Uuid) -> Result<Option<Room>> {
        let sql = "SELECT shown.* FROM seats, room_as_seen($1, room_id) shown
            WHERE guest_id = $1 AND active";
        match self.query_opt(sql, &[&guest]).await? {
            Some(row) => self.read_room(row).await.map(Some),
            None => Ok(None),
        }
    }

    /// Runs a statement that selects a `shown_room`.
    pub(super) async fn show(&self, sql: &str, params: Params<'_>) -> Result<Room> {
        self.read_room(self.query_opt(sql, params).await?.ok_or_else(StoreError::no_such_room)?)
            .await
    }

    async fn read_room(&self, row: Row) -> Result<Room> {
        let id = row.get::<_, Option<Uuid>>("id").ok_or_else(StoreError::no_such_room)?;
        let rules_hash: String = row.get("rules_hash");
        let status = variant(row.get("status"))?;
        let mut players = row.get::<_, Json<Vec<Player>>>("players").0;
        players.sort_unstable_by_key(|player| player.seat);
        let (state, result) = match (row.get("document"), row.get("checkpoint")) {
            (Some(Json(Verdict { result, final_state })), _) => (Some(final_state), Some(result)),
            (None, Some(checkpoint)) => {
                let rules = self.rules(&rules_hash).await?;
                (Some(rules.start(Start::Checkpoint(checkpoint))?.state), None)
            }
            // Only the operator makes an arena void.
            (None, None) => {
                (None, (status == Status::Void).then_some(MatchResult::void(VoidReason::Closed)))
            }
        };
        Ok(Room {
            node: row.get("node"),
            id,
            version: row.get("version"),
            game: row.get("game"),
            kind: variant(row.get("kind"))?,
            status,
            seat: row.get::<_, Option<i16>>("seat").map(cast),
            players,
            invite: row.get("invite"),
            rules_hash,
            state,
            result,
            expires_in_ms: row.get::<_, Option<i32>>("expires_in_ms").map(|ms| cast(ms.max(0))),
            rematch_offered: row.get("rematch_offered"),
            arena: row.get::<_, Option<Json<_>>>("arena").map(|arena| arena.0),
        })
    }
}

fn variant<T: DeserializeOwned>(label: &str) -> serde_json::Result<T> {
    T::deserialize(label.into_deserializer())
}
