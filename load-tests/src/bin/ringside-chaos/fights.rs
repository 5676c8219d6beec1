//! Plays one fight to its end, as its two players choose to, and has it checked.

use std::cell::{Cell, RefCell};
use std::future::pending;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use fastrand::Rng;
use ringside_boxing::Fight;
use ringside_engine::{Game, Tick};
use ringside_load::{Boxer, Player};
use serde_json::Value;
use tokio::time::sleep;

use crate::fight_check::{self, Conduct};
use crate::record::Record;
use crate::run::Run;
use crate::scenarios::Scenario;

const POLL_PERIOD: Duration = Duration::from_secs(5);
const FOR_GOOD: Duration = Duration::from_secs(86_400);

struct Bout<'a> {
    run: &'a Run<'a>,
    players: [Player<Boxer>; 2],
    /// By seat.
    conduct: [Cell<Conduct>; 2],
    /// The room as HTTP showed it.
    answers: RefCell<Vec<Value>>,
}

pub async fn play(run: &Run<'_>, mut dice: Rng) -> Result<()> {
    let is_unruly = run.options.scenario == Scenario::Random;
    // The other seat may be tied to one node. This one never is, since coming back from a drop of
    // its own to a dead node would be neither its fault nor one that the owner could know of.
    let dropper = dice.usize(..2);
    let routes = [0, 1].map(|seat| run.pick_route(&mut dice, is_unruly && seat != dropper));
    let players = Player::brawl(&routes, dice.u64(..)).await?;
    players.iter().for_each(|player| run.keep_token(&player.guest));
    let bout = Bout { run, players, conduct: Default::default(), answers: RefCell::default() };
    let outcome = bout.play(is_unruly.then_some(dropper), dice).await;
    outcome.with_context(|| {
        let [left, right] = bout.players.each_ref().map(|player| player.seen().summary());
        format!("room {} (seat 0 {left}, seat 1 {right})", bout.players[0].room)
    })
}

impl Bout<'_> {
    async fn play(&self, dropper: Option<usize>, dice: Rng) -> Result<()> {
        let [left, right] = &self.players;
        tokio::select! {
            // A knockout also fails the script's wait for more ticks, and is no fault.
            biased;
            () = self.give_up(left) => {}
            () = self.give_up(right) => {}
            outcome = self.poll() => outcome?,
            outcome = self.act(dropper, dice) => outcome?,
        }
        let record = Record::<Fight>::fetch(self.run, &left.guest, &left.room, 1).await?;
        let conduct = self.conduct.each_ref().map(Cell::get);
        for (player, conduct) in self.players.iter().zip(conduct) {
            if !conduct.walked_away {
                player.until(|seen| seen.end.is_some()).await?;
            }
        }
        fight_check::check(self.run, &record, &self.players, conduct, &self.answers.borrow())
    }

    /// Returns once this player's socket has said that the match is over. After another final
    /// close the fight goes on without the player, and the check says what came of that.
    async fn give_up(&self, player: &Player<Boxer>) {
        if ![1000, 4409].contains(&player.ended().await.code) {
            pending().await
        }
    }

    /// Returns once HTTP has shown a result.
    async fn poll(&self) -> Result<()> {
        loop {
            sleep(POLL_PERIOD).await;
            let [player, _] = &self.players;
            let path = format!("/rooms/{}", player.room);
            let answer = self.run.route.get(&player.guest, &path);
            if self.keep_answer(answer.await?.success()?.json()) {
                return Ok(());
            }
        }
    }

    /// Returns once a resignation has been answered.
    async fn act(&self, dropper: Option<usize>, mut dice: Rng) -> Result<()> {
        self.reach(1, 0).await;
        self.run.fights_begun.set(self.run.fights_begun.get() + 1);
        let ticks_max = self.run.options.match_seconds * Fight::TICKS_PER_SECOND;
        let (last_tick, mut resigner) = (dice.u32(ticks_max / 10..=ticks_max), dice.usize(..2));
        let script = async {
            if let Some(seat) = dropper.filter(|_| dice.u8(..10) < 4) {
                self.reach(dice.u32(..=last_tick / 2), seat).await;
                let walked_away = dice.bool();
                self.conduct[seat].set(Conduct { walked_away, resigned: false });
                let moment = Duration::from_millis(dice.u64(..3000));
                self.players[seat].stay_away(if walked_away { FOR_GOOD } else { moment });
                resigner = 1 - seat;
            }
            self.reach(last_tick, resigner).await;
        };
        tokio::select! {
            () = script => {}
            () = self.run.closing() => {}
        }
        if dropper.is_none() {
            // A fight that a fault has stopped must be seen to go on, and not just to end.
            self.players[resigner].play(2).await?;
        }
        self.conduct[resigner].set(Conduct { resigned: true, ..self.conduct[resigner].get() });
        let answer = self.players[resigner].leave().await?.success()?.json();
        ensure!(self.keep_answer(answer), "a resignation was answered with no result");
        Ok(())
    }

    async fn reach(&self, tick: Tick, seat: usize) {
        let player = &self.players[seat];
        while player.seen().latest().is_none_or(|latest| latest.state.tick < tick) {
            sleep(Duration::from_millis(200)).await;
        }
    }

    /// Returns whether it has a result.
    fn keep_answer(&self, mut answer: Value) -> bool {
        let has_result = answer["room"]["result"].is_object();
        self.answers.borrow_mut().push(answer["room"].take());
        has_result
    }
}
