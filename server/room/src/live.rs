//! The room itself: takes what happens, and says what to send and what to store.

use std::time::{Duration, Instant};

use ringside_engine::{Game, MatchResult, Outcome, ReplayError, Seat, Simulation, VoidReason};
use serde_json::value::{RawValue, to_raw_value};

use crate::frames::InputFrame;
use crate::gate::Gate;
use crate::journal::Journal;
use crate::presence::{Presence, whole_ms};
use crate::wire::{Room, Snapshot, Status};
use crate::{Close, CloseCode, Write};

const SNAPSHOTS_PER_SECOND: u32 = 10;
const STALL_MAX: Duration = Duration::from_secs(2);
/// Postgres may be away for 30 s. The rest is for the retry that finds it back.
const WRITE_WAIT_MAX: Duration = Duration::from_secs(32);
const PING_PERIOD: Duration = Duration::from_secs(1);
const SILENCE_MAX: Duration = Duration::from_secs(3);
/// Fits a boxing snapshot, which saves growing the buffer.
const SNAPSHOT_BYTES_USUAL: usize = 1280;

/// A room of any game.
///
/// Every [`beat`](Self::beat), the driver passes on what the sockets have received, calls
/// `handle_beat`, and then drains `poll_transmit` for each seat and `poll_write`.
pub trait LiveRoom: Send {
    /// The time between two calls to `handle_beat`.
    fn beat(&self) -> Duration;
    /// The seat has a new socket, which may replace a live one.
    fn handle_connect(&mut self, seat: Seat);
    fn handle_disconnect(&mut self, seat: Seat);
    /// A text frame, or `None` for a ping or pong.
    fn handle_frame(&mut self, now: Instant, seat: Seat, frame: Option<&str>);
    fn handle_leave(&mut self, seat: Seat);
    /// The operator has closed the room.
    fn handle_close(&mut self);
    fn handle_beat(&mut self, now: Instant);
    /// A call into the room has panicked, which voids it. After a second panic, `poll_write` runs
    /// none of the game's code.
    fn handle_panic(&mut self);
    /// The server is stopping: play no further, and write what there is.
    fn handle_halt(&mut self);
    /// The append in flight was committed, or will never be.
    fn handle_appended(&mut self, committed: bool);
    /// The match's result is committed. It may not be the one that this room asked for.
    fn handle_sealed(&mut self, sealed: Sealed);
    /// After a [`Transmit::Close`] the seat counts as disconnected. A snapshot that the socket is
    /// too `congested` for is not kept: the next one supersedes it.
    fn poll_transmit(&mut self, seat: Seat, congested: bool) -> Option<Transmit>;
    fn poll_write(&mut self, now: Instant) -> Option<Write>;
    /// Whether there is nothing more to store.
    fn is_done(&self) -> bool;
}

#[derive(Debug)]
pub enum Transmit {
    /// JSON, for a text frame.
    Snapshot(Vec<u8>),
    Ping,
    Close(Close),
}

/// What a room starts from.
pub struct Opening {
    pub room: Room,
    pub checkpoint: Vec<u8>,
    /// The time that the seats have left to connect.
    pub setup_left: Duration,
}

/// A committed result.
#[derive(Clone, Debug)]
pub struct Sealed {
    pub version: i64,
    pub result: MatchResult,
    pub state: Box<RawValue>,
}

/// # Errors
/// When the checkpoint is not one of `G`'s.
pub fn open<G: Game>(now: Instant, opening: Opening) -> Result<Box<dyn LiveRoom>, ReplayError> {
    let journal = Journal::<G>::new(Simulation::restore(&opening.checkpoint)?);
    let snapshot = Snapshot {
        tag: "state",
        room: Room { state: Some(show(journal.state())), ..opening.room },
        ack: 0,
        connected: Vec::new(),
        waiting: true,
        has_started: false,
        grace: None,
        settling: false,
    };
    Ok(Box::new(Match {
        stage: Stage::Playing,
        presence: Presence::new(G::SEATS, opening.setup_left),
        gates: (0..G::SEATS).map(|_| Gate::new(now)).collect(),
        lines: (0..G::SEATS).map(|_| None).collect(),
        journal,
        snapshot,
        beats: 0,
        last_beat: now,
    }))
}

