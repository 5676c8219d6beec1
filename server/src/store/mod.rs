//! All of Ringside's SQL. This file holds the connections and their deadlines.

mod archive;
mod arenas;
mod changes;
mod connect;
mod error;
mod guests;
mod journal;
mod lobby;
mod log;
mod migrate;
mod nodes;
mod operator;
mod private_postgres;
mod receipts;
mod retention;
mod rooms;
mod seal;
mod sealed_log;
mod standby;
mod vitals;

use std::sync::Arc;
use std::time::Duration;

pub use arenas::{ListedRoom, Membership, Renewed};
pub use changes::Changes;
use connect::Connector;
pub use connect::Target;
use deadpool_postgres::{Client, Hook, HookError, Manager, ManagerConfig, Pool, QueueMode};
pub use error::{Refusal, StoreError};
pub use guests::{Guest, Visit};
pub use lobby::Terms;
pub use log::{Claim, Fence};
pub use nodes::{Cause, Node, Overdue};
use parking_lot::Mutex;
pub use private_postgres::{PrivatePostgres, SocketFolder};
pub use receipts::MatchKey;
pub use retention::Removed;
pub use seal::{Ending, Notary};
use tokio::time::timeout;
use tokio_postgres::types::ToSql;
use tokio_postgres::{Config, Row};

use crate::games::Games;

type Result<T> = std::result::Result<T, StoreError>;
type Params<'a> = &'a [&'a (dyn ToSql + Sync)];

/// Lets a request be refused within three seconds when Postgres does not answer.
pub const DEADLINE: Duration = Duration::from_millis(2800);
/// A plan made while a table was tiny may walk a whole index, and Postgres keeps it until its next
/// ANALYZE, which in a rush on a young database is too late.
const PLAN_LIFE: Duration = Duration::from_secs(15);
/// Every hot query is by key. The planner must not cache a scan that it chose while a table was
/// nearly empty, nor compile a query for the cost that this setting puts on a tiny table's scan.
/// Nor may it gather and sort every row for a batch that wants the first few of an index.
/// Nor do the keys' values matter, and planning for them costs more than most queries.
/// A client that has gone quiet must not hold its locks, nor one that has gone wait for others'.
const SESSION: &str = "SET enable_seqscan = off; SET enable_bitmapscan = off; SET jit = off; \
    SET plan_cache_mode = force_generic_plan; \
    SET default_transaction_isolation = 'read committed'; \
    SET idle_in_transaction_session_timeout = '5s'; SET client_connection_check_interval = '1s'";
/// The default method costs more than all the rest of storing a log. Not every build has this one.
const COMPRESSION: &str = "SELECT set_config(name, 'lz4', false) FROM pg_settings \
    WHERE name = 'default_toast_compression' AND 'lz4' = ANY (enumvals)";
/// Once a backend has freed a block this large, its glibc keeps twice as much. Until then it hands
/// the memory of each commit and seal back to the system, and faults it in again for the next.
const KEEP_MEMORY: &str = "SELECT octet_length(repeat(repeat(' ', 1024), 1024))";

#[derive(Clone)]
pub struct Store {
    target: Arc<Target>,
    standby: Arc<standby::Standby>,
    pool: Pool,
    deadline: Duration,
    games: Games,
    modules: Arc<archive::Modules>,
    journal: Arc<Mutex<journal::Journal>>,
}

impl Store {
    /// Fails, naming the cause and the fix, unless the database answers and is fit for use.
    pub async fn connect(target: Target, games: Games) -> anyhow::Result<Self> {
        target.check().await?;
        let target = Arc::new(target);
        Ok(Self {
            pool: pool(&target, 1),
            target,
            standby: Arc::default(),
            deadline: DEADLINE,
            games,
            modules: Arc::default(),
            journal: Arc::default(),
        })
    }

    /// The same database over connections of its own, so that one kind of work cannot starve another.
    pub fn lane(&self, connections: usize) -> Self {
        Self { pool: pool(&self.target, connections), ..self.clone() }
    }

    /// For work that nobody is waiting on, and that may take long.
    pub fn with_deadline(self, deadline: Duration) -> Self {
        Self { deadline, ..self }
    }

    pub async fn ping(&self) -> Result<()> {
        self.query("SELECT 1", &[]).await.map(drop)
    }

    async fn query(&self, sql: &str, params: Params<'_>) -> Result<Vec<Row>> {
        let lease = self.lease().await?;
        let read = async {
            let rows = query(&lease.client, sql, params).await?;
            self.standby.confirm(&lease.client, &rows).await.map(|()| rows)
        };
        let outcome = timeout(lease.time_left, read).await;
        lease.end(outcome.ok())
    }

    async fn query_opt(&self, sql: &str, params: Params<'_>) -> Result<Option<Row>> {
        Ok(self.query(sql, params).await?.pop())
    }

    async fn query_one(&self, sql: &str, params: Params<'_>) -> Result<Row> {
        Ok(self.query_opt(sql, params).await?.expect("the query returns a row"))
    }

    /// Closes the idle connections, which may be just as dead as the one that did not answer.
    fn time_out(&self) -> StoreError {
        self.pool.retain(|_, _| false);
        self.target.suspect();
        StoreError::Unavailable("it did not answer in time".to_owned())
    }

    async fn lease(&self) -> Result<Lease<'_>> {
        // The rest is kept for the query, so that a crowd is refused without costing connections.
        let wait = self.deadline * 3 / 4;
        let started = std::time::Instant::now();
        let client = timeout(wait, self.pool.get()).await.map_err(|_| self.time_out())??;
        Ok(Lease {
            store: self,
            client,
            time_left: self.deadline.saturating_sub(started.elapsed()),
        })
    }
}

