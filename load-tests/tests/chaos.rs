//! A small run of each chaos scenario, and proof that the checker catches planted faults.

mod support;

use std::process::Command;

use serde_json::{Value, json};
use support::server_binary;

/// Returns the report, once it has checked that the exit status agrees with it.
fn run(arguments: &str) -> Value {
    let output = Command::new(env!("CARGO_BIN_EXE_ringside-chaos"))
        .args(arguments.split(' '))
        .env("RINGSIDE_BIN", server_binary())
        .output()
        .unwrap();
    eprintln!("{}", String::from_utf8_lossy(&output.stderr));
    let report: Value = serde_json::from_slice(&output.stdout).expect("there is a report");
    assert_eq!(output.status.code(), Some((report["violations"] != json!([])).into()));
    report
}

fn check_clean(arguments: &str) -> Value {
    let report = run(arguments);
    assert_eq!(report["violations"], json!([]), "{report:#}");
    for work in [
        "eventsCompared",
        "statesCompared",
        "strikesTraced",
        "replaysVerified",
        "lobbyRaces",
        "strangersRefused",
        "receiptsReread",
        "tokensSearched",
    ] {
        assert!(report[work].as_u64() > Some(0), "no {work} in {report:#}");
    }
    report
}

/// The first violation must have one of these in its description.
fn check_caught(arguments: &str, findings: &[&str]) {
    let report = run(&format!("{arguments} --fail-fast"));
    let first = report["violations"][0]["what"].as_str().unwrap_or_default();
    assert!(findings.iter().any(|finding| first.contains(finding)), "{report:#}");
    std::fs::remove_dir_all(report["evidence"].as_str().unwrap()).unwrap();
}

#[test]
fn random_faults_break_no_promise_under_resume() {
    let report = check_clean("random --faults 4 --fights 8 --arenas 1 --match-seconds 10");
    assert!(report["results"]["crossfire"].is_object(), "{report:#}");
}

#[test]
fn random_faults_break_no_promise_under_void() {
    check_clean("random --on-restart void --faults 4 --fights 8 --arenas 1 --match-seconds 10");
}

#[test]
fn a_rolling_restart_voids_no_fight_under_either_policy() {
    for policy in ["void", "resume"] {
        let report =
            check_clean(&format!("rolling --on-restart {policy} --fights 8 --match-seconds 3"));
        assert_eq!(report["faults"], json!({"TerminateNode": 2}));
    }
}

#[test]
fn every_fight_goes_on_after_its_node_is_killed() {
    let report = check_clean("kill --fights 12 --match-seconds 20");
    // A lease lasts six seconds, so some fight must have been the dead node's.
    assert!(report["standstillMsMax"].as_u64() > Some(4000), "{report:#}");
}

#[test]
fn a_result_that_is_announced_before_its_commit_is_caught() {
    let arguments = "random --faults 0 --fights 1 --arenas 0 --plant announce-before-commit";
    check_caught(arguments, &["promise 2: its end was shown, and is not stored"]);
}

#[test]
fn an_input_that_is_dropped_from_the_log_is_caught() {
    // Which check is the first to miss the jab depends on whether it made a difference.
    let arguments = "rolling --fights 4 --match-seconds 15 --plant drop-an-input";
    check_caught(arguments, &["promise 4", "promise 5"]);
}

#[test]
fn a_woken_node_that_writes_past_its_fence_is_caught() {
    // It ends a fight that had gone on elsewhere, without the other node's journal. Whether HTTP or a
    // socket is the first to miss those ticks, if there are any, depends on the timing.
    let findings =
        ["miss the checkpoint", "shown and not stored (internal_error)", "void (internal_error)"];
    check_caught("freeze --fights 12 --plant skip-the-fence", &findings);
}
