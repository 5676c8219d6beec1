//! A room that runs a game's host for members who come and go, and stores each round as a match.

use std::time::{Duration, Instant};

use ringside_engine::{Game, Host, MatchResult, Place, Record, Seat, Simulation, VoidReason};
use serde_json::value::to_raw_value;

use crate::frames::check_size;
use crate::journal::Journal;
use crate::link::Pings;
use crate::members::Members;
use crate::presence::whole_ms;
use crate::wire::Absence;
use crate::{Beginning, CloseCode, LiveRoom, Roster, Sealed, Seated, Transmit, Write};

/// A round does not pause for a drop, so nothing else bounds how many it can have.
const ABSENCES_MAX: usize = 200;

pub fn open_arena<H: Host>(now: Instant, seed: u32) -> Box<dyn LiveRoom> {
    Box::new(Arena {
        host: H::new(seed),
        members: Members::new(now, H::CAPACITY, Pings::Always),
        players: vec![None; usize::from(H::CAPACITY)],
        round: None,
        update: String::new(),
        is_broken: false,
    })
}

struct Arena<H: Host> {
    host: H,
    members: Members,
    /// By place: the members who have connected, and so are in the game.
    players: Vec<Option<Player>>,
    round: Option<Round<H::Game>>,
    update: String,
    /// The host has panicked, and is not called again.
    is_broken: bool,
}

#[derive(Clone, Default)]
struct Player {
    round_trip: Option<Duration>,
    update_due: bool,
    /// In the current round.
    seat: Option<Seat>,
    /// While they have no socket: their place in the round's absences, and for how long.
    away: Option<(usize, Duration)>,
}

struct Round<G: Game> {
    journal: Journal<G>,
    absences: Vec<Absence>,
    /// Whether the host has stopped playing it.
    is_stopped: bool,
}

impl<H: Host> LiveRoom for Arena<H> {
    fn beat(&self) -> Duration {
        Duration::from_secs(1) / H::Game::TICKS_PER_SECOND
    }

    fn handle_connect(&mut self, place: Place) {
        let index = usize::from(place);
        self.members.links[index].connect();
        if let Some(member) = self.members.members[index].as_ref().filter(|_| !self.is_broken) {
            self.players[index].get_or_insert_default().away = None;
            self.host.join(place, &member.actor, &member.name);
        }
    }

    fn handle_disconnect(&mut self, place: Place) {
        self.members.links[usize::from(place)].disconnect();
    }

    fn handle_frame(&mut self, now: Instant, place: Place, frame: Option<&str>) {
        let link = &mut self.members.links[usize::from(place)];
        let Some(player) = self.players[usize::from(place)].as_mut().filter(|_| !self.is_broken)
        else {
            return;
        };
        if frame.is_none()
            && let Some(sample) = link.round_trip()
        {
            // Smoothed, so that one late pong does not change how hits are judged.
            let smooth = player.round_trip.map_or(sample, |before| (before * 3 + sample) / 4);
            player.round_trip = Some(smooth);
            self.host.set_latency(place, whole_ms(smooth));
        }
        link.hear(now, frame, |frame| {
            check_size(frame)?;
            self.host.receive(place, frame).map_err(|cause| CloseCode::Malformed.because(cause))
        });
    }

    fn handle_beat(&mut self, now: Instant) {
        let beat = self.beat();
        self.members.advance(now, beat);
        if let Some(round) = &mut self.round {
            round.journal.advance(now, beat);
        }
        if !self.is_broken && (self.round.is_some() || self.members.ended.is_none()) {
            self.play(now, beat);
        }
        match (&mut self.round, self.members.ended) {
            // After the tick, so that the last members' leaving is on record.
            (Some(round), Some(reason)) => round.journal.decide(MatchResult::void(reason)),
            (Some(_), None) => {}
            (None, _) => self.members.dismiss_if_ended(),
        }
    }

    fn handle_roster(&mut self, roster: &Roster) {
        for place in self.members.follow(roster) {
            if self.players[usize::from(place)].take().is_some() && !self.is_broken {
                self.host.leave(place);
            }
        }
        for member in roster.members.iter().filter(|_| !self.is_broken) {
            if self.players[usize::from(member.place)].is_some() {
                self.host.rename(member.place, &member.name);
            }
        }
        if self.round.is_none() {
            self.members.dismiss_if_ended();
        }
    }

    fn handle_close(&mut self) {
        self.members.ended.get_or_insert(VoidReason::Closed);
    }

