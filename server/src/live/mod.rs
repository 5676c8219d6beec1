//! The rooms that this node hosts: their shards, their sockets, and committing what they write.

mod committer;
mod directory;
mod exit;
mod forward;
mod framing;
mod hello;
mod peers;
mod prefetch;
mod readiness;
mod shard;
mod slot;
mod socket;
mod stopping;
mod timetable;
mod upkeep;
mod wire;

use std::collections::HashMap;
use std::num::NonZeroU32;
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::time::Instant;

pub use forward::FORWARD_ROOT;
use governor::{DefaultDirectRateLimiter, Quota, RateLimiter};
use parking_lot::Mutex;
pub use peers::{PROOF_HEADER, Settings};
use ringside_engine::{MatchResult, VoidReason};
use ringside_room::wire::{Hosting, Room};
use ringside_room::{ABSENCE_PER_DROP_MAX, Close, CloseCode};
pub use socket::{Far, Socket};
use tokio::sync::{RwLock, Semaphore, mpsc};
use tokio::task::JoinSet;
use tokio_util::sync::CancellationToken;
use uuid::Uuid;

use self::directory::Hosted;
use self::peers::Peers;
use self::shard::Shard;
use crate::games::{Games, Registration};
use crate::store::{Changes, Notary, Store};

/// Results may be committed this many at a time.
const SEAL_CONNECTIONS: usize = 2;
/// Hellos may ask Postgres this many at a time.
const LOOKUPS_MAX: usize = 4;

pub struct Live {
    pub peers: Peers,
    games: Games,
    /// Shared with the lobby's requests.
    store: Store,
    seals: Store,
    changes: Arc<Changes>,
    notary: Notary,
    shards: Vec<Shard>,
    /// By room.
    hosted: Mutex<HashMap<Uuid, Hosted>>,
    rooms_opened: AtomicUsize,
    /// Read from a room's claim until it is hosted, so that a drain can wait for those under way.
    claims: RwLock<()>,
    /// A hello holds the one that its room's id picks while it asks Postgres.
    locating: [tokio::sync::Mutex<()>; 256],
    lookups: Semaphore,
    slow_lane: tokio::sync::Mutex<()>,
    /// Each has a copy with every forwarded socket; with those that a drain waits for.
    relays: Arc<()>,
    awaited_relays: Arc<()>,
    stopping: CancellationToken,
    /// When this node last failed to take a connection.
    shut_out_at: Mutex<Option<Instant>>,
    /// For a warning that every socket would give.
    complaints: DefaultDirectRateLimiter,
    upkeep: Mutex<JoinSet<()>>,
}

/// One of the API's sockets.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Door {
    pub game: &'static str,
    /// Whether it carries peers' signals rather than play.
    pub is_signal: bool,
}

impl Live {
    /// Takes a lease, and starts a shard for each core.
    pub async fn start(
        store: Store,
        changes: Arc<Changes>,
        games: Games,
        notary: Notary,
        settings: Settings,
    ) -> anyhow::Result<Arc<Self>> {
        let peers = Peers::new(&store, games, settings);
        peers.renew().await?;
        let (shards, inboxes): (Vec<_>, Vec<_>) =
            (0..std::thread::available_parallelism()?.get()).map(|_| Shard::new()).unzip();
        let live = Arc::new(Self {
            peers,
            games,
            seals: store.lane(SEAL_CONNECTIONS).with_deadline(committer::DEADLINE),
            store,
            changes,
            notary,
            shards,
            hosted: Mutex::default(),
            rooms_opened: AtomicUsize::new(0),
            claims: RwLock::default(),
            locating: std::array::from_fn(|_| Default::default()),
            lookups: Semaphore::new(LOOKUPS_MAX),
            slow_lane: Default::default(),
            relays: Arc::default(),
            awaited_relays: Arc::default(),
            stopping: CancellationToken::new(),
            complaints: RateLimiter::direct(Quota::per_second(NonZeroU32::MIN)),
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
}

impl Door {
    fn of(game: &Registration, room: &Room) -> Self {
        let is_signal = room.arena.as_ref().is_some_and(|arena| arena.host == Hosting::Peer);
        Self { game: game.name, is_signal }
    }

    pub fn path(self) -> String {
        format!("/{}/{}", self.game, if self.is_signal { "signal" } else { "ws" })
    }
}

fn restarting() -> Close {
    CloseCode::Restarting.because("the server is restarting")
}
