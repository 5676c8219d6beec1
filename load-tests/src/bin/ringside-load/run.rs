//! One run, in order: start the server, ramp up, measure, let the fights end, check them.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use ringside_load::Server;
use tokio::time::{Instant, sleep, sleep_until};
use tokio_postgres::Client;

use crate::Options;
use crate::audit::Audit;
use crate::crowd::{Crowd, Fought};
use crate::machine::Cores;
use crate::report::Report;
use crate::seat::Meters;
use crate::storage::Storage;
use crate::usage::{CpuTimes, Memory};

/// Lets the server's first retention pass end before its idle size is taken.
const SETTLING_TIME: Duration = Duration::from_secs(1);
const READING_PERIOD_MAX_SECONDS: u64 = 10;

/// All that a run observed.
pub struct Observations {
    pub idle: Reading,
    /// From the window's start to its end, both included.
    pub window: Vec<Reading>,
    /// Once every fight has ended.
    pub end: Reading,
    pub meters: Arc<Meters>,
    pub fights: Vec<Fought>,
    pub audit: Audit,
    pub faults: Vec<String>,
}

pub struct Reading {
    pub time: Instant,
    pub cpu: CpuTimes,
    pub memory: Memory,
    pub storage: Storage,
}

pub async fn run(options: &Options, binary: PathBuf, cores: &Cores) -> Result<Report> {
    // Twice the fights, so that rooms left by a failed attempt cause no further failures.
    let rooms_max = (2 * options.fights).to_string();
    let launch = Server::at(binary)
        .args(["--address-limits", "off"])
        .env("RINGSIDE_MAX_BOXING_ROOMS", rooms_max)
        .args(&options.serve_flags);
    let server = cores.pin_server(launch).start().await?;
    let observations = observe(options, &server, cores).await;
    eprint!("{}", server.stderr());
    Ok(Report::new(options, observations?))
}

async fn observe(options: &Options, server: &Server, cores: &Cores) -> Result<Observations> {
    let database = server.database().await?;
    let read = || Reading::take(server, &database, cores);
    sleep(SETTLING_TIME).await;
    let idle = read().await?;

    let Options { fights, ramp, seconds, .. } = *options;
    eprintln!("starting {fights} fights over {ramp} s, then measuring for {seconds} s");
    let (start, length) =
        (Instant::now() + Duration::from_secs(ramp), Duration::from_secs(seconds));
    let meters = Arc::new(Meters::new(start..start + length));
    let crowd = Crowd::gather(&server.api, &meters, options);
    let periods = u32::try_from(seconds.div_ceil(READING_PERIOD_MAX_SECONDS))?;
    let mut window = Vec::new();
    for period in 0..=periods {
        sleep_until(start + length * period / periods).await;
        window.push(read().await?);
    }

    eprintln!("waiting for the last fights to end");
    let (mut fights, mut faults) = (Vec::new(), Vec::new());
    for fought in crowd.join_all().await.into_iter().flatten() {
        match fought {
            Ok(fought) => fights.push(fought),
            Err(error) => faults.push(format!("{error:#}")),
        }
    }
    let end = read().await?;
    eprintln!("checking {} replays", fights.len());
    let audit = Audit::of(&fights, server, &mut faults).await?;
    Ok(Observations { idle, window, end, meters, fights, audit, faults })
}

impl Reading {
    async fn take(server: &Server, database: &Client, cores: &Cores) -> Result<Self> {
        let gone = "cannot measure the server or its Postgres";
        Ok(Self {
            time: Instant::now(),
            cpu: CpuTimes::read(server, &cores.server).context(gone)?,
            storage: Storage::read(database).await.context(gone)?,
            memory: Memory::read(server).context(gone)?,
        })
    }
}
