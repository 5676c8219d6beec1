//! What a game must provide, and how its inputs replay. No IO and no clock.
#![deny(clippy::float_arithmetic)]

pub mod abi;
mod game;
mod host;
mod result;
mod simulation;

pub use game::{Game, Input, Seat, Tick};
pub use host::{Host, Place, Record};
pub use result::{MatchResult, Outcome, VoidReason};
pub use ringside_digest::source_digest;
pub use simulation::{Event, ReplayError, Simulation};
