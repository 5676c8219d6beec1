//! Calls the lobby's moves, which are functions in the schema. Most return the guest's room.
//!
//! Those that take a token answer one that is nobody's as they do a room that is not there.

use std::net::IpAddr;

use ringside_engine::abi::Start;
use ringside_room::wire::Room;
use tokio_postgres::types::Json;
use uuid::Uuid;

use super::rooms::show_after;
use super::{Params, Result, Store, cast};
use crate::games::Registration;
use crate::token::{TokenHash, random};

/// What this node asks of a room that it opens.
pub struct Terms {
    pub game: &'static Registration,
    pub rooms_max: u32,
    /// Whose waiting rooms this one counts among, if anyone's.
    pub address: Option<IpAddr>,
}

impl Store {
    pub async fn enqueue(&self, mover: TokenHash, terms: &Terms) -> Result<Room> {
        self.open(show_after!("enqueue(guest, ($2, $3, $4, $5, $6))"), mover, terms, &[]).await
    }

    pub async fn invite(&self, mover: TokenHash, terms: &Terms) -> Result<Room> {
        let sql = show_after!("open_room(guest, ($2, $3, $4, $5, $6), 'invitation', $7, NULL)");
        self.open(sql, mover, terms, &[&hex::encode(random::<10>())]).await
    }

    pub async fn rematch(&self, mover: TokenHash, room: Uuid, terms: &Terms) -> Result<Room> {
        let sql = show_after!("rematch(guest, $7, ($2, $3, $4, $5, $6))");
        self.open(sql, mover, terms, &[&room]).await
    }

    pub(super) async fn open(
        &self,
        sql: &str,
        mover: TokenHash,
        terms: &Terms,
        rest: Params<'_>,
    ) -> Result<Room> {
        let Terms { game, rooms_max, address } = terms;
        let (capacity, rooms_max): (i16, i32) = (cast(game.capacity), cast(*rooms_max));
        let first: Params =
            &[&&mover.0[..], &game.name, &capacity, &game.rules_hash, &rooms_max, address];
        self.show(sql, &[first, rest].concat()).await
    }

    pub async fn accept_invitation(&self, mover: TokenHash, invite: &str) -> Result<Room> {
        // A code that was retyped or pasted may have changed case or gained white space.
        let invite = invite.trim().to_ascii_lowercase().replace('\0', " ");
        self.show(show_after!("accept_invitation(guest, $2)"), &[&&mover.0[..], &invite]).await
    }

    /// Changes nothing in a room of another game.
    pub async fn mark_ready(
        &self,
        mover: TokenHash,
        room: Uuid,
        game: &Registration,
    ) -> Result<Room> {
        let setup = game.rules.setup(u32::from_le_bytes(random()))?;
        let start = game.rules.start(Start::Setup(&setup))?;
        let sql = show_after!("mark_ready(guest, $2, $3, $4, $5, $6, $7)");
        let (setup, initial) = (Json(&setup), Json(&start.state));
        let (mover, checkpoint) = (&mover.0[..], &start.checkpoint);
        self.show(sql, &[&mover, &room, &game.name, &game.rules_hash, &setup, &initial, checkpoint])
            .await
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
