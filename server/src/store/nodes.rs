//! Nodes' leases, and the matches that nobody is looking after.

use ringside_engine::{MatchResult, VoidReason};
use tokio_postgres::Row;
use uuid::Uuid;

use super::{Ending, Fence, Result, Store};

pub struct Abandoned {
    pub room: Uuid,
    /// Whether it was a dead node's.
    pub is_orphan: bool,
    pub ending: Ending,
}

const RENEW: &str = "
    INSERT INTO nodes VALUES ($1, now() + interval '6 seconds')
    ON CONFLICT (id) DO UPDATE SET lease_until = excluded.lease_until";

/// After an outage every lease has lapsed, so each node first gets a lease period to renew.
const REAP: &str = "
    DELETE FROM nodes USING lobby_clock
    WHERE id <> $1 AND lease_until < now()
        AND reopened_at < now() - interval '6 seconds' AND lobby_time() = now()";

const ABANDONED: &str = "
    SELECT match_id, epoch, rules_hash, room_id, closing, coalesce(owner, $1) <> $1 AS orphaned
    FROM live_matches, LATERAL (SELECT rules_hash, room_id FROM matches WHERE id = match_id LIMIT 1) m
    WHERE CASE WHEN coalesce(owner, $1) = $1 THEN closing OR (tick = 0 AND connect_by < lobby_time())
        ELSE owner NOT IN (SELECT id FROM nodes) END";

impl Store {
    pub async fn renew_lease(&self, node: Uuid) -> Result<()> {
        self.query(RENEW, &[&node]).await.map(drop)
    }

    /// Lets another node end this one's matches without waiting for its lease to lapse.
    pub async fn release_lease(&self, node: Uuid) -> Result<()> {
        self.query("DELETE FROM nodes WHERE id = $1", &[&node]).await.map(drop)
    }

    /// The endings due to dead nodes' matches, and to those of `node`'s or nobody's that the
    /// operator has closed or that did not begin in time. A match being hosted knows better.
    pub async fn abandoned_matches(&self, node: Uuid) -> Result<Vec<Abandoned>> {
        self.query(REAP, &[&node]).await?;
        Ok(self.query(ABANDONED, &[&node]).await?.iter().map(void).collect())
    }
}

fn void(row: &Row) -> Abandoned {
    let ending = Ending {
        fence: Fence { match_id: row.get(0), epoch: row.get(1) },
        rules_hash: row.get(2),
        last: None,
        result: MatchResult::void(match (row.get("closing"), row.get("orphaned")) {
            (true, _) => VoidReason::Closed,
            (false, true) => VoidReason::ServerRestart,
            (false, false) => VoidReason::SetupFailed,
        }),
    };
    Abandoned { room: row.get("room_id"), is_orphan: row.get("orphaned"), ending }
}
