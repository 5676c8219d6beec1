//! The matches that this node hosts: which shard has each, and how requests reach them.

mod committer;
mod hello;
mod shard;
mod slot;
mod socket;
mod upkeep;

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use ringside_engine::{MatchResult, VoidReason};
use ringside_room::Opening;
use ringside_room::wire::Room;
pub use socket::Socket;
use tokio::sync::{mpsc, oneshot};
use tokio::task::JoinSet;
use uuid::Uuid;

use self::shard::{Command, Shard};
use self::slot::Slot;
use crate::games::Games;
use crate::store::{Claim, Ending, Notary, Store, StoreError};
use crate::token::{TokenHash, random};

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
    upkeep: Mutex<JoinSet<()>>,
}

struct Hosted {
    game: &'static str,
    shard: usize,
    /// By seat. Kept here so that a seat can return while Postgres is away.
    token_hashes: Vec<TokenHash>,
}

impl Live {
    /// Takes a lease, and starts a shard for each core.
    pub async fn start(store: Store, games: Games, notary: Notary) -> anyhow::Result<Arc<Self>> {
        let node = uuid::Builder::from_random_bytes(random()).into_uuid();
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

    /// Leaves a room in play, and returns once it has ended; at once if it is not this node's.
    pub async fn leave(&self, room: Room) -> Result<(), StoreError> {
        let (id, seat) = (room.id, room.seat);
        if let (Some(shard), Some(seat)) = (self.host(room).await?, seat) {
            let (done, ended) = oneshot::channel();
            self.shards[shard].send(Command::Leave { room: id, seat, done });
            // The sender is dropped with the room.
            let _ = ended.await;
        }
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

    /// The shard that hosts a room in play, claiming the room if nobody has. `None` if it is
    /// another node's or has ended.
    async fn host(&self, room: Room) -> Result<Option<usize>, StoreError> {
        let id = room.id;
        if let Some(hosted) = self.hosted.lock().get(&id) {
            return Ok(Some(hosted.shard));
        }
        if self.is_stopping.load(Ordering::Relaxed) {
            return Ok(None);
        }
        let claim = self.store.claim(id, self.node).await?;
        let Some(Claim { fence, checkpoint, setup_left, token_hashes }) = claim else {
            // The other seat's hello may have claimed it, and play begun, meanwhile.
            return Ok(self.hosted.lock().get(&id).map(|hosted| hosted.shard));
        };
        let Some(game) = self.games.with_hash(&room.rules_hash) else {
            let result = MatchResult::void(VoidReason::RulesChanged);
            let ending = Ending { fence, rules_hash: room.rules_hash, last: None, result };
            return self.seals.seal(&ending, &self.notary).await.map(|_| None);
        };
        let opened = (game.open)(Instant::now(), Opening { room, checkpoint, setup_left })
            .map_err(|error| StoreError::Data(error.to_string()))?;

        // Sending under the lock puts the room in its shard's inbox ahead of anything for it.
        let mut hosted = self.hosted.lock();
        let hosted = hosted.entry(id).or_insert_with(|| {
            let shard = self.rooms_opened.fetch_add(1, Ordering::Relaxed) % self.shards.len();
            self.shards[shard].send(Command::Open(Slot::new(opened, fence, game)));
            Hosted { game: game.name, shard, token_hashes }
        });
        Ok(Some(hosted.shard))
    }
}
