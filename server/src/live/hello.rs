//! Takes a new socket from its first frame to its seat, here or at another node.

use std::sync::Arc;
use std::time::Duration;

use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;
use ringside_room::wire::{Room, Status};
use ringside_room::{Close, CloseCode, Hello};
use tokio::io::unix::AsyncFd;
use tokio::time::{Instant, sleep, timeout, timeout_at};
use tokio_util::sync::CancellationToken;
use tungstenite::Utf8Bytes;
use uuid::Uuid;

use super::forward::Uplink;
use super::shard::Command;
use super::socket::{Far, Incoming, Socket, readable};
use super::{Door, Live, restarting};
use crate::store::{Node, Refusal, StoreError};
use crate::token::TokenHash;

const HELLO_WAIT_MAX: Duration = Duration::from_secs(5);
/// Pings and pongs may come first, within reason.
const CONTROL_FRAMES_MAX: u32 = 30;
/// Outlasts a dead node's lease, and the renewal that notices it.
const TAKEOVER_WAIT_MAX: Duration = Duration::from_secs(8);
/// A hello that is over a limit may still be a seated guest's, so it waits its turn.
const SLOW_LANE_PERIOD: Duration = Duration::from_millis(2);
const OTHER_SEAT_WAIT_MAX: Duration = Duration::from_millis(100);
const STALE_AFTER: Duration = Duration::from_secs(1);

/// A socket that has said hello.
struct Caller {
    door: Door,
    room: Option<Uuid>,
    token_hash: TokenHash,
    hello: Utf8Bytes,
    eviction: CancellationToken,
}

/// Where a socket goes from here. A refusal has no close when the client has already gone.
type Placed = Result<Option<Uplink>, Option<Close>>;

impl Live {
    /// Seats a socket, or closes it and returns the code. `is_over_limit` is asked before the token
    /// is looked up. `eviction` drops the socket while it waits, but never in a call to another
    /// node, which would take that for a fault of ours.
    pub async fn admit(
        self: Arc<Self>,
        door: Door,
        socket: Socket,
        is_over_limit: impl FnOnce(TokenHash) -> bool,
        eviction: CancellationToken,
    ) -> Option<CloseCode> {
        let mut socket = socket.watched().ok()?;
        let no_hello = || Some(CloseCode::NoHello.because("no hello within five seconds"));
        let hello =
            eviction.run_until_cancelled(timeout(HELLO_WAIT_MAX, read_hello(&mut socket))).await?;
        let mut socket = Some(socket);
        let placed = async {
            let caller = Caller::new(door, hello.map_err(|_| no_hello())??, eviction)?;
            if self.attach(&caller, &mut socket) {
                return Ok(None);
            }
            if is_over_limit(caller.token_hash) {
                let _turn = caller.waits_for(self.slow_lane.lock()).await?;
                sleep(SLOW_LANE_PERIOD).await;
            }
            self.place(&caller, &mut socket).await
        };
        match (placed.await, socket) {
            (Ok(Some(uplink)), Some(socket)) => {
                drop(tokio::spawn(self.relay(door, socket, uplink)))
            }
            (Err(close), Some(socket)) => {
                let code = close.as_ref().map(|close| close.code);
                self.shards[0].send(Command::Dismiss { socket: socket.into_inner(), close });
                return code;
            }
            _ => {}
        }
        None
    }

    /// Takes the socket if its room is hosted here. This needs no database.
    fn attach(&self, caller: &Caller, socket: &mut Option<AsyncFd<Socket>>) -> bool {
        let mut attach = || {
            let (room, hosted) = (caller.room?, self.hosted.lock());
            let hosted = hosted.get(&room).filter(|hosted| hosted.door == caller.door)?;
            let &(_, seat) = hosted.seats.iter().find(|(hash, _)| *hash == caller.token_hash)?;
            let socket = socket.take()?.into_inner();
            self.shards[hosted.shard].send(Command::Attach { room, seat, socket });
            Some(())
        };
        !self.stopping.is_cancelled() && attach().is_some()
    }

    /// Hosts the room or finds who does, waiting for a takeover if its node does not answer.
    async fn place(&self, caller: &Caller, socket: &mut Option<AsyncFd<Socket>>) -> Placed {
        let may_forward =
            socket.as_ref().is_some_and(|socket| socket.get_ref().far() == Far::Client);
        if may_forward
            && self.peers.is_database_away()
            && let Some(uplink) = self.ask_around(caller).await
        {
            return Ok(Some(uplink));
        }
        let deadline = Instant::now() + TAKEOVER_WAIT_MAX;
        let mut renewals = self.peers.watch();
        let mut unreachable: Option<Node> = None;
        loop {
            if self.stopping.is_cancelled() {
                return Err(Some(restarting()));
            }
            // While a node that does not answer holds its lease, Postgres has nothing new to say.
            let known = unreachable.as_ref().and_then(|node| self.peers.find(node.id));
            let host = match known {
                Some(node) => Some(node),
                None => match self.locate(caller, socket).await {
                    Ok(_) if socket.is_none() => return Ok(None),
                    Err(Some(close)) if close.code == CloseCode::TryAgain && may_forward => {
                        return self.ask_around(caller).await.map(Some).ok_or(Some(close));
                    }
                    Ok(Some(host)) if may_forward => self.peers.find(host),
                    Ok(_) => return Err(Some(restarting())),
                    Err(close) => return Err(close),
                },
            };
            let was_unreachable = unreachable.take().is_some();
            if let Some(node) = host {
                check_still_there(socket)?;
                match self.call(&node, caller.door, &caller.hello).await {
                    Ok(Some(uplink)) => return Ok(Some(uplink)),
                    Ok(None) => {}
                    Err(error) => {
                        if !was_unreachable {
                            self.note_unreachable(caller, &node, &error).await;
                        }
                        unreachable = Some(node);
                    }
                }
            }
            if Instant::now() >= deadline
                || caller.waits_for(timeout_at(deadline, renewals.changed())).await?.is_err()
            {
                return Err(Some(restarting()));
            }
            check_still_there(socket)?;
        }
    }

