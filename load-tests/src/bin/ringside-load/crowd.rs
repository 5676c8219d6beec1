//! Keeps a number of fights going: new guests meet, fight, and make way for the next two.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use fastrand::Rng;
use ringside_load::{Api, Bout, Guest};
use tokio::sync::{Mutex, Semaphore};
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep, sleep_until, timeout};

use crate::Options;
use crate::player::{Player, Style};
use crate::seat::{self, FRAME_PERIOD, Meters, Witness};

/// Three rounds and both absence budgets fit well within it.
const FIGHT_TIME_MAX: Duration = Duration::from_secs(240);
const RETRY_DELAY: Duration = Duration::from_secs(1);
/// All at once would be a load of its own, and not the one asked for.
const RESIGNATIONS_AT_ONCE: usize = 4;

pub struct Crowd {
    api: Api,
    meters: Arc<Meters>,
    brawls_percent: u8,
    /// Held while two guests queue, so that they meet each other.
    queue: Mutex<()>,
    resigns: bool,
    resignations: Semaphore,
}

/// A fight as its players saw it.
pub struct Fought {
    pub room: String,
    /// One who may download the replay.
    pub guest: Guest,
    /// By seat.
    pub witnesses: [Witness; 2],
}

impl Crowd {
    /// Starts a task per place, evenly from now to the window's start. Each gives its fights.
    pub fn gather(
        api: &Api,
        meters: &Arc<Meters>,
        options: &Options,
    ) -> JoinSet<Vec<Result<Fought>>> {
        let crowd = Arc::new(Self {
            api: api.clone(),
            meters: meters.clone(),
            brawls_percent: options.brawls,
            queue: Mutex::new(()),
            resigns: options.resign,
            resignations: Semaphore::new(RESIGNATIONS_AT_ONCE),
        });
        let (now, mut dice) = (Instant::now(), Rng::with_seed(options.seed));
        let places = (0..options.fights).map(|place| {
            let start = now + (meters.window.start - now) * place / options.fights;
            crowd.clone().keep_place(start, dice.fork())
        });
        places.collect()
    }

    async fn keep_place(self: Arc<Self>, start: Instant, mut dice: Rng) -> Vec<Result<Fought>> {
        sleep_until(start).await;
        let mut fights = Vec::new();
        while Instant::now() < self.meters.window.end {
            let fought = timeout(FIGHT_TIME_MAX, self.fight(dice.fork())).await;
            let fought = fought.context("a fight did not end").flatten();
            if fought.is_err() {
                sleep(RETRY_DELAY).await;
            }
            fights.push(fought);
        }
        fights
    }

    async fn fight(&self, mut dice: Rng) -> Result<Fought> {
        let api = &self.api;
        let guests = [Guest::create(api, "Left").await?, Guest::create(api, "Right").await?];
        let room = match dice.bool() {
            true => self.meet_in_queue(&guests).await.context("queueing")?,
            false => Bout::arrange(&guests).await.context("inviting")?,
        };
        let is_brawl = dice.u8(..100) < self.brawls_percent;
        let players =
            Player::pair(if is_brawl { &Style::BRAWLER } else { &Style::BOXER }, &mut dice);

        // A task each, so that one seat's wake-up does not poll the other's socket.
        let mut seats = JoinSet::new();
        for (seat, (guest, player)) in guests.iter().zip(players).enumerate() {
            let socket = guest.connect(&room).await.context("connecting")?;
            let (phase, meters) = (FRAME_PERIOD.mul_f64(dice.f64()), self.meters.clone());
            seats.spawn(async move { (seat, seat::play(socket, player, phase, &meters).await) });
        }
        let [guest, _] = guests;
        let mut seats = tokio::select! {
            seats = seats.join_all() => seats,
            Err(error) = self.resign_after_window(&guest, &room), if self.resigns => return Err(error),
        };
        seats.sort_by_key(|(seat, _)| *seat);
        let [left, right] = [seats.remove(0), seats.remove(0)]
            .map(|(seat, witness)| witness.with_context(|| format!("room {room}, seat {seat}")));
        Ok(Fought { witnesses: [left?, right?], room, guest })
    }

    async fn resign_after_window(&self, guest: &Guest, room: &str) -> Result<()> {
        sleep_until(self.meters.window.end).await;
        let _turn = self.resignations.acquire().await?;
        guest.leave(room).await.context("resigning").map(drop)
    }

    async fn meet_in_queue(&self, [first, second]: &[Guest; 2]) -> Result<String> {
        let turn = self.queue.lock().await;
        let (opened, paired) = (first.queue().await?, second.queue().await?);
        drop(turn);
        ensure!(opened["id"] == paired["id"], "the queue left two guests apart");
        let room = paired["id"].as_str().context("the room has no id")?;
        first.ready(room).await?;
        second.ready(room).await?;
        Ok(room.to_owned())
    }
}
