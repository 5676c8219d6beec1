//! The simulation, and what has happened to it since the last write.
//!
//! One write is in flight at a time. While it is, events gather here for the next, so an outage
//! costs a room only its events in memory and the log can have no gap.

use std::time::{Duration, Instant};

use ringside_engine::{Event, Game, MatchResult, Simulation, Tick};

use crate::wire::Absence;

const APPEND_PERIOD: Duration = Duration::from_millis(500);

/// A stretch of a match: its events, and the checkpoint that they lead to.
#[derive(Clone, Debug)]
pub struct Append {
    pub from_tick: Tick,
    pub tick: Tick,
    pub checkpoint: Vec<u8>,
    /// JSON: `[[tick, seat, seq, input], ...]`.
    pub events: String,
    /// All absences so far.
    pub absences: Vec<Absence>,
}

/// What a room needs stored.
#[derive(Clone, Debug)]
pub enum Write {
    Append(Append),
    /// Ends the match after `last`, or without one at its last commit.
    Seal {
        last: Option<Append>,
        result: MatchResult,
    },
}

pub(crate) struct Journal<G: Game> {
    simulation: Simulation<G>,
    from_tick: Tick,
    events: Vec<Event<G::Input>>,
    since_append: Duration,
    pub in_flight_since: Option<Instant>,
}

impl<G: Game> Journal<G> {
    pub fn new(simulation: Simulation<G>) -> Self {
        Self {
            from_tick: simulation.state().tick(),
            simulation,
            events: Vec::new(),
            since_append: Duration::ZERO,
            in_flight_since: None,
        }
    }

    pub fn state(&self) -> &G {
        self.simulation.state()
    }

    /// Steps under each seat's `(seq, input)`, recording those that change something or carry an
    /// impulse, and returns the state before the step.
    pub fn step(&mut self, inputs: impl Iterator<Item = (u64, G::Input)>) -> Simulation<G> {
        let tick = self.state().tick();
        let events: Vec<_> = (0..)
            .zip(inputs)
            .filter(|&(seat, (_, input))| input != self.simulation.held(seat))
            .map(|(seat, (seq, input))| Event { tick, seat, seq, input })
            .collect();
        // Stepping a copy keeps the journal whole if the rules panic.
        let mut next = self.simulation.clone();
        next.step(&events);
        self.events.extend(events);
        std::mem::replace(&mut self.simulation, next)
    }

    /// Paused beats count too: a room learns that it was fenced only by writing.
    pub fn advance(&mut self, beat: Duration) {
        self.since_append += beat;
    }

    pub fn is_due(&self) -> bool {
        self.since_append >= APPEND_PERIOD
    }

    pub fn take_append(&mut self, absences: &[Absence]) -> Append {
        let events: Vec<_> = self.events.iter().map(|e| (e.tick, e.seat, e.seq, e.input)).collect();
        let append = Append {
            from_tick: self.from_tick,
            tick: self.state().tick(),
            checkpoint: self.simulation.checkpoint(),
            events: serde_json::to_string(&events).expect("inputs serialize"),
            absences: absences.to_vec(),
        };
        // Only now, when the game's code can no longer panic, are the events given up.
        self.events.clear();
        (self.from_tick, self.since_append) = (append.tick, Duration::ZERO);
        append
    }
}
