//! Nodes' leases, what they tell each other, and the matches that need a node's attention.

use ringside_engine::{MatchResult, Seat, VoidReason};
use tokio_postgres::Row;
use uuid::Uuid;

use super::{Ending, Fence, Params, Result, Store, cast};

/// A server process, as the others know it.
#[derive(Clone)]
pub struct Node {
    pub id: Uuid,
    pub name: Option<String>,
    /// `HOST:PORT`
    pub address: String,
    pub public_key: Vec<u8>,
    pub rules_hashes: Vec<String>,
    pub is_draining: bool,
}

/// A match that is due to end, unless the room that hosts it knows better.
pub struct Overdue {
    pub room: Uuid,
    pub game: String,
    pub cause: Cause,
    /// For when no room does.
    pub ending: Ending,
}

pub enum Cause {
    /// Its node is dead.
    Orphaned,
    Closed,
    Left(Seat),
    /// Its seats did not come in time, or no node has its rules.
    Unclaimed,
}

const OVERDUE: &str = "
    SELECT match_id, epoch, rules_hash, room_id, game, closing, leaver, interrupted, is_unruled,
        tick > 0 AS has_started, coalesce(owner, $1) <> $1 AS is_orphan
    FROM live_matches, LATERAL (
        SELECT rules_hash, room_id, game, owner IS NULL AND interrupted
            AND NOT EXISTS (SELECT FROM nodes WHERE rules_hash = ANY (rules_hashes)) AS is_unruled
        FROM matches WHERE id = match_id LIMIT 1
    ) m
    WHERE CASE WHEN coalesce(owner, $1) = $1
            THEN closing OR leaver IS NOT NULL OR interrupted OR (tick = 0 AND connect_by < lobby_time())
            ELSE NOT $2 AND owner NOT IN (SELECT id FROM nodes) END
        AND (NOT interrupted OR is_unruled OR closing OR leaver IS NOT NULL OR owner <> $1
            OR connect_by < lobby_time())";

impl Store {
    /// Returns the other nodes. One that `resumes` also frees dead nodes' matches to be claimed.
    pub async fn renew_lease(&self, node: &Node, resumes: bool) -> Result<Vec<Node>> {
        let sql = "SELECT * FROM renew_node($1, $2, $3, $4, $5, $6, $7) WHERE address IS NOT NULL";
        let Node { id, name, address, public_key, rules_hashes, is_draining } = node;
        let params: Params = &[id, name, address, public_key, rules_hashes, is_draining, &resumes];
        Ok(self.query(sql, params).await?.iter().map(read_node).collect())
    }

    /// Lets the others take this node's matches without waiting for its lease to lapse.
    pub async fn release_lease(&self, node: Uuid) -> Result<()> {
        // A node with many matches is buried in parts.
        let sql = "WITH gone AS (DELETE FROM nodes WHERE id = $1 RETURNING id)
            SELECT id = $1 AND NOT EXISTS (TABLE gone), wake_node(id) FROM nodes";
        while self.query(sql, &[&node]).await?.iter().any(|row| row.get(0)) {}
        Ok(())
    }

    /// The node that hosts a room, or that should take it on.
    pub async fn host_of(&self, room: Uuid) -> Result<Option<Uuid>> {
        let sql = "SELECT (host_of(r)).id FROM rooms r WHERE id = $1";
        Ok(self.query_opt(sql, &[&room]).await?.and_then(|row| row.get(0)))
    }

    /// Asks a duel's owner to let a seat leave; or `node`, if it has none.
    pub async fn note_leaver(&self, duel: Uuid, seat: Seat, node: Uuid) -> Result<()> {
        let sql = "UPDATE live_matches SET leaver = coalesce(leaver, $2) WHERE match_id = $1
            RETURNING wake_node(coalesce(owner, $3))";
        self.query(sql, &[&duel, &cast::<_, i16>(seat), &node]).await.map(drop)
    }

    /// Notes that a seat could not be brought to `owner`.
    pub async fn note_shut_out(&self, duel: Uuid, owner: Uuid) -> Result<()> {
        let sql = "UPDATE live_matches SET shut_out_at = now() WHERE match_id = $1 AND owner = $2";
        self.query(sql, &[&duel, &owner]).await.map(drop)
    }

    /// Among `node`'s matches and nobody's; and, unless it `resumes`, dead nodes'.
    pub async fn overdue_matches(&self, node: Uuid, resumes: bool) -> Result<Vec<Overdue>> {
        Ok(self.query(OVERDUE, &[&node, &resumes]).await?.iter().map(read_overdue).collect())
    }
}

fn read_node(row: &Row) -> Node {
    Node {
        id: row.get("id"),
        name: row.get("name"),
        address: row.get("address"),
        public_key: row.get("public_key"),
        rules_hashes: row.get("rules_hashes"),
        is_draining: row.get("draining"),
    }
}

fn read_overdue(row: &Row) -> Overdue {
    let (is_orphan, is_closed): (bool, bool) = (row.get("is_orphan"), row.get("closing"));
    let cause = match row.get::<_, Option<i16>>("leaver") {
        _ if is_orphan => Cause::Orphaned,
        _ if is_closed => Cause::Closed,
        Some(seat) => Cause::Left(cast(seat)),
        None => Cause::Unclaimed,
    };
    let reason = if is_closed {
        VoidReason::Closed
    } else if row.get("is_unruled") {
        VoidReason::RulesChanged
    } else if is_orphan || row.get("interrupted") {
        VoidReason::ServerRestart
    } else {
        VoidReason::SetupFailed
    };
    let result = match cause {
        // It is between two nodes, so it ends at its last commit.
        Cause::Left(seat) if row.get("has_started") => {
            MatchResult::win(1 - seat, MatchResult::RESIGNED)
        }
        _ => MatchResult::void(reason),
    };
    let fence = Fence { match_id: row.get("match_id"), epoch: row.get("epoch") };
    let ending = Ending::new(fence, row.get("rules_hash"), None, result);
    Overdue { room: row.get("room_id"), game: row.get("game"), cause, ending }
}
