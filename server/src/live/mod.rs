//! The rooms that this node hosts: their shards, their sockets, and committing what they write.

mod committer;
mod directory;
mod hello;
mod shard;
mod slot;
mod socket;
mod upkeep;

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::time::{Duration, Instant};

pub use hello::Door;
use parking_lot::Mutex;
use ringside_engine::{MatchResult, VoidReason};
use ringside_room::ABSENCE_PER_DROP_MAX;
use ringside_room::wire::Room;
pub use socket::Socket;
use tokio::sync::{mpsc, oneshot};
use tokio::task::JoinSet;
use uuid::Uuid;

use self::directory::Hosted;
use self::shard::{Command, Shard};
use crate::games::Games;
use crate::store::{Notary, Store, StoreError};
use crate::token::random_id;

/// Results may be committed this many at a time.
const SEAL_CONNECTIONS: usize = 2;

pub struct Live {
    node: Uuid,
    games: Games,
    /// Shared with the lobby's requests.
    store: Store,
    seals: Store,
    notary: Notary,
    shards: Vec<Shard>,
    /// By room.
    hosted: Mutex<HashMap<Uuid, Hosted>>,
    rooms_opened: AtomicUsize,
    is_stopping: AtomicBool,
    /// When this node last failed to take a connection.
    shut_out_at: Mutex<Option<Instant>>,
    upkeep: Mutex<JoinSet<()>>,
}

impl Live {
    /// Takes a lease, and starts a shard for each core.
    pub async fn start(store: Store, games: Games, notary: Notary) -> anyhow::Result<Arc<Self>> {
        let node = random_id();
        store.renew_lease(node).await?;
        let (shards, inboxes): (Vec<_>, Vec<_>) =
            (0..std::thread::available_parallelism()?.get()).map(|_| Shard::new()).unzip();
        let live = Arc::new(Self {
            node,
            games,
            seals: store.lane(SEAL_CONNECTIONS).with_deadline(committer::DEADLINE),
            store,
            notary,
            shards,
            hosted: Mutex::default(),
            rooms_opened: AtomicUsize::new(0),
            is_stopping: AtomicBool::new(false),
            shut_out_at: Mutex::default(),
            upkeep: Mutex::default(),
        });
        let (appends, queue) = mpsc::unbounded_channel();
        for (index, inbox) in inboxes.into_iter().enumerate() {
            shard::spawn(live.clone(), index, inbox, appends.clone())?;
        }
        tokio::spawn(live.clone().commit_appends(queue));
        live.upkeep.lock().spawn(live.clone().keep_lease());
        live.upkeep.lock().spawn(live.clone().keep_deadlines());
        Ok(live)
    }

    /// Whether every shard is ticking.
    pub fn is_healthy(&self) -> bool {
        self.shards.iter().all(Shard::is_running)
    }

    /// Notes that a connection could not be taken. It may have been a seat's, coming back.
    pub fn note_shut_out(&self) {
        *self.shut_out_at.lock() = Some(Instant::now());
    }

    /// A forfeit does not stand if this node may have kept the loser out.
    fn review(&self, result: MatchResult) -> MatchResult {
        let is_in_doubt = result.reason == MatchResult::FORFEIT
            && self.shut_out_at.lock().is_some_and(|at| at.elapsed() < ABSENCE_PER_DROP_MAX);
        if is_in_doubt { MatchResult::void(VoidReason::InternalError) } else { result }
    }

    /// Leaves a duel in play, and returns once it has ended; at once if it is not this node's.
    pub async fn leave(&self, room: Room) -> Result<(), StoreError> {
        let (id, Some(seat)) = (room.id, room.seat) else { return Ok(()) };
        self.host(room).await?;
        let (done, ended) = oneshot::channel();
        self.tell(id, Command::Leave { room: id, seat, done });
        // The sender is dropped with the room.
        let _ = ended.await;
        Ok(())
    }

    /// Closes every socket, writes each match's last checkpoint, and gives up the lease.
    pub async fn stop(&self) {
        self.is_stopping.store(true, Ordering::Relaxed);
        self.upkeep.lock().abort_all();
        for shard in &self.shards {
            shard.send(Command::Halt);
        }
        while !self.hosted.lock().is_empty() {
            tokio::time::sleep(Duration::from_millis(5)).await;
        }
        if let Err(error) = self.store.release_lease(self.node).await {
            tracing::warn!(%error, "the lease was not released, and will lapse");
        }
    }
}
