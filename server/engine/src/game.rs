//! The traits that a game implements.

use std::fmt::Debug;

use schemars::JsonSchema;
use serde::{Serialize, de::DeserializeOwned};

use crate::MatchResult;

/// A player's place in a match, from 0.
pub type Seat = u16;
/// A count of simulation steps.
pub type Tick = u32;

/// A game's whole state, and the rules that advance it.
///
/// The same inputs must give the same state on every machine, natively and as WebAssembly: use
/// fixed-width integers, ordered collections, and a generator whose seed is in the state.
/// Checkpoints are not self-describing, so serde's `flatten`, `untagged`, `tag` and
/// `skip_serializing_if` cannot be used in the state or the input.
pub trait Game:
    Clone + Debug + PartialEq + Serialize + DeserializeOwned + JsonSchema + Send + 'static
{
    /// The game's name in URLs, requests and receipts.
    const NAME: &'static str;
    const TICKS_PER_SECOND: u32;
    /// The seats that a match starts with.
    const SEATS: Seat;
    /// In a game that players can join, each further seat exists from its first event on.
    const SEATS_MAX: Seat = Self::SEATS;
    /// Always `source_digest!()`. It shows when the committed module is older than the sources.
    const SOURCES: &'static str;

    /// What the initial state is made from. Receipts record it.
    type Setup: Serialize + DeserializeOwned;
    type Input: Input;

    /// The setup of a new match.
    fn setup(seed: u32) -> Self::Setup;

    /// The state at tick 0.
    fn initial(setup: &Self::Setup) -> Self;

    /// Advances one tick, given one input per seat. Never called once the match is finished.
    fn step(&mut self, inputs: &[Self::Input]);

    fn tick(&self) -> Tick;

    /// The result, once the rules have decided one.
    fn finish(&self) -> Option<MatchResult>;

    /// Answers a JSON request of the game's own, such as for a bot's move, with JSON.
    ///
    /// # Errors
    /// When the game does not understand the request.
    fn query(_request: &str) -> serde_json::Result<String> {
        Err(serde::de::Error::custom("this game answers no queries"))
    }
}

/// One seat's controls for one tick: held ones, which stay until changed, and one-tick impulses.
pub trait Input:
    Copy + Debug + PartialEq + Serialize + DeserializeOwned + JsonSchema + Send + 'static
{
    /// Nothing pressed.
    const NEUTRAL: Self;

    /// This input without its impulses.
    #[must_use]
    fn held(self) -> Self;

    /// Joins two inputs that arrived within one tick, losing no impulse.
    #[must_use]
    fn merge(self, newer: Self) -> Self;
}