struct Match<G: Game> {
    stage: Stage,
    presence: Presence,
    gates: Vec<Gate<G::Input>>,
    lines: Vec<Option<Line>>,
    journal: Journal<G>,
    /// All that is shown. Its state lags the journal's when that holds an uncommitted result.
    snapshot: Snapshot,
    beats: u32,
    last_beat: Instant,
}

enum Stage {
    Playing,
    Halting,
    Halted,
    /// Decided. With `log_broken`, only what is already committed can be part of the record.
    Settling {
        result: MatchResult,
        log_broken: bool,
    },
    Over,
}

/// What is owed to a seat's current socket.
#[derive(Default)]
struct Line {
    silence: Duration,
    since_ping: Duration,
    snapshot_due: bool,
    close: Option<Close>,
}

impl<G: Game> LiveRoom for Match<G> {
    fn beat(&self) -> Duration {
        Duration::from_secs(1) / G::TICKS_PER_SECOND
    }

    fn handle_connect(&mut self, seat: Seat) {
        self.lines[usize::from(seat)] = Some(Line::default());
        if matches!(self.stage, Stage::Playing) {
            self.presence.connect(seat);
        }
    }

    fn handle_disconnect(&mut self, seat: Seat) {
        self.lines[usize::from(seat)] = None;
        self.drop_seat(seat);
    }

    fn handle_frame(&mut self, now: Instant, seat: Seat, frame: Option<&str>) {
        let line = self.lines[usize::from(seat)].as_mut();
        let Some(line) = line.filter(|line| line.close.is_none()) else { return };
        (line.silence, line.since_ping) = (Duration::ZERO, Duration::ZERO);
        let gate = &mut self.gates[usize::from(seat)];
        let accepted = gate.admit(now).and_then(|admitted| {
            if let Some(frame) = frame.filter(|_| admitted) {
                gate.accept(InputFrame::parse(frame)?, self.presence.is_paused());
            }
            Ok(())
        });
        if let Err(close) = accepted {
            self.close(seat, close);
        }
    }

    fn handle_leave(&mut self, seat: Seat) {
        self.decide(if self.presence.has_started() {
            MatchResult::win(1 - seat, MatchResult::RESIGNED)
        } else {
            MatchResult::void(VoidReason::SetupFailed)
        });
    }

    fn handle_close(&mut self) {
        self.decide(MatchResult::void(VoidReason::Closed));
    }

    fn handle_beat(&mut self, now: Instant) {
        let beat = self.beat();
        if now - std::mem::replace(&mut self.last_beat, now) > STALL_MAX + beat {
            self.decide(MatchResult::void(VoidReason::Stall));
        }
        if self.journal.in_flight_since.is_some_and(|since| now - since > WRITE_WAIT_MAX) {
            self.decide(MatchResult::void(VoidReason::StorageUnavailable));
        }
        self.watch_lines(beat);
        if matches!(self.stage, Stage::Playing) {
            self.play(beat);
        }
        if self.beats.is_multiple_of(G::TICKS_PER_SECOND.div_ceil(SNAPSHOTS_PER_SECOND)) {
            self.publish();
        }
        self.beats += 1;
    }

    fn handle_panic(&mut self) {
        match self.stage {
            Stage::Playing => self.decide(MatchResult::void(VoidReason::InternalError)),
            _ => self.give_up(),
        }
    }

    fn handle_halt(&mut self) {
        if matches!(self.stage, Stage::Playing) {
            self.stage = Stage::Halting;
        }
    }

    fn handle_appended(&mut self, committed: bool) {
        self.journal.in_flight_since = None;
        if !committed {
            self.give_up();
        }
    }

    fn handle_sealed(&mut self, Sealed { version, result, state }: Sealed) {
        let room = &mut self.snapshot.room;
        room.status = if result.outcome == Outcome::Void { Status::Void } else { Status::Finished };
        (room.version, room.result, room.state) = (version, Some(result), Some(state));
        room.invite = None;
        self.stage = Stage::Over;
        self.publish();
        for line in self.lines.iter_mut().flatten() {
            line.close = Some(CloseCode::MatchOver.because("the match is over"));
        }
    }

