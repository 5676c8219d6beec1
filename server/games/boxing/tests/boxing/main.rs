//! The rulebook of Neon Boxing, as tests.

mod bout;
mod situations;
mod sparring;

mod balance;
mod bot;
mod controls;
mod defence;
mod footwork;
mod node;
mod properties;
mod punches;
mod rounds;
mod stamina;
