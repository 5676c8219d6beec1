//! Finding an opponent, getting ready, and leaving.

use hyper::Method;
use ringside_room::wire::{Hosting, Room, Status};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tokio::time::timeout;
use uuid::Uuid;

use super::caller::{Bearer, Mover};
use super::operation::{Answered, Call, Created, Json, Operation};
use super::problem::Code;
use super::text::Title;
use crate::store::{DEADLINE, Refusal, StoreError, Terms, Visit};

pub fn operations() -> Vec<Operation> {
    vec![
        Operation::new(Method::POST, "/queue", queue, "Be paired with whoever has waited longest"),
        Operation::new(Method::POST, "/rooms", create_room, "Open a private room, or an arena"),
        Operation::new(Method::POST, "/join", join, "Take up an invitation, or join an arena"),
        Operation::new(Method::GET, "/rooms/{id}", get_room, "One of the guest's rooms"),
        Operation::new(
            Method::POST,
            "/rooms/{id}/ready",
            ready,
            "Be Ready; the last starts the match",
        ),
        Operation::new(
            Method::POST,
            "/rooms/{id}/leave",
            leave,
            "Leave, resigning a started match",
        ),
        Operation::new(Method::POST, "/rooms/{id}/renew", renew, "Stay a member of an arena"),
        Operation::new(Method::POST, "/rooms/{id}/rematch", rematch, "Offer or accept a rematch"),
    ]
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct GameChoice {
    pub game: String,
}

#[derive(Serialize, JsonSchema)]
struct InRoom {
    room: Room,
}

async fn queue(call: Call<Mover, GameChoice>) -> Answered<Json<InRoom>> {
    let terms = call.terms(&call.input.game)?;
    if terms.game.is_arena() {
        return Err(Code::Invalid.because("game: has no queue; join or open one of its arenas"));
    }
    Ok(Json(InRoom { room: call.app.store.enqueue(call.who.0, &terms).await? }))
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct NewRoom {
    game: String,
    /// For an arena. By default it is named after its opener.
    title: Option<Title>,
    /// For an arena; `peer` by default.
    host: Option<Hosting>,
}

async fn create_room(mut call: Call<Mover, NewRoom>) -> Answered<Created<InRoom>> {
    let (terms, Mover(mover)) = (call.terms(&call.input.game)?, call.who);
    let room = match (call.input.title.take(), call.input.host) {
        (title, host) if terms.game.is_arena() => {
            let title = match title.and_then(Title::unless_blank) {
                Some(title) => title,
                None => {
                    let opener = call.app.store.visit(mover).await?;
                    format!("{}'s arena", opener.ok_or_else(StoreError::no_such_room)?.guest.name)
                }
            };
            call.app.store.open_arena(mover, &terms, &title, host.unwrap_or_default()).await?
        }
        (None, None) => call.app.store.invite(mover, &terms).await?,
        _ => Err(Code::Invalid.because("only an arena has a title or a host"))?,
    };
    Ok(Created(InRoom { room }))
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(extend("oneOf" = [only("invite", "room"), only("room", "invite")]))]
struct Destination {
    /// The `invite` of a private room.
    invite: Option<String>,
    /// The id of an arena.
    room: Option<String>,
}

fn only(given: &str, other: &str) -> Value {
    json!({ "required": [given], "properties": { given: { "type": "string" }, other: { "type": "null" } } })
}

async fn join(call: Call<Mover, Destination>) -> Answered<Json<InRoom>> {
    let room = match &call.input {
        Destination { invite: Some(invite), room: None } => {
            call.app.store.accept_invitation(call.who.0, invite).await?
        }
        Destination { invite: None, room: Some(room) } => {
            let room = room.trim().parse().map_err(|_| StoreError::no_such_room())?;
            call.app.store.join_arena(call.who.0, room).await?
        }
        _ => Err(Code::Invalid.because("give either `invite` or `room`"))?,
    };
    Ok(Json(InRoom { room }))
}

async fn get_room(call: Call<Visit>) -> Answered<Json<InRoom>> {
    call.show(call.room_id()?).await.map(Json)
}

async fn renew(call: Call<Bearer>) -> Answered<Json<InRoom>> {
    if let Ok(room) = call.param.parse()
        && let Some(room) = call.app.renewals.renew(call.who.0, room).await?
    {
        call.app.limits.note_valid(call.who.0);
        return Ok(Json(InRoom { room }));
    }
    let call = call.look_up().await?;
    let is_member = call.app.store.renew_seat(call.guest(), call.room_id()?).await?;
    let shown = call.show(call.room_id()?).await?;
    if shown.room.arena.is_some() && !is_member {
        return Err(StoreError::no_such_room().into());
    }
    call.app.renewals.remember(&shown.room);
    Ok(Json(shown))
}

async fn ready(call: Call<Mover>) -> Answered<Json<InRoom>> {
    let (store, games, id) = (&call.app.store, call.app.games.0, call.room_id()?);
    // Most programs have one game for two, and guessing it saves asking Postgres.
    let guess = games.iter().find(|game| !game.is_arena());
    if let Some(game) = guess.filter(|game| call.require_host(Some(&game.rules_hash)).is_ok()) {
        let room = store.mark_ready(call.who.0, id, game).await?;
        if room.game == game.name {
            return Ok(Json(InRoom { room }));
        }
    }
    let room = store.visit_room(call.who.0, id).await?.ok_or_else(StoreError::no_such_room)?;
    let game = call.game(&room.game)?;
    if room.status == Status::Waiting {
        call.require_host(Some(&game.rules_hash))?;
    }
    Ok(Json(InRoom { room: store.mark_ready(call.who.0, id, game).await? }))
}

async fn leave(call: Call<Visit>) -> Answered<Json<InRoom>> {
    let InRoom { room: mut before } = call.show(call.room_id()?).await?;
    let (store, id) = (&call.app.store, before.id);
    if store.leave_unless_playing(call.guest(), id).await? {
        let seat = before.seat.ok_or_else(StoreError::no_such_room)?;
        let ended = timeout(DEADLINE, call.app.live.leave(call.guest(), id, seat)).await;
        let not_yet =
            |_| Code::Unavailable.because("the match is ending, but its result is not yet stored");
        return Ok(Json(InRoom { room: ended.map_err(not_yet)?? }));
    }
    if let Some(arena) = &mut before.arena {
        arena.peers.retain(|peer| *peer != call.who.guest.actor);
        call.app.live.refresh(id).await?;
    }
    match store.room(call.guest(), id).await {
        // The room goes on without the guest, who may see no more of it than they had.
        Err(StoreError::Refused(Refusal::NotFound, _)) => {
            let seat = before.seat.take();
            before.players.retain(|player| Some(player.seat) != seat);
            Ok(Json(InRoom { room: before }))
        }
        room => Ok(Json(InRoom { room: room? })),
    }
}

async fn rematch(call: Call<Visit>) -> Answered<Json<InRoom>> {
    let InRoom { room } = call.show(call.room_id()?).await?;
    if room.arena.is_some() {
        return Err(Code::WrongStatus.because("an arena has rounds, not rematches"));
    }
    let terms = call.terms(&room.game)?;
    Ok(Json(InRoom { room: call.app.store.rematch(call.who.token_hash, room.id, &terms).await? }))
}

impl<Input: Sync> Call<Visit, Input> {
    async fn show(&self, room: Uuid) -> Answered<InRoom> {
        Ok(InRoom { room: self.app.store.room(self.guest(), room).await? })
    }
}

impl<Who, Input> Call<Who, Input> {
    /// A draining node starts nothing that no other node would host.
    fn require_host(&self, rules_hash: Option<&String>) -> Answered<()> {
        let refusal =
            || Code::Unavailable.because("the server is restarting, and starts no new match");
        self.app.live.peers.can_host(rules_hash).then_some(()).ok_or_else(refusal)
    }

    fn terms(&self, game: &str) -> Answered<Terms> {
        let game = self.game(game)?;
        self.require_host(None)?;
        let rooms_max = if game.is_arena() { self.app.arenas_max } else { self.app.duels_max };
        Ok(Terms { game, rooms_max, address: self.address })
    }
}
