//! A room for one match between two seats, which pauses whenever either is away.

use std::time::{Duration, Instant};

use bytes::Bytes;
use ringside_engine::{Game, MatchResult, Outcome, ReplayError, Seat, Simulation, VoidReason};
use serde::{Deserialize, Serialize};
use serde_json::value::{RawValue, to_raw_value};

use crate::frames::InputParser;
use crate::gate::Gate;
use crate::journal::Journal;
use crate::link::{Link, Pings};
use crate::presence::{Presence, Standing, whole_ms};
use crate::resumption::pack;
use crate::stencil::{Signals, Stencil};
use crate::wire::{Room, Status};
use crate::{CloseCode, LiveRoom, Resumption, Sealed, Transmit, Write};

/// A game of over 20 Hz gets more, one for every second tick, so that fast things do not jump.
const SNAPSHOTS_PER_SECOND: u32 = 10;

/// What a duel starts from.
pub struct Opening {
    pub room: Room,
    /// Not read if the match is `resumed`.
    pub checkpoint: Vec<u8>,
    /// The time that the seats have left to connect.
    pub setup_left: Duration,
    /// Whether another room may have to go on from this one's last commit.
    pub is_resumable: bool,
    pub resumed: Option<Resumption>,
}

/// # Errors
/// When the checkpoint is not one of `G`'s.
pub fn open<G: Game>(now: Instant, opening: Opening) -> Result<Box<dyn LiveRoom>, ReplayError> {
    const { assert!(G::SEATS == 2 && G::SEATS_MAX == 2, "a duel has two seats") };
    let Opening { room, checkpoint, setup_left, is_resumable, resumed } = opening;
    let checkpoint = resumed.as_ref().map_or(&checkpoint, |resumed| &resumed.checkpoint);
    let simulation = Simulation::<G>::restore(checkpoint)?;
    let tick = simulation.state().tick();
    // No match gets this far, and from near the type's end the next tick could not be counted.
    i32::try_from(tick).map_err(|_| ReplayError::Checkpoint)?;
    let (presence, acks) = match resumed {
        None => (Presence::new(setup_left), [0; 2]),
        Some(resumed) => {
            let Carried { acks, standing } = resumed.unpack().unwrap_or_else(|| Carried {
                acks: [0, 1].map(|seat| resumed.seqs.get(seat).copied().unwrap_or(0)),
                standing: Standing::presumed(tick),
            });
            (Presence::resume(setup_left, &standing, resumed.absences), acks)
        }
    };
    let (mut journal, mut shown) = (Journal::new(now, tick, None, is_resumable), Shown::Live);
    if let Some(result) = simulation.state().finish() {
        journal.decide(result);
        shown = Shown::Nothing;
    }
    let corner = |ack| Corner {
        link: Link::new(now, Pings::WhenSilent),
        parser: InputParser::new(),
        gate: Gate::new(ack),
        due: None,
    };
    Ok(Box::new(Duel {
        presence,
        corners: acks.map(corner),
        simulation,
        journal,
        stencil: Stencil::new(room),
        shown,
        beats: 0,
    }))
}

struct Duel<G: Game> {
    presence: Presence,
    /// By seat.
    corners: [Corner<G>; 2],
    simulation: Simulation<G>,
    journal: Journal<G>,
    stencil: Stencil,
    shown: Shown,
    beats: u32,
}

struct Corner<G: Game> {
    link: Link,
    parser: InputParser<G::Input>,
    gate: Gate<G::Input>,
    /// A snapshot that is yet to be sent.
    due: Option<Bytes>,
}

/// The state that snapshots have.
enum Shown {
    Live,
    /// The one before an uncommitted result, or the one that was sealed.
    Still(Box<RawValue>),
    /// There is none that may be shown, so no snapshot goes out before the result.
    Nothing,
}

#[derive(Serialize, Deserialize)]
struct Carried {
    acks: [u64; 2],
    standing: Standing,
}

impl<G: Game> LiveRoom for Duel<G> {
    fn beat(&self) -> Duration {
        Duration::from_secs(1) / G::TICKS_PER_SECOND
    }

    fn is_next_beat_unseen(&self) -> bool {
        !self.is_snapshot_due()
    }

    fn upcoming_bytes(&self) -> &[u8] {
        self.stencil.text()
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
        corner.due = None;
        self.notice_drop(seat);
    }

