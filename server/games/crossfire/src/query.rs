//! What crossfire-rules.js asks of the module: hosts, guests, bots and replays, kept by handle.

use std::sync::Mutex;

use ringside_engine::{Host, Place, Seat};
use serde::{Deserialize, Serialize, de::Error as _};
use serde_json::{Error, Result};

use crate::{ArenaHost, Bot, Command, DEFINITIONS, Guest, Playback, Recording};

type Handle = usize;
type Micros = u64;

/// Arguments are by position, which keeps the module small. Messages are JSON text, so that a
/// malformed one is an answer, with its cause, and not a failed query.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
enum Query {
    Definitions(()),
    NewHost(u32),
    NewGuest(String),
    NewBot(String, u32),
    NewReplay(Recording),
    Free(Handle),
    Host(Handle, HostCall),
    Guest(Handle, Micros, GuestCall),
    ReplayView(Handle, Micros, Option<Seat>),
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
enum HostCall {
    Join(Place, String, String),
    Leave(Place),
    Receive(Place, String),
    Tick(u8),
    TakeUpdate,
    TakeLocalUpdate,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
enum GuestCall {
    SetName(String),
    Receive(String),
    Frame(Command),
    TakeMessage,
    Corrections,
}

enum Object {
    Host(Box<ArenaHost>),
    Guest(Box<Guest>),
    Bot(Box<Bot>),
    Replay(Box<Playback>),
}

static OBJECTS: Mutex<Vec<Option<Object>>> = Mutex::new(Vec::new());

pub(crate) fn answer(request: &str) -> Result<String> {
    let objects = &mut *OBJECTS.lock().expect("no query panics");
    let made = match serde_json::from_str(request)? {
        Query::Definitions(()) => return json(&DEFINITIONS),
        Query::NewHost(seed) => Object::Host(ArenaHost::in_tab(seed).into()),
        Query::NewGuest(actor) => Object::Guest(Guest::new(&actor).into()),
        Query::NewBot(actor, seed) => Object::Bot(Bot::new(&actor, seed).into()),
        Query::NewReplay(recording) => {
            Object::Replay(Playback::new(recording).map_err(Error::custom)?.into())
        }
        Query::Free(handle) => {
            return json(&objects.get_mut(handle).and_then(Option::take).is_some());
        }
        Query::Host(handle, call) => {
            let Some(Some(Object::Host(host))) = objects.get_mut(handle) else { return no("host") };
            return call_host(host, call);
        }
        Query::Guest(handle, now_us, call) => {
            return match (objects.get_mut(handle).and_then(Option::as_mut), call) {
                (Some(Object::Bot(bot)), GuestCall::Frame(_)) => json(&bot.frame(now_us)),
                (Some(Object::Bot(bot)), call) => call_guest(&mut bot.guest, now_us, call),
                (Some(Object::Guest(guest)), call) => call_guest(guest, now_us, call),
                _ => no("guest"),
            };
        }
        Query::ReplayView(handle, at_us, seat) => {
            return match objects.get_mut(handle) {
                Some(Some(Object::Replay(playback))) => json(&playback.view(at_us, seat)),
                _ => no("replay"),
            };
        }
    };
    // Handles are never used again, so a freed object cannot be mistaken for a new one.
    objects.push(Some(made));
    json(&(objects.len() - 1))
}

fn call_host(host: &mut ArenaHost, call: HostCall) -> Result<String> {
    match call {
        HostCall::Join(place, actor, name) => host.join(place, &actor, &name),
        HostCall::Leave(place) => host.leave(place),
        HostCall::Receive(place, message) => return json(&host.receive(place, &message).err()),
        HostCall::Tick(count) => (0..count).for_each(|_| host.tick(&mut Vec::new())),
        HostCall::TakeUpdate => return or_null(host.take_update()),
        HostCall::TakeLocalUpdate => return or_null(host.take_local_update()),
    }
    or_null(None)
}

fn call_guest(guest: &mut Guest, now_us: Micros, call: GuestCall) -> Result<String> {
    match call {
        GuestCall::SetName(name) => {
            guest.set_name(&name);
            or_null(None)
        }
        GuestCall::Receive(message) => json(&guest.receive(&message, now_us).err()),
        GuestCall::Frame(controls) => json(&guest.frame(now_us, controls)),
        GuestCall::TakeMessage => or_null(guest.take_message(now_us)),
        GuestCall::Corrections => json(&guest.corrections()),
    }
}

fn json(value: &impl Serialize) -> Result<String> {
    serde_json::to_string(value)
}

fn or_null(message: Option<String>) -> Result<String> {
    Ok(message.unwrap_or_else(|| "null".to_owned()))
}

fn no(kind: &str) -> Result<String> {
    Err(Error::custom(format_args!("this {kind} has been freed")))
}
