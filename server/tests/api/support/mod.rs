//! What the tests of every subject import.

mod checks;
mod matches;
mod program;
mod raw;
mod site;

pub use anyhow::Result;
pub use checks::{id, names, ok, refused, text};
pub use matches::{Pair, copy_match, resigned_match, unanswered, void_match};
pub use program::{BINARY, Running, failed, printed, ringside};
pub use raw::exchange;
pub use ringside_load::{Answer, Api, Bout, Guest, PATIENCE, Server, eventually};
pub use serde_json::{Value, json};
pub use site::{Database, Site};

pub const NO_BODY: Value = Value::Null;
pub const UNKNOWN_ID: &str = "00000000-0000-4000-8000-000000000000";

pub fn boxing() -> Value {
    json!({ "game": "boxing" })
}
