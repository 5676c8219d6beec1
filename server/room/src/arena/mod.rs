//! A room that runs a game's host for members who come and go, and stores each round as a match.

mod recovery;
mod round;

use std::time::{Duration, Instant};

use bytes::Bytes;
use ringside_engine::{Game, Host, MatchResult, Place, ReplayError, Seat, VoidReason};
use uuid::Uuid;

use self::round::Round;
use crate::frames::check_size;
use crate::link::Pings;
use crate::members::Members;
use crate::presence::whole_ms;
use crate::{
    ABSENCE_PER_DROP_MAX, CloseCode, LiveRoom, Resumption, Roster, Sealed, Transmit, Write,
};

/// For how long a draining arena shows its last result.
const LAST_LOOK: Duration = Duration::from_secs(1);

/// What a server-hosted arena starts from.
pub struct ArenaOpening {
    pub seed: u32,
    /// Whether another room may have to go on from this one's last commit.
    pub is_resumable: bool,
    /// The round that was in play.
    pub resumed: Option<Resumption>,
}

/// # Errors
/// When the checkpoint is not one of the game's.
pub fn open_arena<H: Host>(
    now: Instant,
    opening: ArenaOpening,
) -> Result<Box<dyn LiveRoom>, ReplayError> {
    let mut arena = Arena {
        host: H::new(opening.seed),
        members: Members::new(now, H::CAPACITY, Pings::Always),
        players: vec![None; usize::from(H::CAPACITY)],
        round: None,
        update: Bytes::new(),
        is_resumable: opening.is_resumable,
        is_broken: false,
        last_look: None,
    };
    if let Some(resumed) = opening.resumed {
        arena.resume(now, opening.seed, resumed)?;
    }
    Ok(Box::new(arena))
}

struct Arena<H: Host> {
    host: H,
    members: Members,
    /// By place: the members who have connected, and so are in the game.
    players: Vec<Option<Player>>,
    round: Option<Round<H::Game>>,
    update: Bytes,
    is_resumable: bool,
    /// The host has panicked, and is not called again.
    is_broken: bool,
    /// While draining: for how long the arena stays once it has no round.
    last_look: Option<Duration>,
}

#[derive(Clone, Default)]
struct Player {
    guest_id: Uuid,
    /// Whether the host knows who they are, which after a restart takes a roster.
    is_introduced: bool,
    round_trip: Option<Duration>,
    update_due: bool,
    /// In the current round.
    seat: Option<Seat>,
    /// While they have no socket: their place in the round's absences, and for how long.
    away: Option<(usize, Duration)>,
    /// While they have no socket by a fault of ours: the time that they have left to return.
    awaited: Option<Duration>,
}

impl<H: Host> LiveRoom for Arena<H> {
    fn beat(&self) -> Duration {
        Duration::from_secs(1) / H::Game::TICKS_PER_SECOND
    }

    fn handle_connect(&mut self, place: Place) {
        let index = usize::from(place);
        self.members.links[index].connect();
        if let Some(member) = self.members.members[index].as_ref().filter(|_| !self.is_broken) {
            let player = self.players[index].get_or_insert_default();
            (player.guest_id, player.is_introduced) = (member.guest_id, true);
            (player.away, player.awaited) = (None, None);
            self.host.join(place, &member.actor, &member.name);
        }
    }

    fn handle_disconnect(&mut self, place: Place) {
        self.members.links[usize::from(place)].disconnect();
    }

    fn handle_cut_off(&mut self, place: Place) {
        let is_gone = !self.members.links[usize::from(place)].is_open();
        if let Some(player) = self.players[usize::from(place)].as_mut().filter(|_| is_gone) {
            player.awaited = Some(ABSENCE_PER_DROP_MAX);
            if let Some(round) = &mut self.round {
                round.journal.doubt_win();
            }
        }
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
        } else if let Some(left) = &mut self.last_look {
            *left = left.saturating_sub(beat);
            if left.is_zero() {
                self.end(VoidReason::ServerRestart);
            }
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
        self.members.follow(roster);
        let places = if self.is_broken { 0 } else { H::CAPACITY };
        for place in 0..places {
            let Some(player) = &mut self.players[usize::from(place)] else { continue };
            let member = self.members.members[usize::from(place)].as_ref();
            match member.filter(|member| member.guest_id == player.guest_id) {
                Some(member) if player.is_introduced => self.host.rename(place, &member.name),
                Some(member) => {
                    player.is_introduced = true;
                    self.host.join(place, &member.actor, &member.name);
                }
                None => self.remove(place),
            }
        }
        if self.round.is_none() {
            self.members.dismiss_if_ended();
        }
    }

    fn handle_close(&mut self) {
        self.end(VoidReason::Closed);
    }

    fn handle_panic(&mut self) {
        self.is_broken = true;
        self.end(VoidReason::InternalError);
        if let Some(round) = &mut self.round {
            round.journal.give_up(VoidReason::InternalError);
        }
    }

    fn handle_drain(&mut self) {
        self.last_look.get_or_insert(LAST_LOOK);
        if self.round.is_none() {
            self.end(VoidReason::ServerRestart);
        }
    }

    fn handle_overdue(&mut self) {
        self.end(VoidReason::ServerRestart);
    }

    fn handle_halt(&mut self) {
        self.end(VoidReason::ServerRestart);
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
            return Some(Transmit::Snapshot(self.update.clone()));
        }
        link.poll_transmit(congested)
    }

    fn poll_write(&mut self, now: Instant) -> Option<Write> {
        let round = self.round.as_mut()?;
        let carry = || recovery::carry(&self.host, &self.players, &round.missing);
        round.journal.poll_write(now, || self.host.simulation(), &round.absences, carry)
    }

    fn is_done(&self) -> bool {
        self.members.ended.is_some()
            && self.round.as_ref().is_none_or(|round| round.journal.is_done())
    }
}

impl<H: Host> Arena<H> {
    /// The first reason holds. A round in play is void on the next beat.
    fn end(&mut self, reason: VoidReason) {
        self.members.ended.get_or_insert(reason);
    }

    fn play(&mut self, now: Instant, beat: Duration) {
        self.await_players(beat);
        self.pace(beat);
        let mut record = Vec::new();
        self.host.tick(&mut record);
        if self.round.is_none() && self.last_look.is_some() && !record.is_empty() {
            // Nobody has seen this round begin, and nobody will.
            return self.end(VoidReason::ServerRestart);
        }
        for entry in record {
            self.note(now, entry);
        }
        self.note_absences(beat);
        if let Some(update) = self.host.take_update() {
            self.update = update.into();
            for (player, link) in self.players.iter_mut().zip(&self.members.links) {
                if let Some(player) = player {
                    player.update_due = link.is_open();
                }
            }
        }
    }
}
