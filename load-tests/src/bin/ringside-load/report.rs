//! Turns a run's observations into figures and a verdict. `--json` prints these types.

use std::time::Duration;

use serde::Serialize;

use crate::Options;
use crate::audit::Audit;
use crate::histogram::Spread;
use crate::run::{Observations, Reading};
use crate::seat::Progress;
use crate::storage::Sizes;
use crate::usage::{CpuTimes, Memory};

const TICK_HZ_MIN: f64 = 19.8;
const GAP_P99_LIMIT_MS: f64 = 120.0;
/// A slow lobby would otherwise lighten the load that it is measured under.
const FIGHTS_HELD_SHARE_MIN: f64 = 0.97;
/// Over less time, one late snapshot would decide a fight's tick rate.
const RATED_TIME_MIN: Duration = Duration::from_secs(10);

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Report {
    pub counts: bool,
    /// What was wrong, at any speed.
    pub faults: Vec<String>,
    /// What was too slow.
    pub misses: Vec<String>,
    pub fights: u32,
    /// The mean number in play.
    pub fights_held: f64,
    pub seconds: f64,
    pub seed: u64,
    pub cpu: CpuReport,
    pub server_memory: MemoryReport,
    pub postgres_memory: MemoryReport,
    pub tick_hz_mean: f64,
    pub tick_hz_worst: Option<f64>,
    pub snapshot_gap_ms: Spread,
    pub generator_lag_ms: Spread,
    pub wal_bytes_per_fight_second: f64,
    pub matches: usize,
    pub replays: Audit,
    /// By table.
    pub bytes_per_match: Sizes,
    pub timeline: Vec<Moment>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct CpuReport {
    pub server: Cost,
    pub postgres: Cost,
    pub total: Cost,
    /// All that kept the server's cores busy, the kernel's threads and other programs included.
    pub server_cores: Option<Cost>,
    pub generator: Cost,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Cost {
    pub micros_per_fight_second: f64,
    pub core_share: f64,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct MemoryReport {
    pub idle_kib: u64,
    /// The highest reading in the window.
    pub loaded_kib: u64,
    pub kib_per_fight: f64,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Moment {
    /// From the window's start.
    pub seconds: f64,
    pub server_kib: u64,
    pub postgres_kib: u64,
    pub live_table_bytes: Sizes,
}

impl Report {
    pub fn new(options: &Options, observed: Observations) -> Self {
        let Observations { idle, window, end, meters, fights, audit, faults } = observed;
        let (first, last) = (&window[0], &window[window.len() - 1]);
        let seconds = (last.time - first.time).as_secs_f64();
        let total = *meters.progress.lock().expect("adding does not panic");
        let seats = fights.iter().flat_map(|fought| &fought.witnesses);
        let rated = seats.map(|seat| seat.progress).filter(|seen| seen.time >= RATED_TIME_MIN);
        let fights_held = total.time.as_secs_f64() / 2.0 / options.seconds as f64;

        let cost = |used: fn(&CpuTimes) -> f64| (used(&last.cpu) - used(&first.cpu)) / seconds;
        let of_share = |core_share| Cost {
            core_share,
            micros_per_fight_second: core_share * 1e6 / fights_held,
        };
        let cpu = CpuReport {
            server: of_share(cost(|cpu| cpu.server)),
            postgres: of_share(cost(|cpu| cpu.postgres)),
            total: of_share(cost(|cpu| cpu.server + cpu.postgres)),
            server_cores: (options.server_cores > 0)
                .then(|| of_share(options.server_cores as f64 - cost(|cpu| cpu.idle))),
            generator: of_share(cost(|cpu| cpu.generator)),
        };
        let memory = |kib: fn(Memory) -> u64| {
            let idle_kib = kib(idle.memory);
            let loaded_kib = window.iter().map(|reading| kib(reading.memory)).max().unwrap_or(0);
            let kib_per_fight = (loaded_kib as f64 - idle_kib as f64) / fights_held;
            MemoryReport { idle_kib, loaded_kib, kib_per_fight }
        };
        let wal_bytes = (last.storage.wal_bytes - first.storage.wal_bytes) as f64;
        let bytes_per_match = end.storage.kept.iter().filter_map(|(table, bytes)| {
            let growth = bytes - idle.storage.kept.get(table).unwrap_or(&0);
            Some((table.clone(), growth.checked_div(fights.len() as i64).filter(|&each| each > 0)?))
        });

        let snapshot_gap_ms = meters.snapshot_gaps.spread();
        let misses = misses(total.hertz(), snapshot_gap_ms.p99, fights_held, options.fights);
        Self {
            counts: faults.is_empty() && misses.is_empty(),
            faults,
            misses,
            fights: options.fights,
            fights_held,
            seconds,
            seed: options.seed,
            cpu,
            server_memory: memory(|memory| memory.server_kib),
            postgres_memory: memory(|memory| memory.postgres_kib),
            tick_hz_mean: total.hertz(),
            tick_hz_worst: rated.map(Progress::hertz).reduce(f64::min),
            snapshot_gap_ms,
            generator_lag_ms: meters.generator_lag.spread(),
            wal_bytes_per_fight_second: wal_bytes / seconds / fights_held,
            matches: fights.len(),
            replays: audit,
            bytes_per_match: bytes_per_match.collect(),
            timeline: window.iter().map(|reading| Moment::new(reading, first)).collect(),
        }
    }
}

impl Moment {
    fn new(reading: &Reading, first: &Reading) -> Self {
        Self {
            seconds: (reading.time - first.time).as_secs_f64(),
            server_kib: reading.memory.server_kib,
            postgres_kib: reading.memory.postgres_kib,
            live_table_bytes: reading.storage.live.clone(),
        }
    }
}

/// Each test is of success, so that a run with no ticks, whose rate is not a number, fails it.
fn misses(tick_hz: f64, gap_p99_ms: f64, fights_held: f64, fights: u32) -> Vec<String> {
    let tests = [
        (tick_hz >= TICK_HZ_MIN, format!("ticks ran at {tick_hz:.2} Hz, under {TICK_HZ_MIN}")),
        (
            gap_p99_ms < GAP_P99_LIMIT_MS,
            format!("snapshot gap p99 was {gap_p99_ms:.1} ms, not under {GAP_P99_LIMIT_MS}"),
        ),
        (
            fights_held >= FIGHTS_HELD_SHARE_MIN * f64::from(fights),
            format!("only {fights_held:.1} of {fights} fights were in play"),
        ),
    ];
    tests.into_iter().filter_map(|(holds, miss)| (!holds).then_some(miss)).collect()
}

#[cfg(test)]
mod tests {
    use super::misses;

    #[test]
    fn each_limit_alone_stops_a_run_from_counting() {
        assert!(misses(19.8, 119.9, 970.0, 1000).is_empty());
        assert!(misses(19.79, 100.0, 1000.0, 1000)[0].contains("ticks"));
        assert!(misses(f64::NAN, 100.0, 1000.0, 1000)[0].contains("ticks"));
        assert!(misses(20.0, 120.0, 1000.0, 1000)[0].contains("gap"));
        assert!(misses(20.0, 100.0, 969.0, 1000)[0].contains("in play"));
    }
}
