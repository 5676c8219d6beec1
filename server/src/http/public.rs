//! What anyone needs to check a replay or write a client: rules, keys and the API's description.

use std::sync::OnceLock;

use hyper::Method;
use hyper::header::{CACHE_CONTROL, CONTENT_TYPE};
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use warp::Reply;
use warp::reply::{Response, with_header};

use super::caller::Anyone;
use super::openapi::describe;
use super::operation::{Answer, Answered, Call, Json, Operation};
use super::problem::Code;

pub fn operations() -> Vec<Operation> {
    vec![
        Operation::new(Method::GET, "/rules/{rulesHash}.wasm", get_rules, "A rules module"),
        Operation::new(Method::GET, "/keys", get_keys, "Every key that has signed receipts here"),
        Operation::new(Method::GET, "/openapi.json", get_description, "This description"),
    ]
}

struct Module(Vec<u8>);

impl Answer for Module {
    fn content(_: &mut SchemaGenerator) -> Option<(&'static str, Schema)> {
        Some(("application/wasm", json_schema!({})))
    }

    fn respond(self) -> Response {
        let module = with_header(self.0, CONTENT_TYPE, "application/wasm");
        with_header(module, CACHE_CONTROL, "public, max-age=31536000, immutable").into_response()
    }
}

async fn get_rules(call: Call<Anyone>) -> Answered<Module> {
    let hash = call.param.strip_suffix(".wasm").map(str::to_ascii_lowercase);
    let hash = hash.ok_or_else(|| Code::NotFound.because("a module's name ends in .wasm"))?;
    Ok(Module(call.app.store.rules_module(&hash).await?))
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Keys {
    pub keys: Vec<Key>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Key {
    /// What a signature's `key` names.
    id: String,
    /// An Ed25519 public key, in hex.
    pub public_key: String,
}

async fn get_keys(call: Call<Anyone>) -> Answered<Json<Keys>> {
    let keys = call.app.store.public_keys().await?.into_iter();
    Ok(Json(Keys { keys: keys.map(|key| Key { id: key.clone(), public_key: key }).collect() }))
}

async fn get_description(call: Call<Anyone>) -> Answered<Json<&'static Value>> {
    static DESCRIPTION: OnceLock<Value> = OnceLock::new();
    Ok(Json(DESCRIPTION.get_or_init(|| describe(call.app.games))))
}
