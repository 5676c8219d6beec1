//! Applying events to a game. Live rooms and replays both advance through here.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Game, Input, Seat, Tick};

/// An applied input. The step from `tick` to `tick + 1` uses it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Event<I> {
    pub tick: Tick,
    pub seat: Seat,
    pub seq: u64,
    pub input: I,
}

/// A game with each seat's latched controls: all that a replay needs to carry on from here.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(bound = "")]
pub struct Simulation<G: Game> {
    state: G,
    held: Vec<G::Input>,
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum ReplayError {
    #[error("the checkpoint is not one of this game's")]
    Checkpoint,
    #[error("the event at tick {tick} is for seat {seat}, which does not exist")]
    NoSuchSeat { tick: Tick, seat: Seat },
    #[error("the event at tick {tick} is out of order")]
    OutOfOrder { tick: Tick },
    #[error("the match is over at tick {over_at}, before tick {until}")]
    Over { over_at: Tick, until: Tick },
}

impl<G: Game> Simulation<G> {
    pub fn new(setup: &G::Setup) -> Self {
        Self { state: G::initial(setup), held: vec![G::Input::NEUTRAL; usize::from(G::SEATS)] }
    }

    /// # Errors
    /// When the bytes did not come from [`Self::checkpoint`] under the same rules.
    pub fn restore(checkpoint: &[u8]) -> Result<Self, ReplayError> {
        match postcard::take_from_bytes::<Self>(checkpoint) {
            Ok((restored, [])) if is_seat_count::<G>(restored.held.len()) => Ok(restored),
            _ => Err(ReplayError::Checkpoint),
        }
    }

    pub fn checkpoint(&self) -> Vec<u8> {
        postcard::to_allocvec(self).expect("a game's state serializes")
    }

    pub fn state(&self) -> &G {
        &self.state
    }

    /// The controls that stay in force for `seat` until its next event.
    pub fn held(&self, seat: Seat) -> G::Input {
        self.held.get(usize::from(seat)).copied().unwrap_or(G::Input::NEUTRAL)
    }

    /// Advances one tick of a live match, given `(seat, seq, input)` in seat order. Returns the
    /// events: the inputs that change a control or carry an impulse.
    pub fn play(
        &mut self,
        inputs: impl IntoIterator<Item = (Seat, u64, G::Input)>,
    ) -> Vec<Event<G::Input>> {
        let tick = self.state.tick();
        let events: Vec<_> = (inputs.into_iter())
            .filter(|&(seat, _, input)| input != self.held(seat))
            .map(|(seat, seq, input)| Event { tick, seat, seq, input })
            .collect();
        self.step(&events);
        events
    }

    /// Advances one tick under this tick's events, then clears their impulses.
    pub fn step(&mut self, events: &[Event<G::Input>]) {
        for event in events {
            assert!(event.seat < G::SEATS_MAX, "an event is for a seat that can exist");
            let seat = usize::from(event.seat);
            self.held.resize(self.held.len().max(seat + 1), G::Input::NEUTRAL);
            self.held[seat] = event.input;
        }
        let tick = self.state.tick();
        self.state.step(&self.held);
        assert_eq!(self.state.tick(), tick + 1, "a step advances one tick");
        for input in &mut self.held {
            *input = input.held();
        }
    }

    /// Steps to tick `until`, passing each new state to `visit`. Later events are left unused.
    ///
    /// # Errors
    /// When the events could not have come from a match that had reached this state.
    pub fn replay(
        &mut self,
        mut events: &[Event<G::Input>],
        until: Tick,
        mut visit: impl FnMut(&G),
    ) -> Result<(), ReplayError> {
        while self.state.tick() < until {
            let tick = self.state.tick();
            if self.state.finish().is_some() {
                return Err(ReplayError::Over { over_at: tick, until });
            }
            let due = events.iter().take_while(|event| event.tick <= tick).count();
            let (now, later) = events.split_at(due);
            for &Event { tick: event_tick, seat, .. } in now {
                if event_tick < tick {
                    return Err(ReplayError::OutOfOrder { tick: event_tick });
                }
                if seat >= G::SEATS_MAX {
                    return Err(ReplayError::NoSuchSeat { tick, seat });
                }
            }
            self.step(now);
            visit(&self.state);
            events = later;
        }
        Ok(())
    }
}

pub(crate) fn is_seat_count<G: Game>(count: usize) -> bool {
    (usize::from(G::SEATS)..=usize::from(G::SEATS_MAX)).contains(&count)
}
