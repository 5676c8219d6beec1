//! A room for one match between two seats, which pauses whenever either is away.

use std::time::{Duration, Instant};

use ringside_engine::{Game, MatchResult, Outcome, ReplayError, Seat, Simulation, VoidReason};
use serde_json::value::{RawValue, to_raw_value};

use crate::frames::InputFrame;
use crate::gate::Gate;
use crate::journal::Journal;
use crate::link::{Link, Pings};
use crate::presence::{Presence, whole_ms};
use crate::wire::{Room, Snapshot, Status};
use crate::{CloseCode, LiveRoom, Sealed, Transmit, Write};

const SNAPSHOTS_PER_SECOND: u32 = 10;
/// Fits a boxing snapshot, which saves growing the buffer.
const SNAPSHOT_BYTES_USUAL: usize = 1280;

/// What a duel starts from.
pub struct Opening {
    pub room: Room,
    pub checkpoint: Vec<u8>,
    /// The time that the seats have left to connect.
    pub setup_left: Duration,
}

/// # Errors
/// When the checkpoint is not one of `G`'s.
pub fn open<G: Game>(now: Instant, opening: Opening) -> Result<Box<dyn LiveRoom>, ReplayError> {
    const { assert!(G::SEATS == 2 && G::SEATS_MAX == 2, "a duel has two seats") };
    let simulation = Simulation::<G>::restore(&opening.checkpoint)?;
    let snapshot = Snapshot {
        tag: "state",
        room: Room { state: Some(show(simulation.state())), ..opening.room },
        ack: 0,
        connected: Vec::new(),
        waiting: true,
        has_started: false,
        grace: None,
        settling: false,
    };
    let corner = || Corner {
        link: Link::new(now, Pings::WhenSilent),
        gate: Gate::new(),
        snapshot_due: false,
    };
    Ok(Box::new(Duel {
        presence: Presence::new(G::SEATS, opening.setup_left),
        corners: [corner(), corner()],
        journal: Journal::new(now, simulation.state().tick(), None),
        simulation,
        snapshot,
        beats: 0,
    }))
}

struct Duel<G: Game> {
    presence: Presence,
    /// By seat.
    corners: [Corner<G>; 2],
    simulation: Simulation<G>,
    journal: Journal<G>,
    /// All that is shown. Its state lags the simulation's when that holds an uncommitted result.
    snapshot: Snapshot,
    beats: u32,
}

struct Corner<G: Game> {
    link: Link,
    gate: Gate<G::Input>,
    snapshot_due: bool,
}

impl<G: Game> LiveRoom for Duel<G> {
    fn beat(&self) -> Duration {
        Duration::from_secs(1) / G::TICKS_PER_SECOND
    }

    fn handle_connect(&mut self, seat: Seat) {
        self.corners[usize::from(seat)].link.connect();
        if self.journal.is_playing() {
            self.presence.connect(seat);
        }
    }

    fn handle_disconnect(&mut self, seat: Seat) {
        let corner = &mut self.corners[usize::from(seat)];
        corner.link.disconnect();
        corner.snapshot_due = false;
        self.notice_drop(seat);
    }

    fn handle_frame(&mut self, now: Instant, seat: Seat, frame: Option<&str>) {
        let Corner { link, gate, .. } = &mut self.corners[usize::from(seat)];
        link.hear(now, frame, |frame| {
            InputFrame::parse(frame).map(|frame| gate.accept(frame, self.presence.is_paused()))
        });
        self.notice_drop(seat);
    }

    fn handle_beat(&mut self, now: Instant) {
        let beat = self.beat();
        self.journal.advance(now, beat);
        for seat in 0..G::SEATS {
            self.corners[usize::from(seat)].link.advance(now, beat);
            self.notice_drop(seat);
        }
        if self.journal.is_playing() {
            self.play(beat);
        }
        if self.beats.is_multiple_of(G::TICKS_PER_SECOND.div_ceil(SNAPSHOTS_PER_SECOND)) {
            self.publish();
        }
        self.beats += 1;
    }

