//! Holds the real server to its own OpenAPI description, with schemathesis.

use std::collections::BTreeSet;
use std::fs;
use std::time::Duration;

use ringside_load::Guest;
use serde_json::{Value, json};

use crate::programs::{command, project, ringside, run};
use crate::samples::{Played, resignation, text};

/// Whether `url` is for a path such as `/rooms/{id}/ready`.
fn fits(template: &str, url: &str) -> bool {
    let path = url.split('?').next().unwrap().split('/').skip(3);
    let parts = template.split('/').skip(1);
    path.clone().count() == parts.clone().count()
        && parts.zip(path).all(|(part, given)| part.starts_with('{') || part == given)
}

/// Keeps a place that would lapse during the run.
async fn stay(guest: Guest, room: String) {
    loop {
        let _ = guest.post(&format!("/rooms/{room}/renew"), Value::Null).await;
        tokio::time::sleep(Duration::from_secs(1)).await;
    }
}

#[tokio::test]
async fn the_server_does_what_its_description_says() {
    // The server only hands this address out.
    let flags = ["--address-limits", "off", "--ice-server", "turn:127.0.0.1", "--turn-secret", "x"];
    let server = ringside().args(flags).start().await.unwrap();
    let api = &server.api;
    let Played { room, guests: [fighter, opponent], replay } =
        resignation(api, ["Left", "Right"]).await;
    let folder = tempfile::tempdir().unwrap();
    let program = std::env::var_os("SCHEMATHESIS");
    let program = project("").join(program.unwrap_or("target/tools/bin/schemathesis".into()));
    let mut schemathesis = command(program);
    for role in ["QUEUER", "HOST", "FRIEND"] {
        schemathesis.env(role, Guest::create(api, role).await.unwrap().token);
    }
    let [waiter, inviter] = ["Waiter", "Inviter"].map(|name| Guest::create(api, name));
    let (waiter, inviter) = (waiter.await.unwrap(), inviter.await.unwrap());
    let (waiting, invitation) = (waiter.invite().await.unwrap(), inviter.invite().await.unwrap());
    let peer = Guest::create(api, "Peer").await.unwrap();
    let arena = peer.post("/rooms", json!({ "game": "crossfire" })).await.unwrap().json();
    for (guest, room) in [(&waiter, &waiting), (&inviter, &invitation), (&peer, &arena["room"])] {
        tokio::spawn(stay(guest.clone(), text(&room["id"]).to_owned()));
    }
    schemathesis
        .envs([("FIGHTER", &fighter.token), ("OPPONENT", &opponent.token), ("FINISHED", &room)])
        .envs([("WAITER", waiter.token.as_str()), ("WAITING", text(&waiting["id"]))])
        .envs([("PEER", peer.token.as_str()), ("ARENA", text(&arena["room"]["id"]))])
        .env("INVITE", text(&invitation["invite"]))
        .env("RULES_HASH", text(&replay["match"]["rulesHash"]))
        .env("SCHEMATHESIS_HOOKS", project("server/tests/record/hooks.py"))
        .envs([("PYTHONUTF8", "1"), ("PYTHONDONTWRITEBYTECODE", "1")])
        .arg("--config-file")
        .arg(project("server/tests/record/schemathesis.toml"))
        .args(["run", &format!("{}/api/multiplayer/openapi.json", api.origin())])
        .args(["--checks", "all", "--report-har-path", "run.har"]);
    let report = run(schemathesis.current_dir(&folder), b"").await;
    report.says(0, &[]);

    // Refusals alone would pass too, and would leave the answers' schemas untested.
    let har: Value =
        serde_json::from_slice(&fs::read(folder.path().join("run.har")).unwrap()).unwrap();
    let successes: BTreeSet<_> = (har["log"]["entries"].as_array().unwrap().iter())
        .filter(|entry| (200..300).contains(&entry["response"]["status"].as_u64().unwrap()))
        .map(|entry| {
            (text(&entry["request"]["method"]).to_lowercase(), text(&entry["request"]["url"]))
        })
        .collect();
    let description = api.call("GET", "/openapi.json", &[], "").await.unwrap().json();
    let mut paths = description["paths"].as_object().unwrap().clone();
    // schemathesis fetches this one, and leaves it out of its run.
    paths.remove("/api/multiplayer/openapi.json").unwrap();
    for (path, operations) in &paths {
        for method in operations.as_object().unwrap().keys() {
            let succeeded = successes.iter().any(|(used, url)| used == method && fits(path, url));
            assert!(succeeded, "{method} {path} never succeeded");
        }
    }
}
