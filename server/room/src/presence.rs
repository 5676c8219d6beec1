//! Who is connected, whether play may go on, and when an absence decides the match.
//!
//! Time here is counted in the room's own beats, so a stall of ours is charged to nobody.

use std::time::Duration;

use ringside_engine::{MatchResult, Seat, Tick, VoidReason};

use crate::wire::Absence;

pub const ABSENCE_PER_DROP_MAX: Duration = Duration::from_secs(15);
const ABSENCE_PER_MATCH_MAX: Duration = Duration::from_secs(20);
/// Makes dropping the connection too dear to use as a parry.
const DROP_COST_MIN: Duration = Duration::from_secs(2);
/// Warns both players that play is about to go on.
const RESUME_DELAY: Duration = Duration::from_secs(1);

pub(crate) struct Presence {
    seats: Vec<Attendance>,
    /// The time left to connect, until all seats have been connected together.
    setup_left: Option<Duration>,
    resume_in: Duration,
    absences: Vec<Absence>,
}

#[derive(Clone, Default)]
struct Attendance {
    connected: bool,
    /// What earlier drops have cost.
    spent: Duration,
    away: Option<Away>,
}

#[derive(Clone)]
struct Away {
    length: Duration,
    /// The part of `length` in which an opponent was kept waiting.
    charged: Duration,
    /// Its place in `absences`.
    record: usize,
}

impl Presence {
    pub fn new(seats: Seat, setup_left: Duration) -> Self {
        Self {
            seats: vec![Attendance::default(); usize::from(seats)],
            setup_left: Some(setup_left),
            resume_in: Duration::ZERO,
            absences: Vec::new(),
        }
    }

    pub fn connect(&mut self, seat: Seat) {
        let attendance = &mut self.seats[usize::from(seat)];
        attendance.connected = true;
        if let Some(away) = attendance.away.take() {
            attendance.spent += away.charged.max(DROP_COST_MIN);
            self.resume_in = RESUME_DELAY;
        }
        if self.connected().all(|connected| connected) {
            self.setup_left = None;
        }
    }

    pub fn disconnect(&mut self, seat: Seat, tick: Tick) {
        let has_started = self.has_started();
        let attendance = &mut self.seats[usize::from(seat)];
        if std::mem::take(&mut attendance.connected) && has_started {
            let record = self.absences.len();
            attendance.away =
                Some(Away { length: Duration::ZERO, charged: Duration::ZERO, record });
            self.absences.push(Absence { seat, tick, length_ms: 0 });
        }
    }

    /// Lets one beat pass, and returns the result if that ends the match.
    pub fn advance(&mut self, beat: Duration) -> Option<MatchResult> {
        self.resume_in = self.resume_in.saturating_sub(beat);
        if let Some(left) = &mut self.setup_left {
            *left = left.saturating_sub(beat);
            return left.is_zero().then_some(MatchResult::void(VoidReason::SetupFailed));
        }
        let waiting_seat = (0..).zip(self.connected()).find(|&(_, connected)| connected);
        for away in self.seats.iter_mut().filter_map(|attendance| attendance.away.as_mut()) {
            away.length += beat;
            if waiting_seat.is_some() {
                away.charged += beat;
            }
            self.absences[away.record].length_ms = whole_ms(away.length);
        }
        self.grace().filter(Duration::is_zero).map(|_| match waiting_seat {
            Some((seat, _)) => MatchResult::win(seat, MatchResult::FORFEIT),
            None => MatchResult::void(VoidReason::BothAbsent),
        })
    }

    /// The time left before the pause ends the match.
    pub fn grace(&self) -> Option<Duration> {
        let limits = self.seats.iter().filter_map(|Attendance { spent, away, .. }| {
            let away = away.as_ref()?;
            let budget_left = ABSENCE_PER_MATCH_MAX.saturating_sub(*spent + away.charged);
            Some(budget_left.min(ABSENCE_PER_DROP_MAX.saturating_sub(away.length)))
        });
        self.setup_left.or(limits.min())
    }

    pub fn is_paused(&self) -> bool {
        !self.resume_in.is_zero() || self.connected().any(|connected| !connected)
    }

    pub fn has_started(&self) -> bool {
        self.setup_left.is_none()
    }

    pub fn connected(&self) -> impl Iterator<Item = bool> {
        self.seats.iter().map(|attendance| attendance.connected)
    }

    pub fn absences(&self) -> &[Absence] {
        &self.absences
    }
}

pub(crate) fn whole_ms(duration: Duration) -> u32 {
    u32::try_from(duration.as_millis()).expect("a match lasts minutes")
}
