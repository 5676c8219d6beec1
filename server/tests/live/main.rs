//! Live fights on the real binary, with real sockets and a real Postgres.

mod absence;
mod closes;
mod commits;
mod fight;
mod outages;
mod own_faults;
mod process;
mod seats;
mod support;
mod upgrade;
