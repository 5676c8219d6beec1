//! Plays one seat: sends its frames on time, and times its snapshots while parsing few of them.

use std::ops::{AddAssign, Range};
use std::sync::{LazyLock, Mutex};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use memchr::memmem::Finder;
use ringside_boxing::Fight;
use ringside_engine::{MatchResult, Tick};
use ringside_load::Socket;
use serde::Deserialize;
use tokio::time::{Instant, MissedTickBehavior, interval_at};

use crate::histogram::Histogram;
use crate::player::Player;

pub const FRAME_PERIOD: Duration = Duration::from_millis(100);
/// Odd, so that samples do not keep step with checkpoints.
const SNAPSHOTS_PER_SAMPLE: u32 = 47;

/// What all seats record into.
pub struct Meters {
    /// The time that is measured.
    pub window: Range<Instant>,
    /// Summed over seats as they play, so that a fight which fails still counts as load.
    pub progress: Mutex<Progress>,
    pub snapshot_gaps: Histogram,
    /// How late frames are sent. A snapshot waits as long to be read, which blurs the gaps.
    pub generator_lag: Histogram,
}

/// What one seat was shown.
pub struct Witness {
    /// Sampled states, and then the last.
    pub states: Vec<Fight>,
    pub result: MatchResult,
    pub progress: Progress,
}

/// How far a fight got within the window.
#[derive(Clone, Copy, Default)]
pub struct Progress {
    pub ticks: u64,
    pub time: Duration,
}

#[derive(Deserialize)]
struct Snapshot {
    room: Room,
}

#[derive(Deserialize)]
struct Room {
    state: Fight,
    result: Option<MatchResult>,
}

/// Plays until the server closes the socket. `phase` is the wait before the first frame.
pub async fn play(
    mut socket: Socket,
    mut player: Player,
    phase: Duration,
    meters: &Meters,
) -> Result<Witness> {
    // A timer of its own: frames sent in answer to snapshots would ease off as the server slowed.
    let mut frames = interval_at(Instant::now() + phase, FRAME_PERIOD);
    frames.set_missed_tick_behavior(MissedTickBehavior::Skip);
    let mut watch = Watch::default();
    let closed = loop {
        tokio::select! {
            biased;
            text = socket.text() => match text {
                Ok(text) => watch.see(&text, Instant::now(), meters)?,
                Err(closed) => break closed,
            },
            due = frames.tick() => {
                if meters.window.contains(&due) {
                    meters.generator_lag.record(due.elapsed());
                }
                socket.seq += 1;
                let (seq, input) = (socket.seq, serde_json::to_string(&player.next_frame())?);
                // If it has closed, the next read says why.
                let _ = socket.send(format!(r#"{{"type":"input","seq":{seq},"input":{input}}}"#)).await;
            }
        }
    };
    ensure!(closed.code == 1000, closed);
    let Snapshot { room } = serde_json::from_value(closed.last)?;
    watch.states.push(room.state);
    let result = room.result.context("the last snapshot has no result")?;
    Ok(Witness { states: watch.states, result, progress: watch.progress })
}

#[derive(Default)]
struct Watch {
    /// The last snapshot since the fight began.
    previous: Option<(Instant, Tick)>,
    seen: u32,
    states: Vec<Fight>,
    progress: Progress,
}

impl Meters {
    pub fn new(window: Range<Instant>) -> Self {
        Self {
            window,
            progress: Mutex::default(),
            snapshot_gaps: Histogram::new(),
            generator_lag: Histogram::new(),
        }
    }
}

impl Watch {
    fn see(&mut self, snapshot: &str, now: Instant, meters: &Meters) -> Result<()> {
        let tick = tick_of(snapshot).with_context(|| format!("no tick in {snapshot}"))?;
        if let Some((then, earlier_tick)) = self.previous {
            let ticks = tick.checked_sub(earlier_tick).context("the tick went back")?;
            if meters.window.contains(&now) {
                meters.snapshot_gaps.record(now - then);
                // A decided fight owes no more ticks. A paused one does.
                if ticks > 0 || !snapshot.contains(r#""settling":true"#) {
                    let step = Progress { ticks: ticks.into(), time: now - then };
                    self.progress += step;
                    *meters.progress.lock().expect("adding does not panic") += step;
                }
            }
        }
        self.previous = (tick > 0).then_some((now, tick));
        self.seen += 1;
        if self.seen.is_multiple_of(SNAPSHOTS_PER_SAMPLE) {
            self.states.push(serde_json::from_str::<Snapshot>(snapshot)?.room.state);
        }
        Ok(())
    }
}

fn tick_of(snapshot: &str) -> Option<Tick> {
    const BEFORE: &str = r#""state":{"tick":"#;
    static FINDER: LazyLock<Finder> = LazyLock::new(|| Finder::new(BEFORE));
    let rest = &snapshot[FINDER.find(snapshot.as_bytes())? + BEFORE.len()..];
    rest.split_once(',')?.0.parse().ok()
}

impl Progress {
    pub fn hertz(self) -> f64 {
        self.ticks as f64 / self.time.as_secs_f64()
    }
}

impl AddAssign for Progress {
    fn add_assign(&mut self, step: Self) {
        self.ticks += step.ticks;
        self.time += step.time;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pause_lowers_the_tick_rate_but_setting_up_and_settling_do_not() {
        let start = Instant::now();
        let meters = Meters::new(start..start + Duration::from_secs(1));
        let mut watch = Watch::default();
        let snapshots = [
            (0, 0, false),
            (300, 2, false),
            (400, 4, false),
            (500, 4, false),
            (650, 4, true),
            (1500, 5, false),
        ];
        for (ms, tick, settling) in snapshots {
            let text =
                format!(r#"{{"room":{{"state":{{"tick":{tick},}}}},"settling":{settling}}}"#);
            watch.see(&text, start + Duration::from_millis(ms), &meters).unwrap();
        }
        assert_eq!(watch.progress.hertz(), 10.0);
        assert_eq!(meters.snapshot_gaps.spread().max, 150.0);
    }
}
