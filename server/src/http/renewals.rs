//! Arena members' renewals, which are most of the API's requests. While an arena is unchanged they
//! are written in groups, and answered with the view that an earlier one read.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use ringside_room::wire::{Room, Status};
use tokio::sync::{mpsc, oneshot};
use tokio::time::{sleep_until, timeout};
use uuid::Uuid;

use crate::store::{DEADLINE, Renewed, Store, StoreError};
use crate::token::TokenHash;

const GROUP_PERIOD: Duration = Duration::from_millis(100);
const GROUP_MAX: usize = 1000;
/// A room's `node` can change while its version does not. Asking for the wrong one costs only a hop.
const VIEW_LIFE: Duration = Duration::from_secs(60);

pub struct Renewals {
    /// By room, each with the time at which it was read.
    views: Mutex<HashMap<Uuid, (Room, Instant)>>,
    /// Bounded by the requests that are waiting.
    queue: mpsc::UnboundedSender<Asked>,
}

type Asked = ((TokenHash, Uuid), oneshot::Sender<Option<Renewed>>);

impl Renewals {
    pub fn start(store: &Store) -> Self {
        let (queue, asked) = mpsc::unbounded_channel();
        tokio::spawn(write_groups(store.lane(1), asked));
        Self { views: Mutex::default(), queue }
    }

    /// `None` if there may be more to it than a member renewing in an unchanged arena.
    pub async fn renew(
        &self,
        token_hash: TokenHash,
        room: Uuid,
    ) -> Result<Option<Room>, StoreError> {
        let view = self.views.lock().get(&room).filter(|(_, at)| at.elapsed() < VIEW_LIFE).cloned();
        let Some((view, _)) = view else { return Ok(None) };
        let (answer, answered) = oneshot::channel();
        let _ = self.queue.send(((token_hash, room), answer));
        let Ok(Ok(renewed)) = timeout(DEADLINE, answered).await else {
            return Err(StoreError::Unavailable("a renewal was not written".to_owned()));
        };
        Ok(renewed
            .filter(|now| now.version == view.version && now.rules_hash == view.rules_hash)
            .map(|now| Room { seat: Some(now.seat), ..view }))
    }

    pub fn remember(&self, room: &Room) {
        if room.arena.is_some() && room.status == Status::Playing {
            let mut views = self.views.lock();
            if views.len() == views.capacity() {
                views.retain(|_, (_, at)| at.elapsed() < VIEW_LIFE);
            }
            views.insert(room.id, (room.clone(), Instant::now()));
        }
    }
}

async fn write_groups(store: Store, mut queue: mpsc::UnboundedReceiver<Asked>) {
    let mut group = Vec::new();
    while queue.recv_many(&mut group, GROUP_MAX).await > 0 {
        let next_group = tokio::time::Instant::now() + GROUP_PERIOD;
        let waiting = group.drain(..).filter(|(_, answer)| !answer.is_closed());
        let (asked, answers): (Vec<_>, Vec<_>) = waiting.unzip();
        match store.renew_seats(&asked).await {
            Ok(renewed) => answers.into_iter().zip(renewed).for_each(|(to, it)| drop(to.send(it))),
            Err(error) => {
                error.report();
                drop(answers);
            }
        }
        if queue.len() < GROUP_MAX {
            sleep_until(next_group).await;
        }
    }
}
