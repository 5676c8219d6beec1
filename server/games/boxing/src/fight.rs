//! The match: rounds, breaks, cards and the result.

use std::cmp::Ordering;

use ringside_engine::{Game, MatchResult, Seat, Tick, source_digest};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::exchange::{RING_WIDTH, exchange};
use crate::fighter::HEALTH_MAX;
use crate::{Controls, Fighter};

const SECOND_TICKS: u16 = 20;
pub const ROUNDS: u8 = 3;
pub const COUNTDOWN_TICKS: u16 = 3 * SECOND_TICKS;
pub const ROUND_TICKS: u16 = 45 * SECOND_TICKS;
pub const BREAK_TICKS: u16 = 6 * SECOND_TICKS;
const BREAK_HEALING: u8 = 15;
const START_X: [i16; 2] = [300, RING_WIDTH - 300];

/// The whole state of a boxing match.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Fight {
    pub tick: Tick,
    pub phase: Phase,
    /// From 1. A break belongs to the round before it.
    pub round: u8,
    /// Ticks left in this phase.
    pub clock: u16,
    /// Each seat's points, per scored round.
    pub cards: Vec<[u8; 2]>,
    /// By seat. Seat 0 is always on the left.
    pub fighters: [Fighter; 2],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Phase {
    Countdown,
    Fight,
    Break,
    Over,
}

/// Boxing has no chance and no options: every match starts alike.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Setup {}

impl Game for Fight {
    const NAME: &'static str = "boxing";
    const TICKS_PER_SECOND: u32 = SECOND_TICKS as u32;
    const SEATS: Seat = 2;
    const SOURCES: &'static str = source_digest!();

    type Setup = Setup;
    type Input = Controls;

    fn setup(_seed: u32) -> Setup {
        Setup {}
    }

    fn initial(_: &Setup) -> Self {
        Self {
            tick: 0,
            phase: Phase::Countdown,
            round: 1,
            clock: COUNTDOWN_TICKS,
            cards: Vec::new(),
            fighters: START_X.map(Fighter::new),
        }
    }

    fn step(&mut self, inputs: &[Controls]) {
        // Saturating, because a state made by hand must not trap the WebAssembly module.
        self.tick = self.tick.saturating_add(1);
        self.clock = self.clock.saturating_sub(1);
        if self.phase == Phase::Fight {
            exchange(&mut self.fighters, [inputs[0], inputs[1]], self.tick);
            if self.fighters.iter().any(|fighter| fighter.health == 0) {
                self.phase = Phase::Over;
            }
        }
        if self.clock == 0 {
            match self.phase {
                Phase::Countdown => (self.phase, self.clock) = (Phase::Fight, ROUND_TICKS),
                Phase::Fight => self.end_round(),
                Phase::Break => self.start_round(),
                Phase::Over => {}
            }
        }
    }

    fn tick(&self) -> Tick {
        self.tick
    }

    fn finish(&self) -> Option<MatchResult> {
        if self.phase != Phase::Over {
            return None;
        }
        let points = |seat: usize| self.cards.iter().map(|card| u32::from(card[seat])).sum::<u32>();
        Some(match self.fighters.each_ref().map(|fighter| fighter.health) {
            [0, 0] => MatchResult::draw("double_knockout"),
            [_, 0] => MatchResult::win(0, "knockout"),
            [0, _] => MatchResult::win(1, "knockout"),
            _ => match points(0).cmp(&points(1)) {
                Ordering::Greater => MatchResult::win(0, "decision"),
                Ordering::Less => MatchResult::win(1, "decision"),
                Ordering::Equal => MatchResult::draw("decision"),
            },
        })
    }

    fn query(request: &str) -> serde_json::Result<String> {
        crate::query::answer(request)
    }
}

impl Fight {
    fn end_round(&mut self) {
        self.cards.push(match self.fighters[0].dealt.cmp(&self.fighters[1].dealt) {
            Ordering::Greater => [10, 9],
            Ordering::Less => [9, 10],
            Ordering::Equal => [10, 10],
        });
        if self.round >= ROUNDS {
            self.phase = Phase::Over;
            return;
        }
        (self.phase, self.clock) = (Phase::Break, BREAK_TICKS);
        for (fighter, x) in self.fighters.iter_mut().zip(START_X) {
            let Fighter { health, impact, dealt, thrown, landed, .. } = *fighter;
            let health = (health + BREAK_HEALING).min(HEALTH_MAX);
            *fighter = Fighter { health, impact, dealt, thrown, landed, ..Fighter::new(x) };
        }
    }

    fn start_round(&mut self) {
        (self.phase, self.clock) = (Phase::Countdown, COUNTDOWN_TICKS);
        self.round = self.round.saturating_add(1);
        for fighter in &mut self.fighters {
            fighter.dealt = 0;
        }
    }
}
