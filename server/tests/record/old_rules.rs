//! Today's server and `verify`, on matches that a build with other rules played and stored.

use std::fs;

use ringside_boxing::{Controls, Fight};
use ringside_engine::{Event, Game, Simulation};
use ringside_load::{Guest, PATIENCE};
use serde_json::{Value, json};

use crate::programs::{check_in_node, command, project, run, verify};
use crate::samples::{Upgraded, old_file, old_json, text, upgraded};

async fn state_at(guest: &Guest, room: &str, tick: usize) -> Value {
    let answer = guest.get(&format!("/rooms/{room}/state?tick={tick}")).await.unwrap();
    answer.success().unwrap().json()["state"].take()
}

/// Every state of the fixture's replay, from its module as Node runs it.
async fn old_states() -> Vec<Value> {
    let script = "
        import { readFileSync as read } from 'node:fs';
        import { loadRules } from './web-client/public/lib/rules-module.js';
        const [wasm, replay] = process.argv.slice(1).map(path => read(path));
        const { match, inputs } = JSON.parse(replay);
        console.log(JSON.stringify((await loadRules(wasm)).trace(match.setup, inputs, match.ticks)));";
    let mut node = command("node");
    node.args(["--input-type=module", "--eval", script]).current_dir(project(""));
    let report = run(node.args([old_file("rules.wasm"), old_file("replay.json")]), b"").await;
    report.says(0, &[]);
    serde_json::from_str(&report.text).unwrap()
}

#[tokio::test]
async fn the_module_and_the_replay_are_served_byte_for_byte() {
    let Upgraded { server, guest, finished, .. } = upgraded().await;
    let (saved, receipt) =
        (fs::read(old_file("replay.json")).unwrap(), &old_json("replay.json")["match"]);
    let path = format!("/rules/{}.wasm", text(&receipt["rulesHash"]));
    let module = server.api.call("GET", &path, &[], "").await.unwrap();
    assert_eq!(module.header("content-type"), Some("application/wasm"));
    assert!(module.body == fs::read(old_file("rules.wasm")).unwrap());
    assert!(module.body != fs::read(project("web-client/public/boxing/boxing.wasm")).unwrap());

    assert!(guest.get(&format!("/rooms/{finished}/replay")).await.unwrap().body == saved);
    let exported = server.run(&["export", text(&receipt["id"])]).await.unwrap();
    assert!(exported.stdout.trim_ascii_end() == saved);
    assert_eq!(guest.receipt(&finished).await.unwrap(), *receipt);
    assert_eq!(guest.room(&finished).await.unwrap()["state"], receipt["finalState"]);
    let history = guest.get("/history").await.unwrap().json();
    assert_eq!(history["matches"].as_array().unwrap().last(), Some(receipt));
}

#[tokio::test]
async fn states_come_from_the_archived_module_and_not_from_todays_rules() {
    let (Upgraded { server: _server, guest, finished, .. }, old) =
        tokio::join!(upgraded(), old_states());
    let replay = old_json("replay.json");
    let last = old.len() - 1;
    assert_eq!([&old[0], &old[last]], [&replay["initial"], &replay["match"]["finalState"]]);
    // Either side of the bell, and of the checkpoint that is kept at half a minute.
    for tick in [0, 1, 59, 60, 150, 400].into_iter().chain(590..610).chain([last - 1, last]) {
        assert_eq!(state_at(&guest, &finished, tick).await, old[tick], "tick {tick}");
    }

    let events: Vec<Event<Controls>> = serde_json::from_value(replay["inputs"].clone()).unwrap();
    let mut today = Simulation::<Fight>::new(&Fight::setup(0));
    today.replay(&events, 150, |_| {}).unwrap();
    let today = json!(today.state());
    assert_ne!(today["clock"], old[150]["clock"]);
    assert_ne!(today["fighters"], old[150]["fighters"]);
}

#[tokio::test]
async fn a_match_left_live_is_voided_under_its_own_rules() {
    let Upgraded { server, guest, live, .. } = upgraded().await;
    let voided = async {
        while guest.room(&live).await.unwrap()["status"] == "playing" {
            guest.get("/me?wait=1").await.unwrap();
        }
    };
    tokio::time::timeout(PATIENCE, voided).await.unwrap();

    let (replay, old) = (guest.replay(&live).await.unwrap(), old_json("replay.json"));
    let receipt = &replay["match"];
    assert_eq!(receipt["rulesHash"], old["match"]["rulesHash"]);
    assert_ne!(receipt["signature"]["key"], old["match"]["signature"]["key"]);
    assert!(receipt["finalState"]["fighters"][1]["health"].as_u64().unwrap() < 100);
    let ticks = serde_json::from_value(receipt["ticks"].clone()).unwrap();
    assert_eq!(state_at(&guest, &live, ticks).await, receipt["finalState"]);
    let report = verify(replay.to_string(), &["--server", &server.api.origin()]).await;
    report.says(0, &["void (server_restart)", "result only attested; signature valid"]);

    // The guest is free again, and plays on under today's rules.
    assert_ne!(guest.invite().await.unwrap()["rulesHash"], receipt["rulesHash"]);
}

#[tokio::test]
async fn an_old_replay_verifies_only_with_its_own_module() {
    let Upgraded { server, guest, finished, .. } = upgraded().await;
    let (replay, rules) = (old_json("replay.json"), old_file("rules.wasm"));
    let (key, hash) =
        (text(&replay["match"]["signature"]["key"]), text(&replay["match"]["rulesHash"]));
    let (file, origin) = (replay.to_string(), server.api.origin());
    let holds = ["(decision)", "result re-simulated; signature valid"];
    verify(&file, &["--server", &origin]).await.says(0, &holds);
    verify(&file, &["--key", key, "--rules", rules.to_str().unwrap()]).await.says(0, &holds);
    verify(&file, &["--key", key]).await.says(2, &["other rules", hash, "--server", "--rules"]);
    verify(&file, &[]).await.says(2, &["other rules"]);
    check_in_node(&guest, &finished).await.says(0, &["decision", "re-simulated"]);

    // A server that swaps the module is caught by the hash.
    let swap = "
        ALTER TABLE rules_modules DISABLE TRIGGER immutable, DROP CONSTRAINT rules_modules_check;
        UPDATE rules_modules SET wasm = wasm || '\\x000100'";
    server.database().await.unwrap().batch_execute(swap).await.unwrap();
    verify(&file, &["--server", &origin]).await.says(2, &["the server sent another module"]);
    check_in_node(&guest, &finished).await.says(1, &["rulesHash is not the hash"]);
}