    fn handle_leave(&mut self, seat: Seat) {
        self.journal.decide(if self.presence.has_started() {
            MatchResult::win(1 - seat, MatchResult::RESIGNED)
        } else {
            MatchResult::void(VoidReason::SetupFailed)
        });
    }

    fn handle_close(&mut self) {
        self.journal.decide(MatchResult::void(VoidReason::Closed));
    }

    fn handle_panic(&mut self) {
        if self.journal.is_playing() {
            self.journal.decide(MatchResult::void(VoidReason::InternalError));
        } else {
            self.journal.give_up();
        }
    }

    fn handle_halt(&mut self) {
        self.journal.halt();
    }

    fn handle_appended(&mut self, committed: bool) {
        self.journal.handle_appended(committed);
    }

    fn handle_sealed(&mut self, Sealed { version, result, state }: Sealed) {
        let room = &mut self.snapshot.room;
        room.status = if result.outcome == Outcome::Void { Status::Void } else { Status::Finished };
        (room.version, room.result, room.state) = (version, Some(result), Some(state));
        room.invite = None;
        self.journal.handle_sealed();
        self.publish();
        for corner in &mut self.corners {
            corner.link.close(CloseCode::MatchOver.because("the match is over"));
        }
    }

    fn poll_transmit(&mut self, seat: Seat, congested: bool) -> Option<Transmit> {
        let corner = &mut self.corners[usize::from(seat)];
        // Nothing supersedes the snapshot with the result.
        if std::mem::take(&mut corner.snapshot_due) && (!congested || self.journal.is_over()) {
            (self.snapshot.room.seat, self.snapshot.ack) = (Some(seat), corner.gate.ack);
            let mut json = Vec::with_capacity(SNAPSHOT_BYTES_USUAL);
            serde_json::to_writer(&mut json, &self.snapshot).expect("a snapshot serializes");
            return Some(Transmit::Snapshot(json));
        }
        corner.link.poll_transmit(congested)
    }

    fn poll_write(&mut self, now: Instant) -> Option<Write> {
        self.journal.poll_write(now, || &self.simulation, self.presence.absences())
    }

    fn is_done(&self) -> bool {
        self.journal.is_done()
    }
}

impl<G: Game> Duel<G> {
    fn play(&mut self, beat: Duration) {
        let inputs = self.corners.each_mut().map(|Corner { gate, .. }| (gate.ack, gate.take(beat)));
        if self.presence.is_paused() {
            if let Some(result) = self.presence.advance(beat) {
                self.journal.decide(result);
            }
            return;
        }
        // Stepping a copy keeps the record whole if the rules panic.
        let mut next = self.simulation.clone();
        let events = next.play((0..).zip(inputs).map(|(seat, (seq, input))| (seat, seq, input)));
        if let Some(result) = next.state().finish() {
            self.snapshot.room.state = Some(show(self.simulation.state()));
            self.journal.decide(result);
        }
        self.journal.events.extend(events);
        self.simulation = next;
    }

    fn notice_drop(&mut self, seat: Seat) {
        if self.journal.is_playing() && !self.corners[usize::from(seat)].link.is_open() {
            self.presence.disconnect(seat, self.simulation.state().tick());
        }
    }

    fn publish(&mut self) {
        let is_playing = self.journal.is_playing();
        let snapshot = &mut self.snapshot;
        if is_playing {
            snapshot.room.state = Some(show(self.simulation.state()));
        }
        snapshot.waiting = is_playing && self.presence.is_paused();
        snapshot.grace = self.presence.grace().filter(|_| is_playing).map(whole_ms);
        snapshot.has_started = self.presence.has_started();
        snapshot.settling = self.journal.is_settling();
        snapshot.connected.clear();
        for corner in &mut self.corners {
            corner.snapshot_due = corner.link.is_open();
            snapshot.connected.push(corner.snapshot_due);
        }
    }
}

fn show<G: Game>(state: &G) -> Box<RawValue> {
    to_raw_value(state).expect("a game's state serializes")
}