    /// Takes the socket if its room can be hosted here. Otherwise names the node to ask, if any.
    async fn locate(
        &self,
        caller: &Caller,
        socket: &mut Option<AsyncFd<Socket>>,
    ) -> Result<Option<Uuid>, Option<Close>> {
        // Both seats tend to come at once, and what the first finds then spares the second's queries.
        let stripe = &self.locating
            [caller.room.unwrap_or_default().as_u128() as usize % self.locating.len()];
        let _turn = timeout(OTHER_SEAT_WAIT_MAX, stripe.lock()).await;
        if self.attach(caller, socket) {
            return Ok(None);
        }
        // A crowd waits here, where it neither runs out of time nor takes the lobby's connections.
        let had_to_wait = self.lookups.available_permits() == 0;
        let _lookup = caller.waits_for(self.lookups.acquire()).await?;
        if had_to_wait && self.peers.is_database_away() {
            return Err(Some(try_again()));
        }
        let room = self.playing_room(caller).await?;
        let id = room.id;
        self.host(room).await.map_err(refuse)?;
        if self.attach(caller, socket) {
            return Ok(None);
        }
        let host = self.store.host_of(id).await.map_err(refuse)?;
        if host.is_none_or(|host| host == self.peers.own().id) {
            // It may have ended just now.
            self.playing_room(caller).await?;
        }
        Ok(host)
    }

    /// With Postgres away, the room's owner still knows its seats.
    async fn ask_around(&self, caller: &Caller) -> Option<Uplink> {
        let nodes = self.peers.watch().borrow().clone();
        let calls = nodes.iter().map(|node| self.call(node, caller.door, &caller.hello));
        let mut calls: FuturesUnordered<_> = calls.collect();
        while let Some(answer) = calls.next().await {
            if let Ok(Some(uplink)) = answer {
                return Some(uplink);
            }
        }
        None
    }

    async fn note_unreachable(&self, caller: &Caller, node: &Node, error: &anyhow::Error) {
        if self.complaints.check().is_ok() {
            let error = format!("{error:#}");
            tracing::warn!(address = node.address, error, "a seat cannot be forwarded to its node");
        }
        if let Some(room) = caller.room {
            self.store.note_shut_out(room, node.id).await.unwrap_or_else(|error| error.report());
        }
    }

    async fn playing_room(&self, caller: &Caller) -> Result<Room, Close> {
        let not_yours = || refuse(StoreError::no_such_room());
        let room = self.store.visit_room(caller.token_hash, caller.room.unwrap_or_default()).await;
        let room = room.map_err(refuse)?.ok_or_else(bad_token)?;
        let game = self.games.named(&room.game).filter(|game| game.name == caller.door.game);
        let game = game.filter(|_| room.seat.is_some()).ok_or_else(not_yours)?;
        if Door::of(game, &room) != caller.door {
            return Err(CloseCode::NotPlaying.because("this arena uses the game's other socket"));
        }
        let not_playing = || CloseCode::NotPlaying.because("the room is not playing");
        Some(room).filter(|room| room.status == Status::Playing).ok_or_else(not_playing)
    }
}

impl Caller {
    fn new(door: Door, hello: Utf8Bytes, eviction: CancellationToken) -> Result<Self, Close> {
        let Hello { room, token, .. } = Hello::parse(&hello)?;
        let token_hash = TokenHash::of(&token).ok_or_else(bad_token)?;
        Ok(Self { door, room: room.parse().ok(), token_hash, hello, eviction })
    }

    async fn waits_for<T>(&self, wait: impl Future<Output = T>) -> Result<T, Option<Close>> {
        self.eviction.run_until_cancelled(wait).await.ok_or(None)
    }
}

async fn read_hello(socket: &mut AsyncFd<Socket>) -> Result<Utf8Bytes, Option<Close>> {
    let mut control_frames = 0;
    loop {
        socket.get_mut().begin_turn();
        while let Some(incoming) = socket.get_mut().receive() {
            match incoming {
                Incoming::Text(text) => return Ok(text),
                Incoming::End(close) => return Err(close),
                Incoming::CutOff => return Err(None),
                Incoming::Control if control_frames < CONTROL_FRAMES_MAX => control_frames += 1,
                Incoming::Control => {
                    return Err(Some(CloseCode::Malformed.because("no hello came first")));
                }
            }
        }
        readable(socket).await;
    }
}

/// A client that gave up waiting must not replace its own newer socket. Its frames so far are stale.
fn check_still_there(socket: &mut Option<AsyncFd<Socket>>) -> Result<(), Option<Close>> {
    let socket = socket.as_mut().expect("it has no seat yet").get_mut();
    if socket.opened_at.elapsed() < STALE_AFTER {
        return Ok(());
    }
    // The second turn finds an end that arrived together with the last frame.
    for _ in 0..2 {
        socket.begin_turn();
        while let Some(incoming) = socket.receive() {
            if let Incoming::End(close) = incoming {
                return Err(close);
            }
        }
    }
    Ok(())
}

fn bad_token() -> Close {
    CloseCode::BadToken.because("the token is not a guest's")
}

fn refuse(error: StoreError) -> Close {
    if matches!(error, StoreError::Refused(Refusal::NotFound, _)) {
        return CloseCode::NotYourRoom.because("not this guest's room");
    }
    error.report();
    try_again()
}

fn try_again() -> Close {
    CloseCode::TryAgain.because("the database is unavailable; try again")
}
