//! Finding an opponent, getting ready, and leaving.

use std::time::Duration;

use hyper::Method;
use ringside_room::wire::{Room, Status};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tokio::time::timeout;
use uuid::Uuid;

use super::operation::{Answered, Call, Created, Json, Operation};
use super::problem::Code;
use crate::games::Registration;
use crate::store::{Refusal, StoreError, Terms, Visit};

const RESULT_WAIT_MAX: Duration = Duration::from_millis(2800);

pub fn operations() -> Vec<Operation> {
    vec![
        Operation::new(Method::POST, "/queue", queue, "Be paired with whoever has waited longest"),
        Operation::new(
            Method::POST,
            "/rooms",
            create_room,
            "Open a private room with an invitation",
        ),
        Operation::new(Method::POST, "/join", join, "Take up an invitation"),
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
        Operation::new(Method::POST, "/rooms/{id}/renew", renew, "Stay present in a room"),
        Operation::new(Method::POST, "/rooms/{id}/rematch", rematch, "Offer or accept a rematch"),
    ]
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct GameChoice {
    #[schemars(example = &"boxing")]
    game: String,
}

#[derive(Serialize, JsonSchema)]
struct InRoom {
    room: Room,
}

async fn queue(call: Call<Visit, GameChoice>) -> Answered<Json<InRoom>> {
    let room = call.app.store.enqueue(call.guest(), &call.terms(&call.input.game)?).await?;
    // A sweep may already have paired the guest into another room.
    match call.app.store.active_room(call.guest()).await? {
        Some(room) => Ok(Json(InRoom { room })),
        None => call.show(room).await.map(Json),
    }
}

async fn create_room(call: Call<Visit, GameChoice>) -> Answered<Created<InRoom>> {
    let room = call.app.store.invite(call.guest(), &call.terms(&call.input.game)?).await?;
    call.show(room).await.map(Created)
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(extend("oneOf" = [{ "required": ["invite"] }, { "required": ["room"] }]))]
struct Destination {
    /// The `invite` of a private room.
    invite: Option<String>,
    /// The id of a listed room. No boxing room is listed.
    room: Option<String>,
}

async fn join(call: Call<Visit, Destination>) -> Answered<Json<InRoom>> {
    let room = match &call.input {
        Destination { invite: Some(invite), room: None } => {
            call.app.store.accept_invitation(call.guest(), invite).await?
        }
        Destination { invite: None, room: Some(_) } => Err(StoreError::no_such_room())?,
        _ => Err(Code::Invalid.because("give either `invite` or `room`"))?,
    };
    call.show(room).await.map(Json)
}

async fn get_room(call: Call<Visit>) -> Answered<Json<InRoom>> {
    call.show(call.room_id()?).await.map(Json)
}

/// Any request keeps a guest present, so this one has only to check the room.
async fn renew(call: Call<Visit>) -> Answered<Json<InRoom>> {
    get_room(call).await
}

async fn ready(call: Call<Visit>) -> Answered<Json<InRoom>> {
    let InRoom { room } = call.show(call.room_id()?).await?;
    call.app.store.mark_ready(call.guest(), room.id, call.game(&room.game)?).await?;
    call.show(room.id).await.map(Json)
}

async fn leave(call: Call<Visit>) -> Answered<Json<InRoom>> {
    let InRoom { room: mut before } = call.show(call.room_id()?).await?;
    let (store, id) = (&call.app.store, before.id);
    if store.leave_unless_playing(call.guest(), id).await? {
        let room = store.room(call.guest(), id).await?;
        timeout(RESULT_WAIT_MAX, call.app.live.leave(room)).await.map_err(|_| {
            Code::Unavailable.because("the match is decided, but its result is not yet stored")
        })??;
    }
    match store.room(call.guest(), id).await {
        Ok(room) if room.status == Status::Playing => {
            Err(Code::Unavailable.because("the room's server is restarting"))
        }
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
    let next = call.app.store.rematch(call.guest(), room.id, &call.terms(&room.game)?).await?;
    call.show(next).await.map(Json)
}

impl<Input: Sync> Call<Visit, Input> {
    async fn show(&self, room: Uuid) -> Answered<InRoom> {
        Ok(InRoom { room: self.app.store.room(self.guest(), room).await? })
    }

    fn game(&self, name: &str) -> Answered<&'static Registration> {
        self.app.games.named(name).ok_or_else(|| {
            let names: Vec<_> = self.app.games.0.iter().map(|game| game.name).collect();
            Code::Invalid.because(format!("game: must be one of: {}", names.join(", ")))
        })
    }

    fn terms(&self, game: &str) -> Answered<Terms> {
        Ok(Terms { game: self.game(game)?, rooms_max: self.app.rooms_max, address: self.address })
    }
}
