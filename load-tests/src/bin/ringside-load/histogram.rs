//! Counts durations from many tasks, without a lock.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use serde::Serialize;

const BUCKET_MICROS: u64 = 100;
/// Two seconds, beyond which a stall voids the fight anyway.
const BUCKETS: usize = 20_000;

pub struct Histogram {
    counts: Vec<AtomicU64>,
    max_micros: AtomicU64,
}

/// Milliseconds. Percentiles are rounded up to a bucket's edge.
#[derive(Debug, PartialEq, Serialize)]
pub struct Spread {
    pub p50: f64,
    pub p99: f64,
    pub max: f64,
}

impl Histogram {
    pub fn new() -> Self {
        Self { counts: (0..BUCKETS).map(|_| 0.into()).collect(), max_micros: 0.into() }
    }

    pub fn record(&self, duration: Duration) {
        let micros = duration.as_micros() as u64;
        self.counts[(micros.div_ceil(BUCKET_MICROS) as usize).min(BUCKETS - 1)]
            .fetch_add(1, Relaxed);
        self.max_micros.fetch_max(micros, Relaxed);
    }

    pub fn spread(&self) -> Spread {
        let running = self.counts.iter().scan(0, |sum, count| {
            *sum += count.load(Relaxed);
            Some(*sum)
        });
        let running: Vec<u64> = running.collect();
        let max = self.max_micros.load(Relaxed) as f64 / 1000.0;
        let percentile = |percent: u64| {
            let rank = (running[BUCKETS - 1] * percent).div_ceil(100);
            match running.partition_point(|&sum| sum < rank) {
                bucket if bucket == BUCKETS - 1 => max,
                bucket => max.min((bucket as u64 * BUCKET_MICROS) as f64 / 1000.0),
            }
        };
        Spread { p50: percentile(50), p99: percentile(99), max }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn percentiles_are_by_rank_and_no_stall_is_too_long_to_show() {
        let histogram = Histogram::new();
        (1..=99).chain([5000]).for_each(|ms| histogram.record(Duration::from_millis(ms)));
        assert_eq!(histogram.spread(), Spread { p50: 50.0, p99: 99.0, max: 5000.0 });
        histogram.record(Duration::from_secs(4));
        assert_eq!(histogram.spread().p99, 5000.0);
    }
}
