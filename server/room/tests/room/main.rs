//! A boxing room on a virtual clock, with no sockets and no Postgres.

mod absence;
mod ending;
mod frames;
mod inputs;
mod properties;
mod rate;
mod rigged;
mod ring;
mod snapshots;
mod storage;
