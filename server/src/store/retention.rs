//! Deletes what the receipt boundary no longer shows anyone.
//!
//! Each batch is one statement that skips locked rows, so a run is safe to kill, repeat and overlap.

use std::time::Instant;

use chrono::NaiveDate;
use serde::Serialize;
use tokio_postgres::Row;
use uuid::Uuid;

use super::{Params, Result, Store};

/// Some tens of milliseconds of work. As a parameter, it would be planned for as a tenth of the table.
const BATCH_ROWS: i64 = 200;

#[derive(Default, Serialize)]
pub struct Removed {
    pub matches: i64,
    pub rooms: i64,
    pub guests: i64,
}

/// Rooms that cannot be found by way of a match. The index `matchless_rooms` holds just these.
const MAY_HAVE_NO_MATCH: &str =
    "(status = 'cancelled' OR (status IN ('finished', 'void') AND kind = 'arena'))";

// These two say what goes, for a run and a dry run alike. A statement that must not see rows which
// are about to go hides them, by giving a subquery the table's name.
const IS_SPENT_ROOM: &str = "status NOT IN ('waiting', 'playing')
    AND NOT EXISTS (SELECT FROM matches WHERE room_id = r.id)";
const IS_SPENT_GUEST: &str = "NOT EXISTS (SELECT FROM seats WHERE guest_id = g.id)
    AND NOT EXISTS (SELECT FROM match_players WHERE guest_id = g.id)";

/// The receipt, log, players and feedback go with their match, and the seats with their room.
fn delete_matches() -> String {
    format!(
        "WITH gone AS (
            DELETE FROM matches WHERE id = ANY (ARRAY(
                SELECT match_id FROM expired_matches
                ORDER BY expires_at LIMIT {BATCH_ROWS} FOR UPDATE SKIP LOCKED
            ))
            RETURNING id, room_id
        ), matches AS (
            SELECT * FROM matches WHERE id NOT IN (SELECT id FROM gone)
        ), emptied AS (
            DELETE FROM rooms r WHERE id = ANY (ARRAY(SELECT room_id FROM gone)) AND {IS_SPENT_ROOM}
            RETURNING id
        )
        SELECT (SELECT count(*) FROM gone), (SELECT count(*) FROM emptied)"
    )
}

/// This and the next start after the last row deleted, so those that stay are passed over once.
fn delete_matchless_rooms() -> String {
    format!(
        "WITH gone AS (
            DELETE FROM rooms WHERE id = ANY (ARRAY(
                SELECT id FROM rooms r WHERE id > $1 AND {MAY_HAVE_NO_MATCH} AND {IS_SPENT_ROOM}
                ORDER BY id LIMIT {BATCH_ROWS} FOR UPDATE SKIP LOCKED
            ))
            RETURNING id
        )
        SELECT count(*) OVER (), id FROM gone ORDER BY id DESC LIMIT 1"
    )
}

fn delete_guests() -> String {
    format!(
        "WITH gone AS (
            DELETE FROM guests WHERE id = ANY (ARRAY(
                SELECT id FROM idle_guests g
                WHERE (seen_on, id) > (coalesce($1::date, '-infinity'), $2) AND {IS_SPENT_GUEST}
                ORDER BY seen_on, id LIMIT {BATCH_ROWS} FOR UPDATE SKIP LOCKED
            ))
            RETURNING seen_on, id
        )
        SELECT count(*) OVER (), seen_on, id FROM gone ORDER BY seen_on DESC, id DESC LIMIT 1"
    )
}

/// Each step sees the tables as the steps before it would have left them.
fn count_all() -> String {
    format!(
        "WITH gone AS (
            SELECT id, room_id FROM matches JOIN expired_matches ON match_id = id
        ), matches AS (
            SELECT * FROM matches m WHERE NOT EXISTS (SELECT FROM expired_matches WHERE match_id = m.id)
        ), match_players AS (
            SELECT * FROM match_players p
            WHERE NOT EXISTS (SELECT FROM expired_matches WHERE match_id = p.match_id)
        ), emptied AS (
            SELECT id FROM rooms r WHERE {IS_SPENT_ROOM} AND id IN (
                SELECT room_id FROM gone UNION SELECT id FROM rooms WHERE {MAY_HAVE_NO_MATCH}
            )
        ), seats AS (
            SELECT * FROM seats WHERE NOT EXISTS (SELECT FROM emptied WHERE id = room_id)
        )
        SELECT (SELECT count(*) FROM gone), (SELECT count(*) FROM emptied),
            (SELECT count(*) FROM idle_guests g WHERE {IS_SPENT_GUEST})"
    )
}

impl Store {
    pub async fn retain(&self) -> Result<Removed> {
        let mut removed = Removed::default();
        while let Some(row) = self.batch(&delete_matches(), &[]).await? {
            removed.matches += row.get::<_, i64>(0);
            removed.rooms += row.get::<_, i64>(1);
        }
        let mut room = Uuid::nil();
        while let Some(row) = self.batch(&delete_matchless_rooms(), &[&room]).await? {
            removed.rooms += row.get::<_, i64>(0);
            room = row.get(1);
        }
        let (mut day, mut guest) = (None::<NaiveDate>, Uuid::nil());
        while let Some(row) = self.batch(&delete_guests(), &[&day, &guest]).await? {
            removed.guests += row.get::<_, i64>(0);
            (day, guest) = (row.get(1), row.get(2));
        }
        Ok(removed)
    }

    /// What [`Self::retain`] would remove now.
    pub async fn count_expired(&self) -> Result<Removed> {
        let row = self.query_one(&count_all(), &[]).await?;
        Ok(Removed { matches: row.get(0), rooms: row.get(1), guests: row.get(2) })
    }

    /// Runs a statement whose first column counts what it deleted; `None` when that is nothing.
    /// It then rests for as long as it worked, which leaves most of the machine to live matches.
    async fn batch(&self, sql: &str, params: Params<'_>) -> Result<Option<Row>> {
        let started = Instant::now();
        let row = self.query_opt(sql, params).await?.filter(|row| row.get::<_, i64>(0) > 0);
        if row.is_some() {
            tokio::time::sleep(started.elapsed()).await;
        }
        Ok(row)
    }
}
