//! What a match has yet to store, and how far it is from a committed result.
//!
//! One write is in flight at a time. While it is, events gather here for the next, so an outage
//! costs a room only its events in memory and the log can have no gap.

use std::time::{Duration, Instant};

use ringside_engine::{Event, Game, MatchResult, Outcome, Seat, Simulation, Tick, VoidReason};
use serde::Serialize;
use serde_json::value::RawValue;
use uuid::Uuid;

use crate::json::with_json;
use crate::wire::Absence;

const APPEND_PERIOD: Duration = Duration::from_millis(500);
const STALL_MAX: Duration = Duration::from_secs(2);
/// In the room's beats. A forwarder that freezes is noticed by its silence.
const CUT_OFF_NOTICED_WITHIN: Duration = Duration::from_secs(1);
/// Postgres may be away for 30 s. The rest is for an attempt that hangs, and the retry after it.
const WRITE_WAIT_MAX: Duration = Duration::from_secs(35);
/// Saves growing the buffer.
const EVENT_BYTES_USUAL: usize = 80;
/// About the most that resuming a match undoes.
const LEAD_MS_MAX: u32 = 1500;

/// What a room needs stored.
#[derive(Clone, Debug)]
pub enum Write {
    /// An arena's next round. It is answered as an append is.
    Begin(Beginning),
    Append(Append),
    /// Ends the match after `last`, or without one at its last commit.
    Seal {
        last: Option<Append>,
        result: MatchResult,
    },
}

#[derive(Clone, Debug)]
pub struct Beginning {
    pub setup: Box<RawValue>,
    pub initial: Box<RawValue>,
    pub checkpoint: Vec<u8>,
    /// Who is there from the start. No append repeats them.
    pub seated: Vec<Seated>,
}

