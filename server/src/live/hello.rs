//! Takes a new socket from its first frame to its seat.

use std::time::Duration;

use ringside_engine::Seat;
use ringside_room::wire::Status;
use ringside_room::{Close, CloseCode, Hello};
use tokio::io::Interest;
use tokio::io::unix::AsyncFd;
use tokio::time::timeout;
use uuid::Uuid;

use super::Live;
use super::shard::Command;
use super::socket::{Incoming, Socket};
use crate::store::{Refusal, StoreError};
use crate::token::TokenHash;

const HELLO_WAIT_MAX: Duration = Duration::from_secs(5);
/// Pings and pongs may come first, within reason.
const CONTROL_FRAMES_MAX: u32 = 30;

struct Place {
    shard: usize,
    room: Uuid,
    seat: Seat,
}

impl Live {
    /// Seats a socket of `game`, or closes it with the reason.
    pub async fn admit(&self, game: &str, socket: Socket) {
        // SAFETY: a `Socket` owns its descriptor, and neither closes nor replaces it while it lives.
        #[allow(unsafe_code)]
        let registered = unsafe { AsyncFd::register_with_interest(socket, Interest::READABLE) };
        let Ok(mut socket) = registered else { return };
        let hello = timeout(HELLO_WAIT_MAX, read_hello(&mut socket)).await;
        let socket = socket.into_inner();
        let place = match hello {
            Ok(Ok(hello)) => self.find_place(game, &hello).await.map_err(Some),
            Ok(Err(close)) => Err(close),
            Err(_) => Err(Some(CloseCode::NoHello.because("no hello within five seconds"))),
        };
        match place {
            Ok(Place { shard, room, seat }) => {
                self.shards[shard].send(Command::Attach { room, seat, socket });
            }
            Err(close) => self.shards[0].send(Command::Dismiss { socket, close }),
        }
    }

    async fn find_place(&self, game: &str, hello: &Hello) -> Result<Place, Close> {
        let bad_token = || CloseCode::BadToken.because("the token is not a guest's");
        let token_hash = TokenHash::of(&hello.token).ok_or_else(bad_token)?;
        let id = hello.room.parse::<Uuid>().ok();
        if let Some(room) = id
            && let Some(hosted) = self.hosted.lock().get(&room).filter(|hosted| hosted.game == game)
            && let Some((seat, _)) =
                (0..).zip(&hosted.token_hashes).find(|(_, h)| **h == token_hash)
        {
            return Ok(Place { shard: hosted.shard, room, seat });
        }

        let guest =
            self.store.visit(token_hash).await.map_err(refuse)?.ok_or_else(bad_token)?.guest;
        let not_yours = || refuse(StoreError::no_such_room());
        let id = id.ok_or_else(not_yours)?;
        let room = self.store.room(guest.id, id).await.map_err(refuse)?;
        let seat = room.seat.filter(|_| room.game == game).ok_or_else(not_yours)?;
        if room.status != Status::Playing {
            return Err(not_playing());
        }
        match self.host(room).await.map_err(refuse)? {
            Some(shard) => Ok(Place { shard, room: id, seat }),
            None if self.store.room(guest.id, id).await.map_err(refuse)?.status
                != Status::Playing =>
            {
                Err(not_playing())
            }
            None => Err(CloseCode::Restarting.because("the room's server is restarting")),
        }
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
    tracing::debug!(%error, "a hello could not be checked");
    CloseCode::TryAgain.because("the database is unavailable; try again")
}
