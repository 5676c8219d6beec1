//! A node's recurring duties: its lease, the lobby's deadlines, and matches that others have left.

use std::sync::Arc;
use std::time::Duration;

use futures_util::{StreamExt, stream};
use ringside_engine::{MatchResult, VoidReason};
use tokio::time::sleep;

use super::shard::Command;
use super::{Live, SEAL_CONNECTIONS};
use crate::store::{Abandoned, Store, StoreError};

const RENEW_PERIOD: Duration = Duration::from_secs(1);
const SWEEP_PERIOD: Duration = Duration::from_millis(500);

impl Live {
    pub(super) async fn keep_lease(self: Arc<Self>) {
        let store = self.store.lane(1);
        let mut is_out = false;
        loop {
            sleep(RENEW_PERIOD).await;
            match (store.renew_lease(self.node).await, is_out) {
                (Err(error), false) => tracing::warn!(%error, "the lease cannot be renewed"),
                (Ok(()), true) => tracing::info!("Postgres is back"),
                _ => continue,
            }
            is_out = !is_out;
        }
    }

    pub(super) async fn keep_deadlines(self: Arc<Self>) {
        let store = self.store.lane(2);
        tokio::join!(
            repeat(|| async {
                store.sweep_lobby().await?;
                self.refresh_all(&store).await
            }),
            repeat(|| self.void_abandoned(&store)),
        );
    }

    async fn void_abandoned(&self, store: &Store) -> Result<(), StoreError> {
        let mut abandoned = store.abandoned_matches(self.node).await?;
        abandoned.retain(|&Abandoned { room, is_orphan, ref ending }| {
            // An arena may be hosted here while its dead node's last round is still to be ended.
            if is_orphan {
                true
            } else if ending.result == MatchResult::void(VoidReason::Closed) {
                !self.tell(room, Command::Close { room })
            } else {
                !self.hosted.lock().contains_key(&room)
            }
        });
        stream::iter(abandoned)
            .for_each_concurrent(SEAL_CONNECTIONS, |Abandoned { room, ending, .. }| async move {
                let reason = &ending.result.reason;
                match self.seals.seal(&ending, &self.notary).await {
                    Ok(_) => tracing::debug!(%room, %reason, "ended an abandoned match"),
                    Err(error) => error.report(),
                }
            })
            .await;
        Ok(())
    }
}

async fn repeat<F: Future<Output = Result<(), StoreError>>>(duty: impl Fn() -> F) {
    loop {
        if let Err(error) = duty().await {
            error.report();
        }
        sleep(SWEEP_PERIOD).await;
    }
}