    fn handle_cut_off(&mut self, seat: Seat) {
        if self.journal.is_playing() {
            self.presence.excuse(seat);
        }
        self.journal.doubt_win();
    }

    fn handle_frame(&mut self, now: Instant, seat: Seat, frame: Option<&str>) {
        let Corner { link, parser, gate, .. } = &mut self.corners[usize::from(seat)];
        link.hear(now, frame, |frame| {
            parser.parse(frame).map(|frame| gate.accept(frame, self.presence.is_paused()))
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
        if self.is_snapshot_due() {
            self.publish();
        }
        self.beats += 1;
    }

    fn handle_leave(&mut self, seat: Seat) {
        self.journal.decide(match self.presence.void_reason() {
            Some(reason) if !self.presence.has_started() => MatchResult::void(reason),
            _ => MatchResult::win(1 - seat, MatchResult::RESIGNED),
        });
    }

    fn handle_close(&mut self) {
        self.journal.decide(MatchResult::void(VoidReason::Closed));
    }

    fn handle_panic(&mut self) {
        if self.journal.is_playing() {
            self.journal.decide(MatchResult::void(VoidReason::InternalError));
        } else {
            self.journal.give_up(VoidReason::InternalError);
            if matches!(self.shown, Shown::Live) {
                self.shown = Shown::Nothing;
            }
        }
    }

    fn handle_overdue(&mut self) {
        self.journal.decide(MatchResult::void(VoidReason::ServerRestart));
    }

    fn handle_halt(&mut self) {
        self.journal.halt();
    }

    fn handle_appended(&mut self, committed: bool) {
        self.journal.handle_appended(committed);
    }

    fn handle_sealed(&mut self, Sealed { version, result, state }: Sealed) {
        let room = self.stencil.room_mut();
        room.status = if result.outcome == Outcome::Void { Status::Void } else { Status::Finished };
        (room.version, room.result, room.invite) = (version, Some(result), None);
        self.shown = Shown::Still(state);
        self.journal.handle_sealed();
        self.publish();
        for corner in &mut self.corners {
            corner.link.close(CloseCode::MatchOver.because("the match is over"));
        }
    }

    fn poll_transmit(&mut self, seat: Seat, congested: bool) -> Option<Transmit> {
        let corner = &mut self.corners[usize::from(seat)];
        // Nothing supersedes the snapshot with the result.
        if let Some(json) = corner.due.take().filter(|_| !congested || self.journal.is_over()) {
            return Some(Transmit::Snapshot(json));
        }
        corner.link.poll_transmit(congested)
    }

    fn poll_write(&mut self, now: Instant) -> Option<Write> {
        let carry = || {
            let acks = self.corners.each_ref().map(|corner| corner.gate.ack);
            pack(&Carried { acks, standing: self.presence.standing() })
        };
        self.journal.poll_write(now, || &self.simulation, self.presence.absences(), carry)
    }

    fn is_done(&self) -> bool {
        self.journal.is_done()
    }
}

impl<G: Game> Duel<G> {
    fn play(&mut self, beat: Duration) {
        let inputs = self.corners.each_mut().map(|Corner { gate, .. }| (gate.ack, gate.take(beat)));
        if self.journal.is_too_far_ahead(self.simulation.state().tick()) {
            return self.presence.hold(beat);
        }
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
            let before = to_raw_value(self.simulation.state()).expect("a game's state serializes");
            self.shown = Shown::Still(before);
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

    fn is_snapshot_due(&self) -> bool {
        self.beats.is_multiple_of((G::TICKS_PER_SECOND / SNAPSHOTS_PER_SECOND).clamp(1, 2))
    }

    fn publish(&mut self) {
        let is_playing = self.journal.is_playing();
        let signals = Signals {
            connected: self.corners.each_ref().map(|corner| corner.link.is_open()),
            waiting: is_playing && self.presence.is_paused(),
            has_started: self.presence.has_started(),
            grace: self.presence.grace().filter(|_| is_playing).map(whole_ms),
            settling: self.journal.is_settling(),
        };
        let acks = self.corners.each_ref().map(|corner| corner.gate.ack);
        let snapshots = match &self.shown {
            Shown::Live => self.stencil.print(signals, self.simulation.state(), acks),
            Shown::Still(state) => self.stencil.print(signals, state, acks),
            Shown::Nothing => return,
        };
        for (corner, snapshot) in self.corners.iter_mut().zip(snapshots) {
            corner.due = corner.link.is_open().then_some(snapshot);
        }
    }
}
