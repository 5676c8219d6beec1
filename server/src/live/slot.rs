//! A room with its sockets: carries frames in, and snapshots and closes out.

use std::time::Instant;

use ringside_engine::Seat;
use ringside_room::{Close, CloseCode, LiveRoom, Transmit};
use tokio::sync::oneshot;
use uuid::Uuid;

use super::socket::{Incoming, Socket};
use crate::games::Registration;
use crate::store::Fence;

pub struct Slot {
    pub id: Uuid,
    pub room: Box<dyn LiveRoom>,
    /// That of its match, or of an arena's latest round.
    pub fence: Option<Fence>,
    pub game: &'static Registration,
    /// When the next beat is due.
    pub due: Instant,
    /// Requests that learn of the room's end by being dropped with it.
    pub watchers: Vec<oneshot::Sender<()>>,
    /// By seat.
    sockets: Vec<Option<Socket>>,
}

/// Sockets on their way out, each with the time at which it was closed.
#[derive(Default)]
pub struct Exit(pub Vec<(Socket, Instant)>);

impl Exit {
    pub fn dismiss(&mut self, mut socket: Socket, close: Option<Close>) {
        if let Some(close) = close {
            socket.send(Transmit::Close(close));
        }
        if !socket.linger() {
            self.0.push((socket, Instant::now()));
        }
    }
}

impl Slot {
    pub fn new(
        id: Uuid,
        room: Box<dyn LiveRoom>,
        fence: Option<Fence>,
        game: &'static Registration,
    ) -> Self {
        let sockets = (0..game.capacity).map(|_| None).collect();
        Self { id, room, fence, game, due: Instant::now(), watchers: Vec::new(), sockets }
    }

    pub fn attach(&mut self, seat: Seat, socket: Socket, exit: &mut Exit) {
        if let Some(older) = self.sockets[usize::from(seat)].replace(socket) {
            exit.dismiss(older, Some(CloseCode::Replaced.because("replaced by a newer tab")));
        }
        self.room.handle_connect(seat);
    }

    /// Sockets are read here, just before the tick that could use their frames, and at no other
    /// time. That needs no readiness queue and no wake-up per frame.
    pub fn beat(&mut self, now: Instant, exit: &mut Exit) {
        for (seat, place) in (0..).zip(&mut self.sockets) {
            let Some(socket) = place else { continue };
            socket.begin_turn();
            while let Some(incoming) = socket.receive() {
                match incoming {
                    Incoming::Text(text) => self.room.handle_frame(now, seat, Some(&text)),
                    Incoming::Control => self.room.handle_frame(now, seat, None),
                    Incoming::End(close) => {
                        self.room.handle_disconnect(seat);
                        exit.dismiss(place.take().expect("it was just read"), close);
                        break;
                    }
                }
            }
        }
        self.room.handle_beat(now);
        self.transmit(exit);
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