/// A stretch of a match: its events, and the checkpoint that they lead to.
#[derive(Clone, Debug)]
pub struct Append {
    pub from_tick: Tick,
    pub tick: Tick,
    pub checkpoint: Vec<u8>,
    /// JSON: `[[tick, seat, seq, input], ...]`.
    pub events: String,
    /// Who joined in this stretch.
    pub seated: Vec<Seated>,
    /// All absences so far.
    pub absences: Vec<Absence>,
    /// For a [`Resumption`](crate::Resumption), and opaque. Empty unless the room is resumable.
    pub carried: Vec<u8>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Seated {
    pub seat: Seat,
    pub guest_id: Uuid,
    pub name: String,
}

pub(crate) struct Journal<G: Game> {
    pub events: Vec<Event<G::Input>>,
    pub seated: Vec<Seated>,
    beginning: Option<Box<Beginning>>,
    stage: Stage,
    is_resumable: bool,
    committed_tick: Tick,
    /// Where the next append starts.
    from_tick: Tick,
    last_beat: Instant,
    since_append: Duration,
    since_decision: Duration,
    in_flight_since: Option<Instant>,
}

/// Whether a result would be unfair to a loser whose inputs had stopped arriving.
pub fn is_won_by_play(result: &MatchResult) -> bool {
    result.outcome == Outcome::Win && !result.is_attested()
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

impl<G: Game> Journal<G> {
    /// With no `beginning`, the match is stored already, as far as `from_tick`.
    pub fn new(
        now: Instant,
        from_tick: Tick,
        beginning: Option<Beginning>,
        is_resumable: bool,
    ) -> Self {
        Self {
            events: Vec::new(),
            seated: Vec::new(),
            beginning: beginning.map(Box::new),
            stage: Stage::Playing,
            is_resumable,
            committed_tick: from_tick,
            from_tick,
            last_beat: now,
            since_append: Duration::ZERO,
            since_decision: Duration::ZERO,
            in_flight_since: None,
        }
    }

    /// Call before each beat's play: it voids the match on a fault of ours. Paused beats count
    /// towards an append too, since a room learns that it was fenced only by writing.
    pub fn advance(&mut self, now: Instant, beat: Duration) {
        if now - std::mem::replace(&mut self.last_beat, now) > STALL_MAX + beat {
            self.decide(MatchResult::void(VoidReason::Stall));
        }
        if self.in_flight_since.is_some_and(|since| now - since > WRITE_WAIT_MAX) {
            self.decide(MatchResult::void(VoidReason::StorageUnavailable));
        }
        self.since_append += beat;
        if self.is_settling() {
            self.since_decision += beat;
        }
    }

    /// Whether a match at `tick` must wait for a commit, lest resuming it undo too much.
    pub fn is_too_far_ahead(&self, tick: Tick) -> bool {
        self.is_resumable && tick - self.committed_tick >= LEAD_MS_MAX * G::TICKS_PER_SECOND / 1000
    }

    /// Ends the match where it stands. The first decision holds.
    pub fn decide(&mut self, result: MatchResult) {
        if self.is_playing() {
            self.stage = Stage::Settling { result, log_broken: false };
        }
    }

    /// Voids the match whatever was decided, since what would show that cannot be stored.
    pub fn give_up(&mut self, reason: VoidReason) {
        if !self.is_over() {
            self.stage = Stage::Settling { result: MatchResult::void(reason), log_broken: true };
        }
    }

    /// Call when a player is lost by a fault of ours, which may have left them defenceless for a
    /// moment. It voids a win that has just come, unless that is already being stored.
    pub fn doubt_win(&mut self) {
        if let Stage::Settling { result, .. } = &self.stage
            && is_won_by_play(result)
            && self.since_decision <= CUT_OFF_NOTICED_WITHIN
        {
            self.give_up(VoidReason::ServerRestart);
        }
    }

    pub fn halt(&mut self) {
        if self.is_playing() {
            self.stage = Stage::Halting;
        }
    }

    pub fn handle_appended(&mut self, committed: bool) {
        self.in_flight_since = None;
        if committed {
            self.committed_tick = self.from_tick;
        } else {
            self.give_up(VoidReason::InternalError);
        }
    }

    pub fn handle_sealed(&mut self) {
        self.stage = Stage::Over;
    }

    /// Neither `simulation` nor `carry` is called once the journal has given up.
    pub fn poll_write<'a>(
        &mut self,
        now: Instant,
        simulation: impl FnOnce() -> &'a Simulation<G>,
        absences: &[Absence],
        carry: impl FnOnce() -> Vec<u8>,
    ) -> Option<Write> {
        if self.in_flight_since.is_some() {
            return None;
        }
        let write = match (self.beginning.take(), &self.stage) {
            (Some(beginning), _) => {
                Write::Begin(Beginning { seated: std::mem::take(&mut self.seated), ..*beginning })
            }
            (None, Stage::Playing) if self.since_append >= APPEND_PERIOD => {
                Write::Append(self.take_append(simulation(), absences, carry))
            }
            (None, Stage::Halting) => {
                let append = self.take_append(simulation(), absences, carry);
                self.stage = Stage::Halted;
                Write::Append(append)
            }
            (None, Stage::Settling { result, log_broken }) => Write::Seal {
                result: result.clone(),
                last: (!log_broken).then(|| self.take_append(simulation(), absences, Vec::new)),
            },
            (None, Stage::Playing | Stage::Halted | Stage::Over) => return None,
        };
        self.in_flight_since = Some(now);
        Some(write)
    }

    pub fn is_playing(&self) -> bool {
        matches!(self.stage, Stage::Playing)
    }

    pub fn is_settling(&self) -> bool {
        matches!(self.stage, Stage::Settling { .. })
    }

    pub fn is_over(&self) -> bool {
        matches!(self.stage, Stage::Over)
    }

    /// Whether there is nothing more to store.
    pub fn is_done(&self) -> bool {
        self.is_over() || (matches!(self.stage, Stage::Halted) && self.in_flight_since.is_none())
    }

    fn take_append(
        &mut self,
        simulation: &Simulation<G>,
        absences: &[Absence],
        carry: impl FnOnce() -> Vec<u8>,
    ) -> Append {
        let mut events = Vec::with_capacity(2 + EVENT_BYTES_USUAL * self.events.len());
        events.push(b'[');
        for Event { tick, seat, seq, input } in &self.events {
            with_json(&(tick, seat, seq, input), |json| events.extend_from_slice(json));
            events.push(b',');
        }
        events.pop_if(|last| *last == b',');
        events.push(b']');
        let append = Append {
            from_tick: self.from_tick,
            tick: simulation.state().tick(),
            checkpoint: simulation.checkpoint(),
            events: String::from_utf8(events).expect("JSON is text"),
            carried: if self.is_resumable { carry() } else { Vec::new() },
            // Only from here on, when the game's code can no longer panic, is anything given up.
            seated: std::mem::take(&mut self.seated),
            absences: absences.to_vec(),
        };
        self.events.clear();
        (self.from_tick, self.since_append) = (append.tick, Duration::ZERO);
        append
    }
}
