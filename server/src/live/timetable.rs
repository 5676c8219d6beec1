//! When each of a shard's rooms beats.
//!
//! A duel shows every second beat. One that is unseen and has no frame to take is put off, and made
//! just before the next, which saves fetching the room twice. A frame that is read at a seen beat
//! is also acknowledged by the snapshot, and not by a packet of its own. So in its first seconds a
//! room looks for the phase in which its seats' steady frames come just before those beats.

use std::os::fd::RawFd;
use std::time::{Duration, Instant};

use super::readiness::LANES;

/// Rooms beat on multiples of this, so that one wake-up serves many.
const PHASE: Duration = Duration::from_micros(50_000 / LANES as u64);
/// Phases in a snapshot period. New rooms take them in turn, which spreads the work evenly.
const PHASES: u32 = 2 * LANES as u32;
const IDLE_WAKE_PERIOD: Duration = Duration::from_millis(500);
/// A room tries a phase for this many unseen beats. It fits if at least half of them had no frame.
const TRIAL_BEATS: u8 = 4;

pub struct Timetable {
    /// In the order of the rooms, and apart from them so that looking through them is cheap.
    dues: Vec<Due>,
    /// No room is due before this.
    pub next_due: Instant,
    /// Phases count from here.
    origin: Instant,
    next_phase: u32,
}

struct Due {
    at: Instant,
    beat: Duration,
    /// Missed beats are skipped in pairs where the phase of the seen ones matters.
    skip: Duration,
    lane: usize,
    idle: Option<[RawFd; 2]>,
    owed: Option<Instant>,
    search: Search,
}

/// A room moves earlier, a phase at a time, until one fits. There, a frame may still wait for its
/// snapshot longer than TCP holds back an acknowledgement, so it takes the next too if that fits.
///
/// Whatever is sent, it gains one snapshot period at most.
#[derive(Default)]
struct Search {
    phases_left: u8,
    beats: u8,
    quiet_beats: u8,
    has_found: bool,
}

/// What becomes of a beat that is due.
#[derive(Debug, PartialEq)]
pub enum Turn {
    Now,
    PutOff,
    /// It is made now, and the next in another phase, so the sockets must leave this lane.
    Moved {
        from_lane: usize,
    },
}

impl Timetable {
    pub fn new(now: Instant) -> Self {
        Self { dues: Vec::new(), next_due: now, origin: now, next_phase: 0 }
    }

    pub fn add(&mut self, now: Instant, beat: Duration) {
        self.next_phase = (self.next_phase + 1) % PHASES;
        let cycle = PHASE * PHASES;
        let searches = 2 * beat == cycle;
        // Only a search needs such fine phases, and half as many wake the shard half as often.
        let phase = if searches { self.next_phase } else { self.next_phase / 2 * 2 };
        let into_cycle = (now - self.origin).as_nanos() % cycle.as_nanos();
        let at = now - Duration::from_nanos(into_cycle as u64) + PHASE * phase;
        let at = if at < now { at + cycle } else { at };
        self.next_due = self.next_due.min(at);
        self.dues.push(Due {
            at,
            beat,
            skip: if searches { cycle } else { beat },
            lane: phase as usize % LANES,
            idle: None,
            owed: None,
            search: Search {
                phases_left: if searches { PHASES as u8 } else { 0 },
                ..Search::default()
            },
        });
    }

    pub fn swap_remove(&mut self, index: usize) {
        self.dues.swap_remove(index);
    }

    pub fn lane(&self, index: usize) -> usize {
        self.dues[index].lane
    }

    /// Give a room's sockets if its next beat is unseen and they hold nothing unread.
    pub fn set_idle(&mut self, index: usize, sockets: Option<[RawFd; 2]>) {
        self.dues[index].idle = sockets;
    }

    /// When the beat that was put off was due, if one was.
    pub fn take_owed(&mut self, index: usize) -> Option<Instant> {
        self.dues[index].owed.take()
    }

    /// The rooms that are due, last first, because one that ends is replaced by the last.
    pub fn take_due(&mut self, now: Instant) -> Vec<usize> {
        self.next_due = now + IDLE_WAKE_PERIOD;
        let mut indexes = Vec::new();
        for (index, due) in self.dues.iter_mut().enumerate().rev() {
            if due.at <= now {
                indexes.push(index);
                due.at += due.beat;
            }
            // Beats that were missed are skipped, never made up in a burst.
            while due.at <= now {
                due.at += due.skip;
            }
            self.next_due = self.next_due.min(due.at);
        }
        indexes
    }

    /// Call once for each room that is due, when its lane has been asked.
    pub fn turn(&mut self, index: usize, now: Instant, has_news: impl Fn(RawFd) -> bool) -> Turn {
        let due = &mut self.dues[index];
        let Some(sockets) = due.idle.take() else { return Turn::Now };
        let is_quiet = !sockets.into_iter().any(has_news);
        let from_lane = due.lane;
        match due.search.step(is_quiet) {
            Some(Step::Earlier) => (due.at, due.lane) = (due.at - PHASE, from_lane + LANES - 1),
            Some(Step::Later) => (due.at, due.lane) = (due.at + PHASE, from_lane + 1),
            None if is_quiet => {
                due.owed = Some(now);
                return Turn::PutOff;
            }
            None => return Turn::Now,
        }
        due.lane %= LANES;
        self.next_due = self.next_due.min(due.at);
        Turn::Moved { from_lane }
    }
}

