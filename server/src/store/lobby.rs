//! Calls the lobby's moves, which are functions in the schema. Most return the guest's room.

use std::net::IpAddr;

use ringside_engine::abi::Start;
use uuid::Uuid;

use super::{Params, Result, Store, cast};
use crate::games::Registration;
use crate::token::random;

/// What this node asks of a room that it opens.
pub struct Terms {
    pub game: &'static Registration,
    pub rooms_max: u32,
    /// Whose waiting rooms this one counts among, if anyone's.
    pub address: Option<IpAddr>,
}

impl Store {
    pub async fn enqueue(&self, guest: Uuid, terms: &Terms) -> Result<Uuid> {
        self.open("SELECT enqueue($1, ($2, $3, $4, $5, $6))", guest, terms, &[]).await
    }

    pub async fn invite(&self, guest: Uuid, terms: &Terms) -> Result<Uuid> {
        let sql = "SELECT open_room($1, ($2, $3, $4, $5, $6), 'invitation', $7, NULL)";
        self.open(sql, guest, terms, &[&hex::encode(random::<10>())]).await
    }

    pub async fn rematch(&self, guest: Uuid, room: Uuid, terms: &Terms) -> Result<Uuid> {
        self.open("SELECT rematch($1, $7, ($2, $3, $4, $5, $6))", guest, terms, &[&room]).await
    }

    pub(super) async fn open(
        &self,
        sql: &str,
        guest: Uuid,
        terms: &Terms,
        rest: Params<'_>,
    ) -> Result<Uuid> {
        let Terms { game, rooms_max, address } = terms;
        let (capacity, rooms_max): (i16, i32) = (cast(game.capacity), cast(*rooms_max));
        let first: Params = &[&guest, &game.name, &capacity, &game.rules_hash, &rooms_max, address];
        Ok(self.query_one(sql, &[first, rest].concat()).await?.get(0))
    }

    pub async fn accept_invitation(&self, guest: Uuid, invite: &str) -> Result<Uuid> {
        // A code that was retyped or pasted may have changed case or gained white space.
        let invite = invite.trim().to_ascii_lowercase().replace('\0', " ");
        Ok(self.query_one("SELECT accept_invitation($1, $2)", &[&guest, &invite]).await?.get(0))
    }

    pub async fn mark_ready(&self, guest: Uuid, room: Uuid, game: &Registration) -> Result<()> {
        let setup = game.rules.setup(u32::from_le_bytes(random()))?;
        let start = game.rules.start(Start::Setup(&setup))?;
        let sql = "SELECT mark_ready($1, $2, $3, $4::text::json, $5::text::json, $6)";
        let (setup, initial) = (setup.get(), start.state.get());
        let params: Params =
            &[&guest, &room, &game.rules_hash, &setup, &initial, &start.checkpoint];
        self.query(sql, params).await.map(drop)
    }

    /// Returns true, having changed nothing, for a duel in play.
    pub async fn leave_unless_playing(&self, guest: Uuid, room: Uuid) -> Result<bool> {
        Ok(self.query_one("SELECT leave_room($1, $2)", &[&guest, &room]).await?.get(0))
    }

    /// Pairs a guest who is back in the queue, without waiting for the next sweep.
    pub async fn rejoin_queue(&self, guest: Uuid) -> Result<()> {
        let sql = "SELECT pair_queue() FROM queued_guests WHERE guest_id = $1";
        self.query(sql, &[&guest]).await.map(drop)
    }

    pub async fn sweep_lobby(&self) -> Result<()> {
        // A sweep that a crash loses is simply done again, so an idle server need not flush for it.
        let sql = "SELECT sweep_lobby(), set_config('synchronous_commit', 'off', true)";
        self.query(sql, &[]).await.map(drop)
    }
}
