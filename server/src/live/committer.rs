//! Commits what the rooms write: appends in groups, results one by one, each until it is stored.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;

use ringside_engine::{MatchResult, VoidReason};
use ringside_room::{Append, Beginning};
use tokio::sync::mpsc::UnboundedReceiver;
use tokio::time::{Instant, sleep, sleep_until};
use uuid::Uuid;

use super::Live;
use super::shard::Command;
use crate::store::{Ending, Fence, Store, StoreError};

/// Short enough that a dead connection is replaced within five seconds of Postgres's return.
pub const DEADLINE: Duration = Duration::from_secs(4);
const GROUP_PERIOD: Duration = Duration::from_millis(50);
const GROUP_ROWS_MAX: usize = 1000;
const RETRY_DELAY: Duration = Duration::from_millis(250);

/// The room that is waiting to hear of a write.
pub struct Writer {
    pub shard: usize,
    pub room: Uuid,
}

pub struct Due {
    pub writer: Writer,
    pub fence: Fence,
    pub append: Append,
}

impl Live {
    /// The queue is bounded by the rooms, which have one write in flight each.
    pub(super) async fn commit_appends(self: Arc<Self>, mut queue: UnboundedReceiver<Due>) {
        let store = self.store.lane(1).with_deadline(DEADLINE);
        let mut group = Vec::new();
        while queue.recv_many(&mut group, GROUP_ROWS_MAX).await > 0 {
            let next_group = Instant::now() + GROUP_PERIOD;
            let (writers, batch): (Vec<_>, Vec<_>) =
                group.drain(..).map(|due| (due.writer, (due.fence, due.append))).unzip();
            let committed = append_all(&store, &batch).await;

            let mut outcomes = vec![Vec::new(); self.shards.len()];
            for (Writer { shard, room }, (fence, _)) in writers.into_iter().zip(&batch) {
                outcomes[shard].push((room, committed.contains(&fence.match_id)));
            }
            for (shard, outcomes) in self.shards.iter().zip(outcomes) {
                if !outcomes.is_empty() {
                    shard.send(Command::Appended(outcomes));
                }
            }
            if queue.len() < GROUP_ROWS_MAX {
                sleep_until(next_group).await;
            }
        }
    }

    pub(super) async fn commit_beginning(
        self: Arc<Self>,
        Writer { shard, room }: Writer,
        fence: Fence,
        rules_hash: &'static str,
        beginning: Beginning,
    ) {
        let committed = loop {
            match self.seals.begin_round((room, self.node), fence, rules_hash, &beginning).await {
                Ok(committed) => break committed,
                Err(error @ StoreError::Unavailable(_)) => back_off(&error).await,
                Err(error) => {
                    tracing::error!(%room, %error, "a round was refused");
                    break false;
                }
            }
        };
        self.shards[shard].send(Command::Appended(vec![(room, committed)]));
    }

    pub(super) async fn commit_result(self: Arc<Self>, writer: Writer, mut ending: Ending) {
        let Writer { shard, room } = writer;
        let sealed = loop {
            match self.seals.seal(&ending, &self.notary).await {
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
        self.shards[shard].send(Command::Sealed { room, sealed });
    }
}

/// Returns the matches whose append is committed. A bad row is found by halving the batch, so that
/// it fails only its own match.
async fn append_all(store: &Store, batch: &[(Fence, Append)]) -> HashSet<Uuid> {
    let mut committed = HashSet::new();
    let mut parts = vec![batch];
    while let Some(part) = parts.pop() {
        match (store.append(part).await, part) {
            (Ok(matches), _) => committed.extend(matches),
            (Err(error @ StoreError::Unavailable(_)), _) => {
                parts.push(part);
                back_off(&error).await;
            }
            (Err(error), [(fence, _)]) => {
                tracing::error!(r#match = %fence.match_id, %error, "an append was refused");
            }
            (Err(_), _) => parts.extend(part.chunks(part.len().div_ceil(2))),
        }
    }
    committed
}

async fn back_off(error: &StoreError) {
    error.report();
    sleep(RETRY_DELAY).await;
}