/// A connection, and the time that its user has left.
struct Lease<'a> {
    store: &'a Store,
    client: Client,
    time_left: Duration,
}

impl Lease<'_> {
    /// Takes `None` for work that ran out of time. Its connection is closed, since the next user
    /// would wait behind it.
    fn end<T>(self, outcome: Option<Result<T>>) -> Result<T> {
        outcome.unwrap_or_else(|| {
            drop(Client::take(self.client));
            Err(self.store.time_out())
        })
    }
}

async fn query(client: &Client, sql: &str, params: Params<'_>) -> Result<Vec<Row>> {
    Ok(client.query(&client.prepare_cached(sql).await?, params).await?)
}

fn pool(target: &Arc<Target>, connections: usize) -> Pool {
    let connector = Connector(target.clone());
    Pool::builder(Manager::from_connect(Config::new(), connector, ManagerConfig::default()))
        .max_size(connections)
        .post_create(Hook::async_fn(|client, _| {
            Box::pin(async {
                let settings =
                    format!("{SESSION}; {COMPRESSION}; {KEEP_MEMORY}; {}", standby::SESSION);
                client.batch_execute(&settings).await.map_err(HookError::Backend)
            })
        }))
        // Taking the connection last used keeps the fewest plans warm.
        .queue_mode(QueueMode::Lifo)
        .pre_recycle(Hook::async_fn(|client, metrics| {
            let period = |age: Duration| age.as_secs() / PLAN_LIFE.as_secs();
            let is_stale =
                period(metrics.age()) != period(metrics.age().saturating_sub(metrics.last_used()));
            Box::pin(async move {
                if is_stale {
                    client.batch_execute("DISCARD PLANS").await.map_err(HookError::Backend)?;
                }
                Ok(())
            })
        }))
        .build()
        .expect("a pool with no timeouts of its own needs no runtime")
}

/// Converts between Postgres's signed integers and ours.
fn cast<From, To: TryFrom<From>>(number: From) -> To {
    To::try_from(number).ok().expect("the number fits its column")
}
