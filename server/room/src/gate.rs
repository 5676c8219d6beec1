//! One seat's input gate: sequence, merging and expiry. It outlives the seat's sockets.

use std::time::Duration;

use ringside_engine::Input;

use crate::frames::InputFrame;

/// Outlasts two lost 100 ms heartbeats, yet stops a frozen tab walking on.
const HOLD_TIMEOUT: Duration = Duration::from_millis(400);

pub(crate) struct Gate<I> {
    pub ack: u64,
    /// What the next tick will apply.
    input: I,
    /// For how long `input` has been applied with no frame to refresh it.
    age: Duration,
}

impl<I: Input> Gate<I> {
    pub fn new(ack: u64) -> Self {
        Self { ack, input: I::NEUTRAL, age: Duration::ZERO }
    }

    pub fn accept(&mut self, frame: InputFrame<I>, paused: bool) {
        if frame.seq > self.ack {
            self.ack = frame.seq;
            self.input = if paused { frame.input.held() } else { self.input.merge(frame.input) };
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
