//! Finding an arena, and what its members need to reach each other.

use hyper::Method;
use schemars::JsonSchema;
use serde::Serialize;

use super::caller::Anyone;
use super::ice::IceServer;
use super::lobby::GameChoice;
use super::operation::{Answered, Call, Json, Operation};
use super::problem::Code;
use crate::store::{ListedRoom, Visit};

pub fn operations() -> Vec<Operation> {
    vec![
        Operation::new(Method::GET, "/rooms", list_rooms, "A game's open arenas, oldest first"),
        Operation::new(Method::GET, "/rooms/{id}/ice", get_ice, "STUN and TURN servers for peers"),
    ]
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct RoomList {
    rooms: Vec<ListedRoom>,
    /// Without one, peers can usually link only within one network.
    has_ice_server: bool,
}

async fn list_rooms(call: Call<Anyone, GameChoice>) -> Answered<Json<RoomList>> {
    let rooms = call.app.store.arenas(call.game(&call.input.game)?.name).await?;
    Ok(Json(RoomList { rooms, has_ice_server: call.app.ice.is_configured() }))
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct IceServers {
    ice_servers: Vec<IceServer>,
}

async fn get_ice(call: Call<Visit>) -> Answered<Json<IceServers>> {
    let room = call.app.store.room(call.guest(), call.room_id()?).await?;
    let actor = &call.who.guest.actor;
    if !room.arena.is_some_and(|arena| arena.host_actor.is_some() && arena.peers.contains(actor)) {
        return Err(Code::WrongStatus.because("only an open peer-hosted arena has peers"));
    }
    Ok(Json(IceServers { ice_servers: call.app.ice.servers_for(actor) }))
}
