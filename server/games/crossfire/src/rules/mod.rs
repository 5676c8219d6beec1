//! The rules of a round: all that a replay depends on.

pub mod arena;
pub mod body;
pub mod bullet;
pub mod input;
pub mod map;
pub mod player;
