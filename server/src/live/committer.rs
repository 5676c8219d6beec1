//! Commits what the rooms write: appends in groups, results one by one, each until it is stored.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;

use ringside_engine::{MatchResult, Outcome, VoidReason};
use ringside_room::{Append, Beginning, Sealed, Write};
use tokio::runtime::Handle;
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender};
use tokio::time::{Instant, sleep, sleep_until, timeout};
use uuid::Uuid;

use super::Live;
use super::shard::Command;
use super::slot::Slot;
use crate::metrics::METRICS;
use crate::store::{Ending, Fence, Store, StoreError};
use crate::token::random_id;

/// Short enough that a dead connection is replaced within five seconds of Postgres's return.
pub const DEADLINE: Duration = Duration::from_secs(4);
/// A commit costs Postgres as much as hundreds of its appends, and a result may wait this long for one.
const GROUP_PERIOD: Duration = Duration::from_millis(200);
const GROUP_ROWS_MAX: usize = 2000;
const IDLE_AFTER: Duration = Duration::from_secs(1);
const RETRY_DELAY: Duration = Duration::from_millis(250);

/// The room that is waiting to hear of a write.
struct Writer {
    shard: usize,
    room: Uuid,
}

pub struct Due {
    writer: Writer,
    fence: Fence,
    append: Append,
}

/// Where a shard sends what must wait for Postgres.
pub struct Outlets {
    pub live: Arc<Live>,
    pub index: usize,
    pub appends: UnboundedSender<Due>,
    pub runtime: Handle,
}

impl Outlets {
    pub fn store(&self, slot: &mut Slot, write: Write) {
        if let Write::Begin(_) = write {
            slot.fence = Some(Fence { match_id: random_id(), epoch: 1 });
        }
        let writer = Writer { shard: self.index, room: slot.id };
        let fence = slot.fence.expect("a match begins before it is written to");
        let (live, rules_hash) = (&self.live, &slot.game.rules_hash);
        METRICS.commit_backlog.inc();
        match write {
            Write::Begin(beginning) => {
                self.runtime
                    .spawn(live.clone().commit_beginning(writer, fence, rules_hash, beginning));
            }
            // The committer is gone only when the program is ending.
            Write::Append(append) => drop(self.appends.send(Due { writer, fence, append })),
            Write::Seal { last, result } => {
                let result = live.review(result);
                let ending = Ending::new(fence, rules_hash.clone(), last, result);
                self.runtime.spawn(live.clone().commit_result(writer, slot.game.name, ending));
            }
        }
    }
}

impl Live {
    /// The queue is bounded by the rooms, which have one write in flight each.
    pub(super) async fn commit_appends(self: Arc<Self>, mut queue: UnboundedReceiver<Due>) {
        let store = self.store.lane(1).with_deadline(DEADLINE);
        let mut group = Vec::new();
        let node = self.peers.own().id;
        loop {
            match timeout(IDLE_AFTER, queue.recv_many(&mut group, GROUP_ROWS_MAX)).await {
                Ok(0) => return,
                Err(_) if !store.has_spent_journal() => continue,
                _ => {}
            }
            let started = Instant::now();
            let (writers, batch): (Vec<_>, Vec<_>) =
                group.drain(..).map(|due| (due.writer, (due.fence, due.append))).unzip();
            let failed = append_all(&store, node, &batch).await;
            METRICS.note_commit("append", started.elapsed());
            METRICS.commit_backlog.dec_by(batch.len() as i64);

            let mut outcomes = vec![Vec::new(); self.shards.len()];
            for (Writer { shard, room }, (fence, _)) in writers.into_iter().zip(&batch) {
                outcomes[shard].push((room, !failed.contains(&fence.match_id)));
            }
            for (shard, outcomes) in self.shards.iter().zip(outcomes) {
                if !outcomes.is_empty() {
                    shard.send(Command::Appended(outcomes));
                }
            }
            if queue.len() < GROUP_ROWS_MAX {
                sleep_until(started + GROUP_PERIOD).await;
            }
        }
    }

    async fn commit_beginning(
        self: Arc<Self>,
        Writer { shard, room }: Writer,
        fence: Fence,
        rules_hash: &'static str,
        beginning: Beginning,
    ) {
        let committed = loop {
            match self
                .seals
                .begin_round((room, self.peers.own().id), fence, rules_hash, &beginning)
                .await
            {
                Ok(committed) => break committed,
                Err(error @ StoreError::Unavailable(_)) => back_off(&error).await,
                Err(error) => {
                    tracing::error!(%room, %error, "a round was refused");
                    break false;
                }
            }
        };
        METRICS.commit_backlog.dec();
        self.shards[shard].send(Command::Appended(vec![(room, committed)]));
    }

    async fn commit_result(self: Arc<Self>, writer: Writer, game: &str, mut ending: Ending) {
        let (Writer { shard, room }, started) = (writer, Instant::now());
        let sealed = loop {
            if started.elapsed() >= DEADLINE
                && let Err(error @ StoreError::Unavailable(_)) =
                    self.seals.set_aside(ending.fence).await
            {
                back_off(&error).await;
                continue;
            }
            match self.seal(game, &mut ending).await {
                Ok(sealed) => break sealed,
                Err(error @ StoreError::Unavailable(_)) => back_off(&error).await,
                Err(error) => {
                    tracing::error!(%room, %error, "a result was refused");
                    // What was committed before may still make a record.
                    if ending.last.take().is_some() {
                        ending.result = MatchResult::void(VoidReason::InternalError);
                    } else {
                        sleep(DEADLINE).await;
                    }
                }
            }
        };
        METRICS.note_commit("result", started.elapsed());
        METRICS.commit_backlog.dec();
        self.shards[shard].send(Command::Sealed { room, sealed });
    }

    /// One attempt. `None` if the match was no longer this node's to end.
    pub(super) async fn seal(
        &self,
        game: &str,
        ending: &mut Ending,
    ) -> Result<Option<Sealed>, StoreError> {
        let sealed = self.seals.seal(ending, &self.notary).await?;
        if let Some(Sealed { result, .. }) = &sealed {
            METRICS.note_result(self.games.named(game).map_or("other", |game| game.name), result);
            if result.outcome == Outcome::Void {
                tracing::info!(r#match = %ending.fence.match_id, reason = %result.reason, "void");
            }
        }
        Ok(sealed)
    }
}

/// Returns the matches whose append will never be committed. A bad row is found by halving the batch,
/// so that it fails only its own match.
async fn append_all(store: &Store, node: Uuid, batch: &[(Fence, Append)]) -> HashSet<Uuid> {
    let mut failed = HashSet::new();
    let mut parts = vec![batch];
    while let Some(part) = parts.pop() {
        match (store.append(node, part).await, part) {
            (Ok(fenced), _) => failed.extend(fenced),
            (Err(error @ StoreError::Unavailable(_)), _) => {
                parts.push(part);
                back_off(&error).await;
            }
            (Err(error), []) => error.report(),
            (Err(error), [(fence, _)]) => {
                tracing::error!(r#match = %fence.match_id, %error, "an append was refused");
                failed.insert(fence.match_id);
            }
            (Err(_), _) => parts.extend(part.chunks(part.len().div_ceil(2))),
        }
    }
    failed
}

async fn back_off(error: &StoreError) {
    error.report();
    sleep(RETRY_DELAY).await;
}
