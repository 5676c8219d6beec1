//! Brings a database up to this program's schema.

use std::time::Duration;

use anyhow::{Context, anyhow, ensure};
use tokio_postgres::error::SqlState;

use super::{Store, StoreError, cast};

/// A migration's version is its place here, from 1. One that has been released never changes.
const MIGRATIONS: [&str; 10] = [
    include_str!("../../../schema/001_guests.sql"),
    include_str!("../../../schema/002_rooms.sql"),
    include_str!("../../../schema/003_matches.sql"),
    include_str!("../../../schema/004_lobby.sql"),
    include_str!("../../../schema/005_arenas.sql"),
    include_str!("../../../schema/006_nodes.sql"),
    include_str!("../../../schema/007_ordered_ids.sql"),
    include_str!("../../../schema/008_journal.sql"),
    include_str!("../../../schema/009_leaner_lobby.sql"),
    include_str!("../../../schema/010_packed_logs.sql"),
];

/// The lock makes programs that start together take turns. Running servers' writes queue behind a
/// migration that waits for a table, so it soon gives way, as it must during a backup.
const PREPARE: &str = "
    SET LOCAL enable_seqscan = on;
    SELECT pg_advisory_xact_lock(hashtext('ringside'), hashtext('migrate'));
    SET LOCAL lock_timeout = '300ms';
    CREATE TABLE IF NOT EXISTS schema_migrations (
        version integer PRIMARY KEY,
        applied_at timestamptz NOT NULL DEFAULT now()
    )";
const RETRY_DELAY: Duration = Duration::from_secs(2);
const VERSION: &str = "SELECT coalesce(max(version), 0) FROM schema_migrations";

#[derive(Debug, thiserror::Error)]
#[error("a table is in use, perhaps by a backup; trying again")]
struct InUse;

impl Store {
    /// Applies what is missing, all or nothing, and returns how many migrations that was.
    pub async fn migrate(&self) -> anyhow::Result<usize> {
        // A role that may not create tables can still serve from a schema that is up to date.
        if self.has_current_schema().await? {
            return Ok(0);
        }
        loop {
            match self.try_to_migrate().await {
                Err(error) if error.is::<InUse>() => tracing::warn!("{error:#}"),
                outcome => return outcome,
            }
            tokio::time::sleep(RETRY_DELAY).await;
        }
    }

    async fn try_to_migrate(&self) -> anyhow::Result<usize> {
        let mut client = self.lease().await?.client;
        let transaction = client.transaction().await.map_err(StoreError::from)?;
        transaction
            .batch_execute(PREPARE)
            .await
            .map_err(advise)
            .context("cannot prepare the schema")?;
        let version = known_version(transaction.query_one(VERSION, &[]).await?.get(0))?;
        for (number, sql) in (1_i32..).zip(MIGRATIONS).skip(version) {
            transaction
                .batch_execute(sql)
                .await
                .map_err(advise)
                .with_context(|| format!("migration {number}"))?;
            transaction.execute("INSERT INTO schema_migrations VALUES ($1)", &[&number]).await?;
        }
        transaction.commit().await?;
        Ok(MIGRATIONS.len() - version)
    }

    /// For commands that must not change the schema under running servers.
    pub async fn require_current_schema(&self) -> anyhow::Result<()> {
        ensure!(
            self.has_current_schema().await?,
            "the database's schema is missing or old; run `ringside migrate`"
        );
        Ok(())
    }

    async fn has_current_schema(&self) -> anyhow::Result<bool> {
        let exists = "SELECT to_regclass('schema_migrations') IS NOT NULL";
        Ok(self.query_one(exists, &[]).await?.get(0)
            && known_version(self.query_one(VERSION, &[]).await?.get(0))? == MIGRATIONS.len())
    }
}

fn advise(error: tokio_postgres::Error) -> anyhow::Error {
    let Some(cause) = error.as_db_error() else { return error.into() };
    let fix = match *cause.code() {
        SqlState::LOCK_NOT_AVAILABLE => return InUse.into(),
        SqlState::INSUFFICIENT_PRIVILEGE | SqlState::INVALID_SCHEMA_NAME => {
            "connect as the database's owner, or have it run `GRANT ALL ON SCHEMA public TO USER`"
        }
        SqlState::DUPLICATE_TABLE => "give Ringside a database or a schema of its own",
        _ => return error.into(),
    };
    anyhow!("{}; {fix}", cause.message())
}

fn known_version(version: i32) -> anyhow::Result<usize> {
    let (version, newest): (usize, _) = (cast(version), MIGRATIONS.len());
    ensure!(
        version <= newest,
        "the database's schema ({version}) is newer than this program's ({newest}); upgrade ringside"
    );
    Ok(version)
}
