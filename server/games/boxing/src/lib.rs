//! Neon Boxing: two fighters, three rounds, integer rules at 20 Hz.
#![deny(clippy::float_arithmetic)]

mod bot;
mod bounds;
mod exchange;
mod fight;
mod fighter;
mod input;
mod punches;
mod query;

pub use bot::{Bot, Level};
pub use fight::{Fight, Phase, Setup};
pub use fighter::{Fighter, Impact, Landing, Punch};
pub use input::{Controls, Footwork, Guard, Strike};
pub use punches::PunchRule;
pub use query::Definitions;

ringside_engine::export_rules!(Fight);
