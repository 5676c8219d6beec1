//! Live fights on the real binary, with real sockets and a real Postgres.

mod absence;
mod abuse;
mod arena_sockets;
mod clocks;
mod closes;
mod commits;
mod excess;
mod fight;
mod journal;
mod outages;
mod own_faults;
mod process;
mod round_faults;
mod rounds;
mod seats;
mod support;
mod upgrade;
