//! The guards on one seat's or member's socket: rate, silence, and the close that it is owed.

use std::time::{Duration, Instant};

use crate::rate::Rate;
use crate::{Close, CloseCode, Transmit};

const PING_PERIOD: Duration = Duration::from_secs(1);
const SILENCE_MAX: Duration = Duration::from_secs(3);

/// It outlives its sockets, so that reconnecting does not reset the rate.
pub(crate) struct Link {
    rate: Rate,
    pings: Pings,
    socket: Option<Socket>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Pings {
    WhenSilent,
    /// To measure the round trip.
    Always,
}

#[derive(Default)]
struct Socket {
    silence: Duration,
    since_ping: Duration,
    awaits_pong: bool,
    close: Option<Close>,
}

impl Link {
    pub fn new(now: Instant, pings: Pings) -> Self {
        Self { rate: Rate::new(now), pings, socket: None }
    }

    pub fn connect(&mut self) {
        let since_ping = if self.pings == Pings::Always { PING_PERIOD } else { Duration::ZERO };
        self.socket = Some(Socket { since_ping, ..Socket::default() });
    }

    pub fn disconnect(&mut self) {
        self.socket = None;
    }

    /// Whether there is a socket, and it is not being closed.
    pub fn is_open(&self) -> bool {
        self.socket.as_ref().is_some_and(|socket| socket.close.is_none())
    }

    /// The first close holds.
    pub fn close(&mut self, close: Close) {
        if let Some(socket) = &mut self.socket {
            socket.close.get_or_insert(close);
        }
    }

    /// Counts a frame of any kind, and passes a text frame that is within the rate to `take`,
    /// whose error closes the socket.
    pub fn hear(
        &mut self,
        now: Instant,
        frame: Option<&str>,
        take: impl FnOnce(&str) -> Result<(), Close>,
    ) {
        let Some(socket) = self.socket.as_mut().filter(|socket| socket.close.is_none()) else {
            return;
        };
        socket.silence = Duration::ZERO;
        let admitted = self.rate.admit(now);
        socket.close =
            admitted.and_then(|is_in| frame.filter(|_| is_in).map_or(Ok(()), take)).err();
    }

    /// Call on a pong. Gives the round trip, in whole beats, if a ping was waiting for it.
    pub fn round_trip(&mut self) -> Option<Duration> {
        let socket = self.socket.as_mut()?;
        std::mem::take(&mut socket.awaits_pong).then_some(socket.since_ping)
    }

    pub fn advance(&mut self, now: Instant, beat: Duration) {
        self.rate.mark_read(now);
        let Some(socket) = &mut self.socket else { return };
        socket.since_ping += beat;
        socket.silence += beat;
        if socket.silence > SILENCE_MAX {
            self.close(CloseCode::Silent.because("no frame or pong for three seconds"));
        }
    }

    pub fn poll_transmit(&mut self, congested: bool) -> Option<Transmit> {
        let socket = self.socket.as_mut()?;
        if let Some(close) = socket.close.take() {
            self.socket = None;
            return Some(Transmit::Close(close));
        }
        let is_wanted = self.pings == Pings::Always || socket.silence >= PING_PERIOD;
        (is_wanted && socket.since_ping >= PING_PERIOD && !congested).then(|| {
            (socket.since_ping, socket.awaits_pong) = (Duration::ZERO, true);
            Transmit::Ping
        })
    }
}
