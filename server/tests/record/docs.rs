//! Runs the manual's examples as they are written.

use std::fs;
use std::path::Path;

use serde_json::Value;

use crate::programs::{BINARY, Report, check_in_node, command, project, ringside, run};
use crate::samples::{Upgraded, old_file, text, upgraded};

/// The fenced blocks in `language` under one heading of a page.
fn blocks(page: &str, heading: &str, language: &str) -> Vec<String> {
    let page = fs::read_to_string(project(page)).unwrap();
    let section = page.split("\n## ").find(|section| section.starts_with(heading)).unwrap();
    let fenced = section.split("```").skip(1).step_by(2);
    let found: Vec<_> = fenced.filter_map(|block| block.strip_prefix(language)).collect();
    assert!(!found.is_empty());
    found.into_iter().map(str::to_owned).collect()
}

/// Runs a section's shell blocks against `origin`, with `ringside` on the path.
async fn follow(page: &str, heading: &str, origin: &str, folder: &Path) -> Report {
    let script = blocks(page, heading, "sh").concat();
    assert!(script.contains("http://127.0.0.1:8080"));
    let script = script.replace("http://127.0.0.1:8080", origin);
    let programs = Path::new(BINARY).parent().unwrap().display();
    let mut bash = command("bash");
    bash.env("PATH", format!("{programs}:{}", std::env::var("PATH").unwrap()));
    run(bash.args(["-euo", "pipefail", "-c", &script]).current_dir(folder), b"").await
}

#[tokio::test]
async fn the_curl_walk_through_runs() {
    let (server, folder) = (ringside().start().await.unwrap(), tempfile::tempdir().unwrap());
    let report = follow("docs/api.md", "Walk-through", &server.api.origin(), folder.path()).await;
    let saved: Value =
        serde_json::from_slice(&fs::read(folder.path().join("replay.json")).unwrap_or_default())
            .unwrap_or_else(|error| panic!("{error}:\n{}", report.text));
    let shown = blocks("docs/api.md", "Walk-through", "text").concat();
    assert_eq!(report.code, Some(0));
    assert_eq!(report.text.replace(text(&saved["match"]["id"]), "…"), shown.trim_start());
}

#[tokio::test]
async fn the_check_by_hand_runs() {
    let (Upgraded { server, .. }, folder) = (upgraded().await, tempfile::tempdir().unwrap());
    fs::copy(old_file("replay.json"), folder.path().join("replay.json")).unwrap();
    let origin = server.api.origin();
    let check = || follow("docs/replays.md", "Checking by hand", &origin, folder.path());
    check().await.says(0, &["inputs.json: OK", "rules.wasm: OK", "Verified Successfully"]);

    let forged = fs::read_to_string(old_file("replay.json")).unwrap().replace("Zoë", "Eve");
    fs::write(folder.path().join("replay.json"), forged).unwrap();
    check().await.says(1, &["Verification Failure"]);
}

#[tokio::test]
async fn the_node_script_notices_what_a_server_has_changed() {
    let Upgraded { server, guest, finished, .. } = upgraded().await;
    check_in_node(&guest, "no-such-room").await.says(2, &["could not check", "404"]);
    let database = server.database().await.unwrap();
    // The script stops at the first fault, so these go from its last check to its first.
    for (table, change, fault) in [
        ("matches", "initial = '{}'", "initial is not the rules' own"),
        ("array_logs", "seq_gaps[1] = seq_gaps[1] + 1", "inputsHash is not the hash"),
        ("receipts", "document = replace(document::text, 'Zoë', 'Eve')::json", "does not match"),
    ] {
        let sql =
            format!("ALTER TABLE {table} DISABLE TRIGGER immutable; UPDATE {table} SET {change}");
        database.batch_execute(&sql).await.unwrap();
        check_in_node(&guest, &finished).await.says(1, &["does not hold", fault]);
    }
}
