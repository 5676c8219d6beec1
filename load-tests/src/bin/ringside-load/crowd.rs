//! Keeps a number of fights or arenas going: when one ends, another takes its place.

use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use anyhow::{Context, Result};
use fastrand::Rng;
use futures_util::future::try_join_all;
use ringside_engine::{Outcome, Tick};
use ringside_load::Api;
use ringside_load::person::{Person, Style};
use serde_json::json;
use tokio::sync::watch;
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep, timeout};

use crate::arena::{self, Round};
use crate::colyseus::{self, ColyseusSeat};
use crate::contender::Contender;
use crate::duel::{Fought, Lobby};
use crate::floor::FloorSeat;
use crate::lengths::{FIGHT_TICKS_MAX, Lengths};
use crate::line::{Line, dial};
use crate::plan::{Plan, Traffic};
use crate::pump::{Pumps, Role};
use crate::seat::Seat;

/// Three rounds and both absence budgets fit well within it.
pub const FIGHT_TIME_MAX: Duration = Duration::from_secs(240);
const RETRY_DELAY: Duration = Duration::from_secs(1);
/// The fractional parts of its multiples are spread more evenly than random numbers.
const GOLDEN_RATIO: f64 = 1.618_033_988_749_895;

pub struct Crowd {
    pub api: Api,
    pub plan: Plan,
    pub pumps: Pumps,
    pub lengths: Lengths,
    pub lobby: Lobby,
    is_time_up: watch::Sender<bool>,
    endings: Mutex<Vec<(Instant, Ending)>>,
}

pub enum Ending {
    Fight(Fought),
    Round(Round),
    /// A peer's fight, which leaves nothing to check.
    Unrecorded,
    Fault(String),
}

impl Crowd {
    pub fn new(api: &Api, plan: &Plan) -> Result<Arc<Self>> {
        Ok(Arc::new(Self {
            api: api.clone(),
            plan: plan.clone(),
            pumps: Pumps::start(plan.traffic().period, plan.uneven)?,
            lengths: Lengths::survey(plan.brawls),
            lobby: Lobby::default(),
            is_time_up: watch::Sender::new(false),
            endings: Mutex::default(),
        }))
    }

    /// Adds a task to `places` for each of `count` more. Counting replacements, fights start at an
    /// even rate, so a ramp as long as the longest fight ends in the steady state. With `cut`, each
    /// first fight is cut short, so that fights end at the steady rate whatever the ramp.
    pub fn grow(self: &Arc<Self>, places: &mut JoinSet<()>, count: u32, ramp: Duration, cut: bool) {
        let mut dice = Rng::with_seed(self.plan.seed);
        let dice = std::iter::repeat_with(|| dice.fork()).skip(places.len());
        for (place, dice) in (0..count).map(f64::from).zip(dice) {
            let (turn, scatter) = (place / f64::from(count), (place * GOLDEN_RATIO).fract());
            let (wait, first_ticks) = match cut || self.plan.arenas.is_some() {
                true => (ramp.mul_f64(turn), Some(self.lengths.remaining(scatter))),
                false => (ramp * self.lengths.remaining(turn) / FIGHT_TICKS_MAX, None),
            };
            places.spawn(self.clone().keep_place(wait, first_ticks, dice));
        }
    }

    /// No place is filled again, and arenas end.
    pub fn call_time(&self) {
        self.is_time_up.send_replace(true);
    }

    pub async fn time_up(&self) {
        let _ = self.is_time_up.subscribe().wait_for(|&is_up| is_up).await;
    }

    /// Oldest first.
    pub fn endings(&self) -> MutexGuard<'_, Vec<(Instant, Ending)>> {
        self.endings.lock().expect("pushing does not panic")
    }

    async fn keep_place(self: Arc<Self>, wait: Duration, mut ticks: Option<Tick>, mut dice: Rng) {
        sleep(wait).await;
        while !*self.is_time_up.borrow() {
            let endings = match self.play(ticks.take(), dice.fork()).await {
                Ok(endings) => endings,
                Err(error) => vec![Ending::Fault(format!("{error:#}"))],
            };
            let has_failed = matches!(endings[..], [Ending::Fault(_)]);
            self.endings().extend(endings.into_iter().map(|ending| (Instant::now(), ending)));
            if has_failed {
                sleep(RETRY_DELAY).await;
            }
        }
    }

    async fn play(&self, ticks: Option<Tick>, dice: Rng) -> Result<Vec<Ending>> {
        match (self.plan.arenas, self.plan.against) {
            (None, _) => {
                let fight = timeout(FIGHT_TIME_MAX, self.fight(ticks, dice)).await;
                Ok(vec![fight.context("a fight did not end")??])
            }
            (Some(_), Contender::Ringside) => {
                Ok(arena::play(self, dice).await?.into_iter().map(Ending::Round).collect())
            }
            (Some(_), _) => Ok(vec![self.tread_floor(Tick::MAX, dice).await?]),
        }
    }

    /// Ringside's fights end by the rules unless `ticks` cuts them short. A peer is told how long
    /// such a fight would last.
    async fn fight(&self, ticks: Option<Tick>, mut dice: Rng) -> Result<Ending> {
        let is_brawl = dice.u8(..100) < self.plan.brawls;
        let players =
            Person::pair(if is_brawl { &Style::BRAWLER } else { &Style::BOXER }, &mut dice);
        let length = ticks.unwrap_or(self.lengths.whole(&mut dice));
        match (self.plan.against, self.plan.against.colyseus_room()) {
            (Contender::Ringside, _) => {
                let limit = ticks.map(|ticks| Traffic::FIGHT.time_of(ticks));
                self.lobby.fight(self, players, limit, dice).await.map(Ending::Fight)
            }
            (Contender::Floor, _) => self.tread_floor(length, dice).await,
            (_, Some(kind)) => {
                let lines = colyseus::meet(&self.api, kind, length).await?;
                self.attend(lines.into_iter().zip(players.map(ColyseusSeat::new)), dice).await
            }
            (_, None) => {
                let hello = json!({ "room": dice.u64(..).to_string(), "ticks": length });
                let line = async || Line::new(dial(&self.api, "/").await?, hello.to_string());
                let lines = [line().await?, line().await?];
                self.attend(lines.into_iter().zip(players.map(Seat::new)), dice).await
            }
        }
    }

    async fn tread_floor(&self, ticks: Tick, dice: Rng) -> Result<Ending> {
        let traffic = self.plan.traffic();
        let seats = (0..traffic.sockets).map(|_| FloorSeat::take(&self.api, traffic, ticks));
        self.attend(try_join_all(seats).await?.into_iter(), dice).await
    }

    async fn attend(
        &self,
        seats: impl Iterator<Item = (Line, impl Role)>,
        mut dice: Rng,
    ) -> Result<Ending> {
        let seats = seats.map(|(line, role)| self.pumps.play(line, role, &mut dice));
        try_join_all(seats.collect::<Result<Vec<_>>>()?).await?;
        Ok(Ending::Unrecorded)
    }
}

impl Ending {
    pub fn is_fault(&self) -> bool {
        match self {
            Self::Fight(fought) => fought.witnesses[0].result.outcome == Outcome::Void,
            Self::Round(_) | Self::Unrecorded => false,
            Self::Fault(_) => true,
        }
    }
}
