//! Fills a running server's database with copies of a match that was really played.

use std::collections::BTreeMap;
use std::time::UNIX_EPOCH;

use anyhow::{Context, Result, ensure};
use tokio_postgres::Client;

use crate::{Bout, Guest, Server};

/// Copies of an ended duel, each with its room, seats, log and receipt, and with new guests.
///
/// Their ids are ordered and scattered as real ones are. They can be read like the original, but
/// their signatures do not hold.
///
/// ```no_run
/// # use ringside_load::{Server, Stock};
/// # async fn example(server: Server) -> anyhow::Result<()> {
/// let original = Stock::play_short_match(&server).await?;
/// Stock::of(&original, 100_000).expired().store(&server).await?;
/// # Ok(())
/// # }
/// ```
pub struct Stock {
    original: String,
    matches: u32,
    pairs: u32,
    is_expired: bool,
    /// Every id is a hash of this and a number.
    salt: u64,
    /// Seconds since 1970.
    made_at: u64,
}

/// Each table, and its column that names the original.
const TABLES: [(&str, &str); 6] = [
    ("rooms", "id"),
    ("seats", "room_id"),
    ("matches", "id"),
    ("match_players", "match_id"),
    ("receipts", "match_id"),
    ("packed_logs", "match_id"),
];

const DAY_SECONDS: u64 = 86_400;
/// Steps of this size reach every guest once before any twice.
const SCATTERING_PRIME: u64 = 2_147_483_647;

impl Stock {
    /// Plays a fight in which seat 0 jabs and resigns, and returns its room.
    pub async fn play_short_match(server: &Server) -> Result<String> {
        Bout::start(&server.api).await?.jab_and_resign().await
    }

    /// Unless told otherwise, each copy has two guests of its own, and a day or more left.
    pub fn of(room: &str, matches: u32) -> Self {
        let (original, salt) = (room.to_owned(), fastrand::u64(..));
        let made_at = UNIX_EPOCH.elapsed().expect("it is after 1970").as_secs();
        Self { original, matches, pairs: matches, is_expired: false, salt, made_at }
    }

    /// The matches have expired and their guests are idle, so `retain` deletes them all.
    pub fn expired(self) -> Self {
        Self { is_expired: true, ..self }
    }

    /// Gives each pair of guests this many of the matches, far apart.
    pub fn matches_per_guest(self, each: u32) -> Self {
        Self { pairs: self.matches.div_ceil(each), ..self }
    }

    /// Stores all or nothing, and leaves Postgres no vacuuming or writing to catch up on.
    pub async fn store(self, server: &Server) -> Result<Self> {
        let database = server.database().await?;
        let is_ended = "SELECT FROM receipts JOIN rooms ON id = match_id WHERE id::text = $1";
        let found = database.query_opt(is_ended, &[&self.original]).await?;
        ensure!(found.is_some(), "{} is not the room of a duel that has ended", self.original);

        // Checking the foreign keys would cost more than all the rest.
        let mut sql = "SET session_replication_role = replica; SET jit = off;".to_owned();
        sql += &self.insert_guests();
        for (table, key) in TABLES {
            sql += &self.insert_copies(&database, table, key).await?;
        }
        database.batch_execute(&sql).await.context("cannot store the copies")?;
        database.batch_execute("VACUUM ANALYZE").await?;
        database.batch_execute("CHECKPOINT").await?;
        Ok(self)
    }

    /// Guests picked at random, each with the room of one of their matches. None comes twice
    /// before all have come once.
    pub async fn sample(&self, server: &Server, count: usize) -> Result<Vec<(String, Guest)>> {
        let guest = self.guest();
        let sql = format!(
            "SELECT {}::text, {guest}::text, {}
             FROM unnest($1::bigint[], $2::integer[]) AS picked (n, seat)",
            self.room(),
            token(&guest),
        );
        let (pairs, start) = (u64::from(self.pairs), u64::from(fastrand::u32(..)));
        let picks = (start..).take(count).map(|turn| {
            let guest = turn * SCATTERING_PRIME % (2 * pairs);
            let matches = (u64::from(self.matches) - guest / 2).div_ceil(pairs);
            ((guest / 2 + pairs * fastrand::u64(..matches)) as i64, (guest % 2) as i32)
        });
        let (numbers, seats): (Vec<_>, Vec<_>) = picks.unzip();
        let rows = server.database().await?.query(&sql, &[&numbers, &seats]).await?;
        let guest = |id, token| Guest { api: server.api.clone(), id, token };
        Ok(rows.iter().map(|row| (row.get(0), guest(row.get(1), row.get(2)))).collect())
    }

    fn insert_guests(&self) -> String {
        let (guest, last) = (self.guest(), i64::from(self.pairs) - 1);
        let (token, seen_at) = (token(&guest), self.ended_at());
        format!(
            "INSERT INTO guests (id, token_hash, name, seen_at, seen_on)
             SELECT {guest}, sha256({token}::bytea), 'Guest', {seen_at}, {seen_at}
             FROM generate_series(0, {last}) n, generate_series(0, 1) seat;"
        )
    }

    /// Columns that are not named here keep the original's values.
    async fn insert_copies(&self, database: &Client, table: &str, key: &str) -> Result<String> {
        let (original, room, ended_at) = (&self.original, self.room(), self.ended_at());
        let changed = BTreeMap::from([
            ("id", room.clone()),
            ("room_id", room.clone()),
            ("match_id", room.clone()),
            ("guest_id", self.guest()),
            ("started_at", ended_at.clone()),
            ("expires_at", format!("{ended_at} + interval '30 days'")),
            ("document", format!("replace(document::text, '{original}', {room}::text)::json")),
        ]);
        let columns = database.prepare(&format!("TABLE {table}")).await?;
        let values: Vec<_> = (columns.columns().iter().map(|column| column.name()))
            .map(|name| changed.get(name).map_or(name, String::as_str))
            .collect();
        // The outer join fixes the order: match by match, as a server would have written them.
        Ok(format!(
            "WITH original AS MATERIALIZED (SELECT * FROM {table} WHERE {key} = '{original}')
             INSERT INTO {table} SELECT {} FROM generate_series(0, {}) n LEFT JOIN original ON true;",
            values.join(", "),
            i64::from(self.matches) - 1,
        ))
    }

    // The rest are SQL expressions about copy number `n` and its `seat`.

    fn room(&self) -> String {
        self.id("n", "'room'")
    }

    fn guest(&self) -> String {
        self.id(&format!("(n % {})", self.pairs.max(1)), "seat")
    }

    /// Begins with the minute of that copy, as the schema's `ordered_id` would have.
    fn id(&self, copy: &str, kind: &str) -> String {
        let minute = format!("lpad(to_hex({} / 60 % 65536), 4, '0')", self.end_second(copy));
        format!("({minute} || left(md5('{} ' || {copy} || ' ' || {kind}), 28))::uuid", self.salt)
    }

    fn ended_at(&self) -> String {
        format!("to_timestamp({})", self.end_second("n"))
    }

    /// Kept copies are spread over four weeks, and expired ones over a day.
    fn end_second(&self, copy: &str) -> String {
        let (days_ago, days) = if self.is_expired { (32, 1) } else { (29, 28) };
        let (first, span) = (self.made_at - days_ago * DAY_SECONDS, days * DAY_SECONDS);
        format!("({first} + {copy}::bigint * {span} / {})", self.matches.max(1))
    }
}

fn token(guest: &str) -> String {
    format!("encode(sha256({guest}::text::bytea), 'hex')")
}
