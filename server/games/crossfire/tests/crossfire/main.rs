//! The rulebook and the protocol of Crossfire, as tests.

mod network;
mod range;

mod bot;
mod combat;
mod hostile;
mod hosting;
mod links;
mod movement;
mod node;
mod pacing;
mod prediction;
mod record;
mod rewind;
mod rounds;
