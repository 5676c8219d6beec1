//! Boxing's rules with two additions: they remember every state, and panic when told to.

use std::cell::{Cell, RefCell};

use ringside_boxing::{Controls, Fight, Setup};
use ringside_engine::{Game, MatchResult, Seat, Tick};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize, Serializer};

#[derive(Clone, Copy, PartialEq)]
pub enum Bug {
    InStep,
    InSerialize,
}

thread_local! {
    pub static BUG: Cell<Option<Bug>> = const { Cell::new(None) };
    /// The live state, by tick.
    pub static STATES: RefCell<Vec<Fight>> = const { RefCell::new(Vec::new()) };
}

#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(transparent)]
pub struct Rigged(Fight);

impl Serialize for Rigged {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        assert!(BUG.get() != Some(Bug::InSerialize), "a bug in the rules");
        self.0.serialize(serializer)
    }
}

impl Game for Rigged {
    const NAME: &'static str = Fight::NAME;
    const TICKS_PER_SECOND: u32 = Fight::TICKS_PER_SECOND;
    const SEATS: Seat = Fight::SEATS;
    const SOURCES: &'static str = Fight::SOURCES;

    type Setup = Setup;
    type Input = Controls;

    fn setup(seed: u32) -> Setup {
        Fight::setup(seed)
    }

    fn initial(setup: &Setup) -> Self {
        let fight = Fight::initial(setup);
        BUG.set(None);
        STATES.set(vec![fight.clone()]);
        Self(fight)
    }

    fn step(&mut self, inputs: &[Controls]) {
        self.0.step(inputs);
        assert!(BUG.get() != Some(Bug::InStep), "a bug in the rules");
        STATES.with_borrow_mut(|states| states.push(self.0.clone()));
    }

    fn tick(&self) -> Tick {
        self.0.tick()
    }

    fn finish(&self) -> Option<MatchResult> {
        self.0.finish()
    }
}