    fn poll_transmit(&mut self, seat: Seat, congested: bool) -> Option<Transmit> {
        let slot = &mut self.lines[usize::from(seat)];
        let line = slot.as_mut()?;
        let is_last = matches!(self.stage, Stage::Over);
        if std::mem::take(&mut line.snapshot_due) && (!congested || is_last) {
            self.snapshot.room.seat = Some(seat);
            self.snapshot.ack = self.gates[usize::from(seat)].ack;
            let mut json = Vec::with_capacity(SNAPSHOT_BYTES_USUAL);
            serde_json::to_writer(&mut json, &self.snapshot).expect("a snapshot serializes");
            return Some(Transmit::Snapshot(json));
        }
        if let Some(close) = line.close.take() {
            *slot = None;
            return Some(Transmit::Close(close));
        }
        if line.since_ping >= PING_PERIOD && !congested {
            line.since_ping = Duration::ZERO;
            return Some(Transmit::Ping);
        }
        None
    }

    fn poll_write(&mut self, now: Instant) -> Option<Write> {
        if self.journal.in_flight_since.is_some() {
            return None;
        }
        let is_due = self.journal.is_due();
        let mut append = || self.journal.take_append(self.presence.absences());
        let write = match &self.stage {
            Stage::Playing if is_due => Write::Append(append()),
            Stage::Halting => {
                self.stage = Stage::Halted;
                Write::Append(append())
            }
            Stage::Settling { result, log_broken } => {
                Write::Seal { last: (!log_broken).then(append), result: result.clone() }
            }
            Stage::Playing | Stage::Halted | Stage::Over => return None,
        };
        self.journal.in_flight_since = Some(now);
        Some(write)
    }

    fn is_done(&self) -> bool {
        match self.stage {
            Stage::Over => true,
            Stage::Halted => self.journal.in_flight_since.is_none(),
            Stage::Playing | Stage::Halting | Stage::Settling { .. } => false,
        }
    }
}

impl<G: Game> Match<G> {
    fn watch_lines(&mut self, beat: Duration) {
        for seat in 0..G::SEATS {
            let Some(line) = &mut self.lines[usize::from(seat)] else { continue };
            line.since_ping += beat;
            line.silence += beat;
            if line.silence > SILENCE_MAX {
                self.close(seat, CloseCode::Silent.because("no frame or pong for three seconds"));
            }
        }
    }

    fn play(&mut self, beat: Duration) {
        self.journal.advance(beat);
        let is_paused = self.presence.is_paused();
        let inputs = self.gates.iter_mut().map(|gate| (gate.ack, gate.take(beat)));
        if is_paused {
            inputs.for_each(drop);
            if let Some(result) = self.presence.advance(beat) {
                self.decide(result);
            }
            return;
        }
        let before = self.journal.step(inputs);
        if let Some(result) = self.journal.state().finish() {
            self.snapshot.room.state = Some(show(before.state()));
            self.stage = Stage::Settling { result, log_broken: false };
        }
    }

    /// Ends the match where it stands. The first decision holds.
    fn decide(&mut self, result: MatchResult) {
        if matches!(self.stage, Stage::Playing) {
            self.stage = Stage::Settling { result, log_broken: false };
        }
    }

    /// Voids the match whatever was decided, since what would show that cannot be stored.
    fn give_up(&mut self) {
        if !matches!(self.stage, Stage::Over) {
            let result = MatchResult::void(VoidReason::InternalError);
            self.stage = Stage::Settling { result, log_broken: true };
        }
    }

    fn close(&mut self, seat: Seat, close: Close) {
        if let Some(line) = &mut self.lines[usize::from(seat)] {
            line.close.get_or_insert(close);
        }
        self.drop_seat(seat);
    }

    fn drop_seat(&mut self, seat: Seat) {
        if matches!(self.stage, Stage::Playing) {
            self.presence.disconnect(seat, self.journal.state().tick());
        }
    }

    fn publish(&mut self) {
        let is_playing = matches!(self.stage, Stage::Playing);
        let snapshot = &mut self.snapshot;
        if is_playing {
            snapshot.room.state = Some(show(self.journal.state()));
        }
        snapshot.waiting = is_playing && self.presence.is_paused();
        snapshot.grace = self.presence.grace().filter(|_| is_playing).map(whole_ms);
        snapshot.has_started = self.presence.has_started();
        snapshot.settling = matches!(self.stage, Stage::Settling { .. });
        snapshot.connected.clear();
        for line in &mut self.lines {
            let open = line.as_mut().filter(|line| line.close.is_none());
            snapshot.connected.push(open.is_some());
            if let Some(line) = open {
                line.snapshot_due = true;
            }
        }
    }
}

fn show<G: Game>(state: &G) -> Box<RawValue> {
    to_raw_value(state).expect("a game's state serializes")
}
