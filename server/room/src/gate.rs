//! One seat's input gate: rate, sequence, merging and expiry. It outlives the seat's sockets.

use std::time::{Duration, Instant};

use ringside_engine::Input;

use crate::frames::InputFrame;
use crate::{Close, CloseCode};

const FRAMES_PER_SECOND_MAX: usize = 30;
/// Frames are read once a tick, so an honest second can look up to a tick shorter.
const RATE_WINDOW_MS: u32 = 950;
/// A burst after a network stall is over in an instant; this much is deliberate.
const FLOOD_MS: u32 = 5000;
/// A flood is over once no frame has been refused for this long.
const CALM_MS: u32 = 1000;
/// Outlasts three lost 100 ms heartbeats, yet stops a frozen tab walking on.
const HOLD_TIMEOUT: Duration = Duration::from_millis(400);

pub(crate) struct Gate<I> {
    pub ack: u64,
    /// What the next tick will apply.
    input: I,
    /// For how long `input` has been applied with no frame to refresh it.
    age: Duration,
    rate: Rate,
}

impl<I: Input> Gate<I> {
    pub fn new(now: Instant) -> Self {
        Self { ack: 0, input: I::NEUTRAL, age: Duration::ZERO, rate: Rate::new(now) }
    }

    /// Counts a frame of any kind, and tells whether it is within the rate.
    pub fn admit(&mut self, now: Instant) -> Result<bool, Close> {
        self.rate.admit(now)
    }

    pub fn accept(&mut self, frame: InputFrame<I>, paused: bool) {
        if frame.seq > self.ack {
            self.ack = frame.seq;
            self.input =
                if paused { frame.input.0.held() } else { self.input.merge(frame.input.0) };
            self.age = Duration::ZERO;
        }
    }

    /// The input for one beat. Call it on paused beats too, so that nothing goes stale unseen.
    pub fn take(&mut self, beat: Duration) -> I {
        let input = self.input;
        self.age += beat;
        self.input = if self.age >= HOLD_TIMEOUT { I::NEUTRAL } else { input.held() };
        input
    }
}

/// A sliding window, because a token bucket would let twice the rate into its first second.
struct Rate {
    origin: Instant,
    /// When each of the last admitted frames leaves the window, as a ring.
    expiries_ms: [u32; FRAMES_PER_SECOND_MAX],
    oldest: usize,
    flood: Option<Flood>,
}

#[derive(Clone, Copy)]
struct Flood {
    first_ms: u32,
    last_ms: u32,
}

impl Rate {
    fn new(origin: Instant) -> Self {
        Self { origin, expiries_ms: [0; FRAMES_PER_SECOND_MAX], oldest: 0, flood: None }
    }

    fn admit(&mut self, now: Instant) -> Result<bool, Close> {
        let now_ms = u32::try_from((now - self.origin).as_millis()).expect("a match ends in days");
        if now_ms >= self.expiries_ms[self.oldest] {
            self.expiries_ms[self.oldest] = now_ms + RATE_WINDOW_MS;
            self.oldest = (self.oldest + 1) % FRAMES_PER_SECOND_MAX;
            return Ok(true);
        }
        let ongoing = self.flood.take().filter(|flood| now_ms - flood.last_ms <= CALM_MS);
        let first_ms = ongoing.map_or(now_ms, |flood| flood.first_ms);
        if now_ms - first_ms >= FLOOD_MS {
            return Err(CloseCode::Flooding.because("over 30 frames a second for five seconds"));
        }
        self.flood = Some(Flood { first_ms, last_ms: now_ms });
        Ok(false)
    }
}