    fn handle_panic(&mut self) {
        self.is_broken = true;
        self.members.ended.get_or_insert(VoidReason::InternalError);
        if let Some(round) = &mut self.round {
            round.journal.give_up();
        }
    }

    fn handle_halt(&mut self) {
        self.members.ended.get_or_insert(VoidReason::ServerRestart);
        if let Some(round) = &mut self.round {
            round.journal.halt();
        }
    }

    fn handle_appended(&mut self, committed: bool) {
        if let Some(round) = &mut self.round {
            round.journal.handle_appended(committed);
        }
    }

    fn handle_sealed(&mut self, sealed: Sealed) {
        let was_running = self.round.take().is_some_and(|round| !round.is_stopped);
        for player in self.players.iter_mut().flatten() {
            (player.seat, player.away) = (None, None);
        }
        self.members.dismiss_if_ended();
        if !self.is_broken {
            if was_running {
                self.host.suspend();
            }
            self.host.announce(&sealed.result);
        }
    }

    fn poll_transmit(&mut self, place: Place, congested: bool) -> Option<Transmit> {
        let link = &mut self.members.links[usize::from(place)];
        let player = self.players[usize::from(place)].as_mut();
        // A guest that misses an update waits for the next keyframe.
        if player.is_some_and(|player| std::mem::take(&mut player.update_due)) && !congested {
            return Some(Transmit::Snapshot(self.update.clone().into_bytes()));
        }
        link.poll_transmit(congested)
    }

    fn poll_write(&mut self, now: Instant) -> Option<Write> {
        let round = self.round.as_mut()?;
        round.journal.poll_write(now, || self.host.simulation(), &round.absences)
    }

    fn is_done(&self) -> bool {
        self.members.ended.is_some()
            && self.round.as_ref().is_none_or(|round| round.journal.is_done())
    }
}

impl<H: Host> Arena<H> {
    fn play(&mut self, now: Instant, beat: Duration) {
        if let Some(round) =
            self.round.as_mut().filter(|r| !r.is_stopped && !r.journal.is_playing())
        {
            round.is_stopped = true;
            self.host.suspend();
        }
        let mut record = Vec::new();
        self.host.tick(&mut record);
        for entry in record {
            self.note(now, entry);
        }
        self.note_absences(beat);
        if let Some(update) = self.host.take_update() {
            self.update = update;
            for (player, link) in self.players.iter_mut().zip(&self.members.links) {
                if let Some(player) = player {
                    player.update_due = link.is_open();
                }
            }
        }
    }

    fn note(&mut self, now: Instant, entry: Record<H::Game>) {
        match (entry, &mut self.round) {
            (Record::Began(setup), None) => {
                let start = Simulation::<H::Game>::new(&setup);
                let beginning = Beginning {
                    setup: to_raw_value(&setup).expect("a setup serializes"),
                    initial: to_raw_value(start.state()).expect("a game's state serializes"),
                    checkpoint: start.checkpoint(),
                };
                let journal = Journal::new(now, 0, Some(beginning));
                self.round = Some(Round { journal, absences: Vec::new(), is_stopped: false });
            }
            (Record::Seated { seat, place }, Some(round)) => {
                let index = usize::from(place);
                let member = self.members.members[index].as_ref().expect("only members are seated");
                let (guest_id, name) = (member.guest_id, member.name.clone());
                round.journal.seated.push(Seated { seat, guest_id, name });
                self.players[index].get_or_insert_default().seat = Some(seat);
            }
            (Record::Applied(event), Some(round)) => round.journal.events.push(event),
            (Record::Decided(result), Some(round)) => {
                round.is_stopped = true;
                round.journal.decide(result);
            }
            _ => panic!("a host reports one round at a time, from its beginning"),
        }
    }

    fn note_absences(&mut self, beat: Duration) {
        let Some(round) = self.round.as_mut().filter(|round| !round.is_stopped) else { return };
        for (player, link) in self.players.iter_mut().zip(&self.members.links) {
            let Some(Player { seat: Some(seat), away, .. }) = player else { continue };
            if away.is_none() && !link.is_open() && round.absences.len() < ABSENCES_MAX {
                *away = Some((round.absences.len(), Duration::ZERO));
                let tick = self.host.simulation().state().tick();
                round.absences.push(Absence { seat: *seat, tick, length_ms: 0 });
            }
            if let Some((index, length)) = away {
                *length += beat;
                round.absences[*index].length_ms = whole_ms(*length);
            }
        }
    }
}
