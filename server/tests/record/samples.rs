//! Real matches: played here and now, or loaded from the old-rules fixture.

use std::fs;
use std::path::PathBuf;

use ringside_load::{Api, Bout, Guest, Server};
use serde_json::{Value, json};
use tokio::sync::OnceCell;

use crate::programs::{check_in_node, command, project, ringside, run};

/// A match that has ended.
pub struct Played {
    pub room: String,
    pub guests: [Guest; 2],
    pub replay: Value,
}

/// Replays under today's rules, whose server is gone.
pub struct Samples {
    pub knockout: Value,
    pub resignation: Value,
    /// The public key that signed both.
    pub key: String,
}

/// Seat 0 walks in and throws crosses until `is_enough`, or until it has won. If the fight is still
/// on then, seat 1 resigns.
async fn play(api: &Api, names: [&str; 2], is_enough: impl Fn(&Value) -> bool) -> Played {
    let [left, right] = names.map(|name| Guest::create(api, name));
    let bout = Bout::between([left.await.unwrap(), right.await.unwrap()]).await.unwrap();
    let Bout { room, guests, sockets: [mut attacker, mut target] } = bout;
    target.input(json!({ "slip": true })).await.unwrap();
    tokio::spawn(async move { target.idle().await });
    loop {
        let shown = attacker.snapshot().await.unwrap();
        if !shown["room"]["result"].is_null() || is_enough(&shown["room"]["state"]) {
            break;
        }
        // The socket may have closed, with the last snapshot still to be read.
        let _ = attacker.input(json!({ "move": 1, "strike": "cross" })).await;
    }
    tokio::spawn(async move { attacker.idle().await });
    // A slow commit gives 503, and leaving again is harmless.
    while guests[1].post(&format!("/rooms/{room}/leave"), Value::Null).await.unwrap().status == 503
    {
    }
    let replay = guests[0].replay(&room).await.unwrap();
    Played { room, guests, replay }
}

/// About a second of play.
pub async fn resignation(api: &Api, names: [&str; 2]) -> Played {
    let played = play(api, names, |state| state["tick"].as_u64() > Some(20)).await;
    assert_eq!(played.replay["match"]["result"]["reason"], "resigned");
    played
}

/// A knockout takes many seconds, so the tests share one.
pub async fn samples() -> &'static Samples {
    static SAMPLES: OnceCell<Samples> = OnceCell::const_new();
    let make = async || {
        let server = ringside().start().await.unwrap();
        let knockout = play(&server.api, ["Left", "Right"], |_| false);
        let (knockout, resigned) = tokio::join!(knockout, resignation(&server.api, ["Up", "Down"]));
        // Done here because it needs the server.
        check_in_node(&knockout.guests[1], &knockout.room)
            .await
            .says(0, &[r#""winner":0,"reason":"knockout""#, r#""proof":"re-simulated""#]);
        let key = public_keys(&server.api).await.remove(0);
        Samples { knockout: knockout.replay, resignation: resigned.replay, key }
    };
    SAMPLES.get_or_init(make).await
}

pub async fn public_keys(api: &Api) -> Vec<String> {
    let listed = api.call("GET", "/keys", &[], "").await.unwrap().json();
    listed["keys"].as_array().unwrap().iter().map(|key| text(&key["publicKey"]).into()).collect()
}

pub fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}

pub fn old_file(name: &str) -> PathBuf {
    project("server/tests/fixtures/old-rules").join(name)
}

pub fn old_json(name: &str) -> Value {
    serde_json::from_slice(&fs::read(old_file(name)).unwrap()).unwrap()
}

/// Today's server, on the rows that a build with other rules left behind.
pub struct Upgraded {
    pub server: Server,
    pub guest: Guest,
    /// The room of `replay.json`.
    pub finished: String,
    /// The room that was in play when that build was killed.
    pub live: String,
}

pub async fn upgraded() -> Upgraded {
    let server = ringside().start().await.unwrap();
    let mut psql = command("psql");
    psql.args([&server.database_url(), "--no-psqlrc", "--file", "load.sql"]);
    run(psql.current_dir(old_file("")), b"").await.says(0, &["COMMIT"]);
    let known = old_json("guests.json");
    let token = text(&known["tokens"][0]).to_owned();
    let guest = Guest { api: server.api.clone(), id: String::new(), token };
    let [finished, live] = ["finished", "live"].map(|name| text(&known[name]).to_owned());
    Upgraded { server, guest, finished, live }
}
