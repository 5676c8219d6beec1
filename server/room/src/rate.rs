//! The limit on a seat's frames, and telling a burst from a flood.

use std::time::Instant;

use crate::{Close, CloseCode};

const FRAMES_PER_SECOND_MAX: usize = 30;
const WINDOW_MS: u64 = 1000;
/// A burst after a network stall is over in an instant; this much is deliberate.
const FLOOD_MS: u64 = 5000;
/// A flood is over once no frame has been refused for this long.
const CALM_MS: u64 = 1000;

/// A sliding window, because a token bucket would let twice the rate into its first second.
pub(crate) struct Rate {
    origin: Instant,
    /// When the socket was last read.
    read_ms: u64,
    /// When each of the last admitted frames leaves the window, as a ring.
    expiries_ms: [u64; FRAMES_PER_SECOND_MAX],
    oldest: usize,
    flood: Option<Flood>,
}

#[derive(Clone, Copy)]
struct Flood {
    first_ms: u64,
    last_ms: u64,
}

impl Rate {
    pub fn new(origin: Instant) -> Self {
        Self { origin, read_ms: 0, expiries_ms: [0; FRAMES_PER_SECOND_MAX], oldest: 0, flood: None }
    }

    /// A frame counts from the earliest that it can have arrived, so that neither the wait for a
    /// tick nor a stall of ours makes an honest sender look too fast.
    pub fn mark_read(&mut self, now: Instant) {
        self.read_ms = (now - self.origin).as_millis() as u64;
    }

    /// Counts a frame of any kind, and tells whether it is within the rate.
    pub fn admit(&mut self, now: Instant) -> Result<bool, Close> {
        let now_ms = (now - self.origin).as_millis() as u64;
        if now_ms >= self.expiries_ms[self.oldest] {
            self.expiries_ms[self.oldest] = self.read_ms + WINDOW_MS;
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
