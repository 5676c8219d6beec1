//! Plays many real fights against a server on loopback, checks them all, and reports the cost.

mod audit;
mod crowd;
mod histogram;
mod machine;
mod player;
mod report;
mod run;
mod seat;
mod storage;
mod table;
mod usage;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, bail};
use clap::{Parser, value_parser};
use tokio::signal::unix::{SignalKind, signal};

use crate::machine::Cores;

const DOES_NOT_COUNT: u8 = 1;
const COULD_NOT_RUN: u8 = 2;

/// Plays real fights against a server on loopback, checks every replay, and reports the cost.
#[derive(Parser)]
#[command(after_help = "Exits 0 if the run counts, 1 if it does not, and 2 if it could not run.")]
pub struct Options {
    /// Fights at once; each that ends is replaced
    #[arg(long, default_value_t = 1000, value_name = "N")]
    #[arg(value_parser = value_parser!(u32).range(1..=10_000))]
    fights: u32,
    /// Seconds over which the first fights start, before anything is measured
    #[arg(long, default_value_t = 60, value_name = "SECONDS")]
    #[arg(value_parser = value_parser!(u64).range(..=3600))]
    ramp: u64,
    /// Seconds to measure for; a three-round fight takes 156
    #[arg(long, default_value_t = 180, value_parser = value_parser!(u64).range(1..=86_400))]
    seconds: u64,
    /// When the time is up, resign the remaining fights instead of playing them out
    #[arg(long)]
    resign: bool,
    /// The share of fights between brawlers, which end in a knockout
    #[arg(long, default_value_t = 30, value_name = "PERCENT")]
    #[arg(value_parser = value_parser!(u8).range(..=100))]
    brawls: u8,
    /// Decides all that the players press
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// The server to run [default: builds this checkout's, in release mode]
    #[arg(long, env = "RINGSIDE_BIN", value_name = "FILE")]
    server: Option<PathBuf>,
    /// Cores for the server and its Postgres; this program takes the others. 0 pins nothing
    #[arg(long, default_value_t = 1, value_name = "N")]
    server_cores: usize,
    /// Print the report as JSON
    #[arg(long)]
    json: bool,
    /// More flags for `ringside serve`
    #[arg(last = true, value_name = "SERVE_FLAGS")]
    serve_flags: Vec<String>,
}

fn main() -> ExitCode {
    execute(&Options::parse()).unwrap_or_else(|error| {
        eprintln!("ringside-load: {error:#}");
        ExitCode::from(COULD_NOT_RUN)
    })
}

fn execute(options: &Options) -> Result<ExitCode> {
    let cores = Cores::divide(options.server_cores)?;
    machine::allow_sockets(options.fights)?;
    let binary = options.server.clone().map_or_else(machine::build_server, Ok)?;
    // Before the runtime, whose threads inherit the cores and are as many.
    cores.pin_generator()?;

    let report = tokio::runtime::Runtime::new()?.block_on(async {
        let mut interrupt = signal(SignalKind::interrupt())?;
        let mut terminate = signal(SignalKind::terminate())?;
        // Dropping the run stops the server and deletes its data.
        tokio::select! {
            report = run::run(options, binary, &cores) => report,
            _ = interrupt.recv() => bail!("interrupted"),
            _ = terminate.recv() => bail!("terminated"),
        }
    })?;
    match options.json {
        true => println!("{}", serde_json::to_string_pretty(&report)?),
        false => print!("{report}"),
    }
    Ok(if report.counts { ExitCode::SUCCESS } else { ExitCode::from(DOES_NOT_COUNT) })
}
