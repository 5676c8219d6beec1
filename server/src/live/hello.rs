//! Takes a new socket from its first frame to its seat.

use std::time::Duration;

use ringside_room::wire::{Hosting, Room, Status};
use ringside_room::{Close, CloseCode, Hello};
use tokio::io::Interest;
use tokio::io::unix::AsyncFd;
use tokio::time::timeout;
use uuid::Uuid;

use super::Live;
use super::shard::Command;
use super::socket::{Incoming, Socket};
use crate::games::Registration;
use crate::store::{Refusal, StoreError};
use crate::token::TokenHash;

const HELLO_WAIT_MAX: Duration = Duration::from_secs(5);
/// Pings and pongs may come first, within reason.
const CONTROL_FRAMES_MAX: u32 = 30;

/// One of the API's sockets.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Door {
    pub game: &'static str,
    /// Whether it carries peers' signals rather than play.
    pub is_signal: bool,
}

impl Door {
    pub(super) fn of(game: &Registration, room: &Room) -> Self {
        let is_signal = room.arena.as_ref().is_some_and(|arena| arena.host == Hosting::Peer);
        Self { game: game.name, is_signal }
    }
}

impl Live {
    /// Seats a socket, or closes it with the reason.
    pub async fn admit(&self, door: Door, socket: Socket) {
        // SAFETY: a `Socket` owns its descriptor, and neither closes nor replaces it while it lives.
        #[allow(unsafe_code)]
        let registered = unsafe { AsyncFd::register_with_interest(socket, Interest::READABLE) };
        let Ok(mut socket) = registered else { return };
        let hello = timeout(HELLO_WAIT_MAX, read_hello(&mut socket)).await;
        let mut socket = Some(socket.into_inner());
        let close = match hello {
            Ok(Ok(hello)) => self.seat(door, &hello, &mut socket).await.err(),
            Ok(Err(close)) => close,
            Err(_) => Some(CloseCode::NoHello.because("no hello within five seconds")),
        };
        if let Some(socket) = socket {
            self.shards[0].send(Command::Dismiss { socket, close });
        }
    }

    /// Takes the socket if it succeeds.
    async fn seat(
        &self,
        door: Door,
        hello: &Hello,
        socket: &mut Option<Socket>,
    ) -> Result<(), Close> {
        let bad_token = || CloseCode::BadToken.because("the token is not a guest's");
        let token_hash = TokenHash::of(&hello.token).ok_or_else(bad_token)?;
        let id = hello.room.parse::<Uuid>().ok();
        let mut attach = || {
            let hosted = self.hosted.lock();
            let hosted = hosted.get(&id?).filter(|hosted| hosted.door == door)?;
            let &(_, seat) = hosted.seats.iter().find(|(hash, _)| *hash == token_hash)?;
            self.shards[hosted.shard].send(Command::Attach {
                room: id?,
                seat,
                socket: socket.take()?,
            });
            Some(())
        };
        if attach().is_some() {
            return Ok(());
        }

        let visit = self.store.visit(token_hash).await.map_err(refuse)?;
        let guest = visit.ok_or_else(bad_token)?.guest.id;
        self.host(self.playing_room(door, guest, id).await?).await.map_err(refuse)?;
        if attach().is_some() {
            return Ok(());
        }
        self.playing_room(door, guest, id).await?;
        Err(CloseCode::Restarting.because("the room's server is restarting"))
    }

    async fn playing_room(&self, door: Door, guest: Uuid, id: Option<Uuid>) -> Result<Room, Close> {
        let not_yours = || refuse(StoreError::no_such_room());
        let room = self.store.room(guest, id.ok_or_else(not_yours)?).await.map_err(refuse)?;
        let game = self.games.named(&room.game).filter(|game| game.name == door.game);
        let game = game.filter(|_| room.seat.is_some()).ok_or_else(not_yours)?;
        if Door::of(game, &room) != door {
            return Err(CloseCode::NotPlaying.because("this arena uses the game's other socket"));
        }
        Some(room).filter(|room| room.status == Status::Playing).ok_or_else(not_playing)
    }
}

pub(super) fn not_playing() -> Close {
    CloseCode::NotPlaying.because("the room is not playing")
}

async fn read_hello(socket: &mut AsyncFd<Socket>) -> Result<Hello, Option<Close>> {
    let mut control_frames = 0;
    loop {
        socket.get_mut().begin_turn();
        while let Some(incoming) = socket.get_mut().receive() {
            match incoming {
                Incoming::Text(text) => return Hello::parse(&text).map_err(Some),
                Incoming::End(close) => return Err(close),
                Incoming::Control if control_frames < CONTROL_FRAMES_MAX => control_frames += 1,
                Incoming::Control => {
                    return Err(Some(CloseCode::Malformed.because("no hello came first")));
                }
            }
        }
        socket.readable().await.map_err(|_| None)?.clear_ready();
        // A closed socket stays readable, and the timeout must get its turn.
        tokio::task::yield_now().await;
    }
}

fn refuse(error: StoreError) -> Close {
    if matches!(error, StoreError::Refused(Refusal::NotFound, _)) {
        return CloseCode::NotYourRoom.because("not this guest's room");
    }
    error.report();
    CloseCode::TryAgain.because("the database is unavailable; try again")
}
