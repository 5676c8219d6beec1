//! Crossfire: a free-for-all arena for up to eight, with integer rules at 60 Hz, and its netcode.
#![deny(clippy::float_arithmetic)]

mod bot;
mod definitions;
mod dice;
mod geometry;
mod guest;
mod host;
mod playback;
mod query;
mod rules;
mod time;
mod view;
mod wire;

pub use bot::Bot;
pub use definitions::{DEFINITIONS, Definitions};
pub use dice::Dice;
pub use geometry::{Angle, Point};
pub use guest::Guest;
pub use host::ArenaHost;
pub use playback::{Playback, Recording};
pub use rules::arena::{Arena, Hit, Setup};
pub use rules::body::{Body, Command};
pub use rules::bullet::{Bullet, Shot};
pub use rules::input::{Door, SeatInput};
pub use rules::map::{Wall, is_in_sight};
pub use rules::player::{Player, Status};
pub use view::{BulletView, HitView, Phase, PlayerView, Verdict, View};

ringside_engine::export_rules!(Arena);