enum Step {
    Earlier,
    Later,
}

impl Search {
    /// Call at each unseen beat.
    fn step(&mut self, is_quiet: bool) -> Option<Step> {
        if self.phases_left == 0 && !self.has_found {
            return None;
        }
        self.beats += 1;
        self.quiet_beats += u8::from(is_quiet);
        if self.beats < TRIAL_BEATS {
            return None;
        }
        let Self { phases_left, quiet_beats, has_found, .. } = std::mem::take(self);
        let fits = 2 * quiet_beats >= TRIAL_BEATS;
        if has_found {
            return (!fits).then_some(Step::Later);
        }
        (self.phases_left, self.has_found) = (phases_left - 1, fits);
        Some(Step::Earlier)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const BEAT: Duration = Duration::from_millis(50);

    /// A beat's time in ms, and whether a frame was waiting for it.
    struct Made {
        at: f64,
        has_frame: bool,
    }

    fn with_a_room(beat: Duration) -> (Instant, Timetable) {
        let start = Instant::now();
        let mut timetable = Timetable::new(start);
        assert!(timetable.take_due(start).is_empty());
        timetable.add(start, beat);
        (start, timetable)
    }

    /// Drives one duel for 200 beats, of which the even ones are seen. `has_frame` is asked about
    /// the time since the beat before.
    fn play(beat: Duration, mut has_frame: impl FnMut(f64, f64) -> bool) -> Vec<Made> {
        let (start, mut timetable) = with_a_room(beat);
        let mut made: Vec<Made> = Vec::new();
        for number in 0..200 {
            let now = timetable.dues[0].at;
            assert!(timetable.next_due <= now);
            assert_eq!(timetable.take_due(now), [0]);
            let at = (now - start).as_micros() as f64 / 1000.0;
            let has_frame = has_frame(made.last().map_or(0.0, |last| last.at), at);
            let turn = timetable.turn(0, now, |_| has_frame);
            let due = &mut timetable.dues[0];
            if turn == Turn::PutOff {
                assert!(number % 2 == 1 && !has_frame, "beat {number} was put off");
            }
            assert_eq!(due.owed.take(), (turn == Turn::PutOff).then_some(now));
            if beat == BEAT {
                let phase = (due.at - start).as_micros() / PHASE.as_micros();
                assert_eq!(due.lane, phase as usize % LANES);
            }
            due.idle = (number % 2 == 0).then_some([3, 4]);
            made.push(Made { at, has_frame });
        }
        made
    }

    #[test]
    fn two_steady_seats_are_soon_read_only_at_seen_beats() {
        for first in (0..100).step_by(3) {
            for gap in [0, 1, 10, 24, 37] {
                let sent_by = |time: f64, seat: i32| ((time - f64::from(seat)) / 100.0).floor();
                let made = play(BEAT, |from, to| {
                    [first, first + gap].iter().any(|&seat| sent_by(to, seat) > sent_by(from, seat))
                });
                let unseen = made[80..].iter().skip(1).step_by(2);
                assert_eq!(unseen.filter(|beat| beat.has_frame).count(), 0, "{first} + {gap}");
            }
        }
    }

    #[test]
    fn whatever_is_sent_a_room_gains_one_snapshot_period_at_most_and_then_stays() {
        for seed in 0..500 {
            let mut dice = fastrand::Rng::with_seed(seed);
            let chance = dice.f64() * 1.2 - 0.1;
            let made = play(BEAT, |_, _| dice.f64() < chance);
            let gained = 199.0 * 50.0 - (made[199].at - made[0].at);
            assert!((0.0..=100.0).contains(&gained), "seed {seed} gained {gained} ms");
            for (number, pair) in made.windows(2).enumerate() {
                let allowed = if number < 80 { 37.5..=62.5 } else { 50.0..=50.0 };
                assert!(allowed.contains(&(pair[1].at - pair[0].at)), "seed {seed}, beat {number}");
            }
        }
    }

    #[test]
    fn a_room_of_another_rate_keeps_its_phase() {
        let made = play(Duration::from_millis(20), |_, _| true);
        assert!(made.windows(2).all(|pair| pair[1].at - pair[0].at == 20.0));
    }

    #[test]
    fn missed_beats_are_skipped_and_seen_ones_keep_their_phase() {
        let slow = BEAT * 4;
        for (beat, late, next) in [(BEAT, 0, 1), (BEAT, 1, 3), (BEAT, 10, 11), (slow, 1, 2)] {
            let (_, mut timetable) = with_a_room(beat);
            let first = timetable.next_due;
            assert_eq!(timetable.take_due(first + beat * late), [0]);
            assert_eq!(timetable.next_due, first + beat * next);
        }
    }
}
