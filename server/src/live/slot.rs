//! A room with its sockets: carries frames in, and snapshots and closes out.

use std::os::fd::{AsRawFd, RawFd};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Instant;

use ringside_engine::{MatchResult, Seat, VoidReason};
use ringside_room::{Close, CloseCode, LiveRoom, Transmit, Write, is_won_by_play};
use smallvec::SmallVec;
use uuid::Uuid;

use super::exit::Exit;
use super::prefetch::prefetch;
use super::readiness::Readiness;
use super::restarting;
use super::socket::{Far, Incoming, Socket};
use crate::games::Registration;
use crate::metrics::{Counted, METRICS};
use crate::store::Fence;

pub struct Slot {
    pub id: Uuid,
    pub room: Box<dyn LiveRoom>,
    /// That of its match, or of an arena's latest round.
    pub fence: Option<Fence>,
    pub game: &'static Registration,
    /// By seat. A duel's lie here, which spares each beat a trip to another page of memory.
    sockets: SmallVec<[Option<Socket>; 2]>,
    /// The sealing of a win, while it waits for word from the forwarders.
    unconfirmed: Option<Box<Write>>,
    _counted: Counted,
}

impl Slot {
    pub fn new(
        id: Uuid,
        room: Box<dyn LiveRoom>,
        fence: Option<Fence>,
        game: &'static Registration,
    ) -> Self {
        let sockets = (0..game.capacity).map(|_| None).collect();
        Self {
            id,
            room,
            fence,
            game,
            sockets,
            unconfirmed: None,
            _counted: METRICS.room(game.name),
        }
    }

    /// Every call into the room goes through here, so that its panic voids it and nothing else.
    pub fn guard<T>(&mut self, act: impl FnOnce(&mut Self) -> T) -> Option<T> {
        let outcome = catch_unwind(AssertUnwindSafe(|| act(self)));
        if outcome.is_err() {
            tracing::error!(room = %self.id, "the room panicked, and is void");
            self.room.handle_panic();
        }
        outcome.ok()
    }

    pub fn attach(&mut self, seat: Seat, mut socket: Socket, exit: &mut Exit) {
        let replaced = || Some(CloseCode::Replaced.because("replaced by a newer tab"));
        let place = &mut self.sockets[usize::from(seat)];
        socket.seat();
        // A hello may have been kept waiting while a later one was not.
        if place.as_ref().is_some_and(|seated| seated.opened_at > socket.opened_at) {
            return exit.dismiss(socket, replaced());
        }
        if let Some(older) = place.replace(socket) {
            exit.dismiss(older, replaced());
        }
        self.room.handle_connect(seat);
    }

    pub fn sockets(&self) -> impl Iterator<Item = &Socket> {
        self.sockets.iter().flatten()
    }

    fn sockets_mut(&mut self) -> impl Iterator<Item = &mut Socket> {
        self.sockets.iter_mut().flatten()
    }

    /// Those of a duel whose next beat can be put off, unless one of them has news by then.
    pub fn idle_sockets(&self) -> Option<[RawFd; 2]> {
        let [Some(first), Some(second)] = &self.sockets[..] else { return None };
        (self.room.is_next_beat_unseen() && first.is_drained() && second.is_drained())
            .then(|| [first, second].map(Socket::as_raw_fd))
    }

    /// Makes a beat that was put off. What has arrived since is for the next.
    pub fn beat_idly(&mut self, then: Instant) {
        let beat = self.room.beat();
        self.sockets_mut().for_each(|socket| socket.begin_beat(beat, false));
        self.room.handle_beat(then);
    }

    pub fn prefetch(&self) {
        prefetch(std::ptr::from_ref(self).cast(), size_of::<Self>());
    }

    /// Each of these is found through what the one before fetches, so it comes a step later.
    pub fn prefetch_room(&self) {
        prefetch(std::ptr::from_ref(&*self.room).cast(), size_of_val(&*self.room));
        if self.sockets.spilled() {
            prefetch(self.sockets.as_ptr().cast(), size_of_val(&*self.sockets));
        }
    }

    pub fn prefetch_text(&self) {
        let text = self.room.upcoming_bytes();
        prefetch(text.as_ptr(), text.len());
    }

    /// Sockets are read here, just before the tick that could use their frames, and at no other
    /// time. That needs no wake-up per frame.
    pub fn receive(&mut self, now: Instant, readiness: &mut Readiness, exit: &mut Exit) {
        let beat = self.room.beat();
        for (seat, place) in (0..).zip(&mut self.sockets) {
            let Some(socket) = place else { continue };
            socket.begin_beat(beat, readiness.take(socket));
            while let Some(incoming) = socket.receive() {
                match incoming {
                    Incoming::Text(text) => self.room.handle_frame(now, seat, Some(&text)),
                    Incoming::Control => self.room.handle_frame(now, seat, None),
                    Incoming::End(close) => {
                        self.room.handle_disconnect(seat);
                        exit.dismiss(place.take().expect("it was just read"), close);
                        break;
                    }
                    Incoming::CutOff => {
                        if let Some(write) = self.unconfirmed.as_mut().filter(|_| socket.owes_word)
                        {
                            // At its last commit, since a record that shows a win cannot be void.
                            let result = MatchResult::void(VoidReason::ServerRestart);
                            **write = Write::Seal { last: None, result };
                        }
                        self.room.handle_disconnect(seat);
                        self.room.handle_cut_off(seat);
                        exit.dismiss(place.take().expect("it was just read"), Some(restarting()));
                        break;
                    }
                }
            }
        }
    }

    /// What to store now. A win by the rules waits until each forwarder has been heard from, since
    /// one that has just frozen would have left its player defenceless.
    pub fn vet(&mut self, write: Option<Write>) -> Option<Write> {
        match write {
            Some(Write::Seal { ref result, .. }) if is_won_by_play(result) => {
                for socket in self.sockets_mut() {
                    socket.owes_word = socket.far() == Far::Forwarder;
                }
                self.unconfirmed = write.map(Box::new);
            }
            Some(write) => return Some(write),
            None => {}
        }
        let is_confirmed = self.unconfirmed.is_some() && self.sockets().all(|it| !it.owes_word);
        self.unconfirmed.take_if(|_| is_confirmed).map(|write| *write)
    }

    pub fn transmit(&mut self, exit: &mut Exit) {
        for (seat, place) in (0..).zip(&mut self.sockets) {
            while let Some(socket) = place
                && let Some(transmit) = self.room.poll_transmit(seat, socket.is_congested())
            {
                match transmit {
                    Transmit::Close(close) => {
                        exit.dismiss(place.take().expect("it is being sent to"), Some(close));
                    }
                    other => socket.send(other),
                }
            }
        }
    }

    /// Closes the sockets behind the room's back, for when it will play no more.
    pub fn close_all(&mut self, close: &Close, exit: &mut Exit) {
        for socket in self.sockets.iter_mut().filter_map(Option::take) {
            exit.dismiss(socket, Some(close.clone()));
        }
    }
}
