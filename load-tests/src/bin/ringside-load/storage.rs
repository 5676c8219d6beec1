//! Asks Postgres how much it has written and how much it holds.

use std::collections::BTreeMap;

use anyhow::Result;
use tokio_postgres::Client;

/// The tables whose rows last only while a match is in play.
const LIVE_TABLES: [&str; 3] = ["journal", "live_matches", "match_log"];

/// Bytes by table, with its indexes, its TOAST and any dead rows.
pub type Sizes = BTreeMap<String, i64>;

#[derive(Default)]
pub struct Storage {
    /// A running total.
    pub wal_bytes: i64,
    pub live: Sizes,
    /// All other tables.
    pub kept: Sizes,
}

impl Storage {
    pub async fn read(database: &Client) -> Result<Self> {
        let wal = "SELECT (pg_current_wal_insert_lsn() - '0/0')::bigint";
        let tables = "SELECT relname::text, pg_total_relation_size(oid) FROM pg_class
            WHERE relkind = 'r' AND relnamespace = current_schema()::regnamespace";
        let wal_bytes = database.query_one(wal, &[]).await?.get(0);
        let (live, kept) = (database.query(tables, &[]).await?.iter())
            .map(|row| (row.get::<_, String>(0), row.get::<_, i64>(1)))
            .partition(|(table, _)| LIVE_TABLES.contains(&table.as_str()));
        Ok(Self { wal_bytes, live, kept })
    }
}
