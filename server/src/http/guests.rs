//! Becoming a guest, and following one's own room.

use std::time::Duration;

use hyper::Method;
use ringside_room::wire::Room;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tokio::time::{Instant, timeout_at};

use super::caller::Newcomer;
use super::operation::{Answered, Call, Created, Json, Operation};
use super::problem::Code;
use super::text::Name;
use crate::store::{Guest, Visit};
use crate::token::{new_token, random};

/// Under the idle limit of common proxies.
const WAIT_S_MAX: u32 = 25;
/// A long poll renews its guest's presence, which lasts ten seconds, this often.
const RENEW_PERIOD: Duration = Duration::from_secs(4);

pub fn operations() -> Vec<Operation> {
    vec![
        Operation::new(Method::POST, "/guests", create_guest, "Become a guest"),
        Operation::new(Method::GET, "/me", get_me, "The guest and their room, now or on a change"),
        Operation::new(Method::PATCH, "/me", rename, "Change the guest's name"),
    ]
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Introduction {
    name: Option<Name>,
}

#[derive(Serialize, JsonSchema)]
struct NewGuest {
    guest: Guest,
    /// 64 hex digits, given out only here.
    token: String,
}

async fn create_guest(call: Call<Newcomer, Introduction>) -> Answered<Created<NewGuest>> {
    let name = call.input.name.and_then(Name::unless_blank);
    let name = name.unwrap_or_else(|| format!("Guest {}", hex::encode_upper(random::<2>())));
    let (token, token_hash) = new_token();
    call.app.limits.note_valid(token_hash);
    Ok(Created(NewGuest { guest: call.app.store.create_guest(token_hash, name).await?, token }))
}

#[derive(Deserialize, JsonSchema)]
struct Poll {
    /// Seconds to wait for a change. More than 25 count as 25.
    wait: Option<u32>,
    /// The `room.version` already known, or 0 for no room. By default, the current one.
    since: Option<i64>,
}

#[derive(Serialize, JsonSchema)]
struct Me {
    guest: Guest,
    /// The guest's waiting or playing room.
    room: Option<Room>,
}

async fn get_me(Call { app, mut who, input, .. }: Call<Visit, Poll>) -> Answered<Json<Me>> {
    let end = Instant::now() + Duration::from_secs(input.wait.unwrap_or(0).min(WAIT_S_MAX).into());
    let mut watcher = app.changes.watch(who.guest.id);
    let mut since = input.since;
    loop {
        let room = app.store.active_room(who.guest.id).await?;
        let version = room.as_ref().map_or(0, |room| room.version);
        if version != *since.get_or_insert(version) || Instant::now() >= end {
            return Ok(Json(Me { guest: who.guest, room }));
        }
        let _ = timeout_at(end.min(Instant::now() + RENEW_PERIOD), watcher.changed()).await;
        who = app.store.visit(who.token_hash).await?.unwrap_or(who);
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(example = serde_json::json!({ "name": "Southpaw" }))]
struct Renaming {
    name: Name,
}

async fn rename(Call { app, who, input, .. }: Call<Visit, Renaming>) -> Answered<Json<Me>> {
    let name = input.name.unless_blank().ok_or_else(|| Code::Invalid.because("name: is blank"))?;
    let id = who.guest.id;
    app.store.rename_guest(id, &name).await?;
    Ok(Json(Me { guest: Guest { name, ..who.guest }, room: app.store.active_room(id).await? }))
}
