//! The public port: the API, the sockets and the web client.

pub mod admin;
mod arenas;
mod assets;
mod caller;
mod connections;
mod guests;
mod ice;
mod limits;
mod lobby;
mod matches;
mod openapi;
mod operation;
mod origins;
mod problem;
mod public;
mod renewals;
mod request;
mod routes;
mod server;
mod text;
mod turns;
mod upgrade;

use std::sync::Arc;

pub use ice::Ice;
pub use limits::Limits;
pub use openapi::describe;
pub use origins::{Origin, Origins};
pub use public::Keys;
pub use renewals::Renewals;
pub use server::serve;
use tokio::sync::RwLock;
pub use turns::Turns;

use crate::games::Games;
use crate::live::Live;
use crate::store::{Changes, Store};

pub const API_ROOT: &str = "/api/multiplayer";

/// All that a request may need.
pub struct App {
    pub games: Games,
    pub store: Store,
    pub live: Arc<Live>,
    pub changes: Arc<Changes>,
    pub origins: Origins,
    pub limits: Limits,
    pub turns: Turns,
    pub renewals: Renewals,
    pub ice: Ice,
    /// Of each game for two, waiting rooms included.
    pub duels_max: u32,
    /// Of each arena game.
    pub arenas_max: u32,
    /// Read during each request that may change something.
    pub moves: RwLock<()>,
}

impl App {
    /// Waits for the moves under way and begins no more. A request that the exit leaves unanswered
    /// has then changed nothing, and a proxy can send it to another node.
    pub async fn finish_moves(self: Arc<Self>) {
        std::mem::forget(self.moves.write().await);
    }
}

/// The API. Both the routes and their description are made from this list.
fn operations() -> Vec<operation::Operation> {
    [
        guests::operations(),
        lobby::operations(),
        arenas::operations(),
        matches::operations(),
        public::operations(),
    ]
    .into_iter()
    .flatten()
    .collect()
}
