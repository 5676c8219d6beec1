//! What every kind of room looks like to its driver.

use std::time::{Duration, Instant};

use bytes::Bytes;
use ringside_engine::{MatchResult, Seat};
use serde_json::value::RawValue;

use crate::{Close, Roster, Write};

/// A room of any game. In an arena, a `seat` here is a member's place.
///
/// Every [`beat`](Self::beat), the driver passes on what the sockets have received, calls
/// `handle_beat`, and then drains `poll_transmit` for each seat and `poll_write`.
pub trait LiveRoom: Send {
    /// The time between two calls to `handle_beat`.
    fn beat(&self) -> Duration;
    /// Whether the next beat sends no snapshot. With no frame to take, the driver may then put it off
    /// until just before the one after, and need not poll between the two.
    fn is_next_beat_unseen(&self) -> bool {
        false
    }
    /// Memory outside the room's own that its next snapshot will read, for the driver to prefetch.
    fn upcoming_bytes(&self) -> &[u8] {
        &[]
    }
    /// The seat has a new socket, which may replace a live one.
    fn handle_connect(&mut self, seat: Seat);
    fn handle_disconnect(&mut self, seat: Seat);
    /// Follows `handle_disconnect` at once when the socket was lost by a fault of ours. The match
    /// waits for the seat, at no cost to it.
    fn handle_cut_off(&mut self, _seat: Seat) {}
    /// A text frame, or `None` for a ping or pong.
    fn handle_frame(&mut self, now: Instant, seat: Seat, frame: Option<&str>);
    fn handle_beat(&mut self, now: Instant);
    /// A duel's player has left.
    fn handle_leave(&mut self, _seat: Seat) {}
    /// An arena's members are now these. Drain `poll_transmit` before the next `handle_connect`.
    fn handle_roster(&mut self, _roster: &Roster) {}
    /// The operator has closed the match.
    fn handle_close(&mut self) {}
    /// A call into the room has panicked, which voids it. After a second panic, `poll_write` runs
    /// none of the game's code.
    fn handle_panic(&mut self);
    /// The node is to empty: a match in play goes on, and no other begins.
    fn handle_drain(&mut self) {}
    /// The time to drain is up, which voids a match in play.
    fn handle_overdue(&mut self);
    /// The server is stopping: play no further, and write what there is.
    fn handle_halt(&mut self);
    /// The append in flight was committed, or will never be.
    fn handle_appended(&mut self, _committed: bool) {}
    /// The match's result is committed. It may not be the one that this room asked for.
    fn handle_sealed(&mut self, _sealed: Sealed) {}
    /// After a [`Transmit::Close`] the seat counts as disconnected. A snapshot that the socket is
    /// too `congested` for is not kept: a later one supersedes it.
    fn poll_transmit(&mut self, seat: Seat, congested: bool) -> Option<Transmit>;
    fn poll_write(&mut self, _now: Instant) -> Option<Write> {
        None
    }
    /// Whether the room has ended and has nothing more to store.
    fn is_done(&self) -> bool;
}

#[derive(Debug)]
pub enum Transmit {
    /// JSON, for a text frame.
    Snapshot(Bytes),
    Ping,
    Close(Close),
}

/// A committed result.
#[derive(Clone, Debug)]
pub struct Sealed {
    pub version: i64,
    pub result: MatchResult,
    pub state: Box<RawValue>,
}
