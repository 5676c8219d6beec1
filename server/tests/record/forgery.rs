//! `verify` against replays that were changed, clumsily or with care.

use ed25519_dalek::{Signer, SigningKey};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::programs::verify;
use crate::samples::{Samples, samples};

const CHANGED: &str = "the signature does not match";

fn changed(replay: &Value, pointer: &str, value: Value) -> Value {
    let mut replay = replay.clone();
    assert_ne!(replay.pointer(pointer), Some(&value));
    *replay.pointer_mut(pointer).unwrap() = value;
    replay
}

fn canonical(value: &Value) -> Vec<u8> {
    serde_json_canonicalizer::to_vec(value).unwrap()
}

/// Makes the hash fit the inputs, and removes the signature.
pub fn rehashed(mut replay: Value) -> Value {
    let hash = hex::encode(Sha256::digest(canonical(&replay["inputs"])));
    replay["match"]["inputsHash"] = hash.into();
    replay["match"].as_object_mut().unwrap().remove("signature");
    replay
}

/// Also signs it with a forger's key, and returns that key's public half.
fn signed_again(replay: Value) -> (Value, String) {
    let (mut replay, forger) = (rehashed(replay), SigningKey::from_bytes(&[7; 32]));
    let key = hex::encode(forger.verifying_key());
    let value = hex::encode(forger.sign(&canonical(&replay["match"])).to_bytes());
    replay["match"]["signature"] = json!({ "key": key, "value": value });
    (replay, key)
}

#[tokio::test]
async fn each_kind_of_tampering_is_named() {
    let Samples { knockout, resignation, key } = samples().await;
    let ticks = knockout["match"]["ticks"].as_u64().unwrap();
    let inputs = knockout["inputs"].as_array().unwrap();
    let (after_fewer, over_at) = (format!("after {} ticks", ticks - 1), format!("at tick {ticks}"));
    let other_signature = resignation["match"]["signature"].clone();
    let cases: [(&str, Value, &[&str]); 16] = [
        ("/inputs/0/input/guard", json!("low"), &["inputsHash is not the hash"]),
        ("/inputs/0/seq", json!(0), &["inputsHash is not the hash"]),
        ("/inputs", json!(inputs[..inputs.len() / 2]), &["inputsHash", "finalState."]),
        ("/initial/fighters/1/health", json!(1), &["initial.fighters[1].health is 1, but"]),
        (
            "/match/finalState/fighters/1/health",
            json!(9),
            &["finalState.fighters[1].health is 9, but the rules give 0", CHANGED],
        ),
        ("/match/result/winner", json!(1), &["result is", "the rules give {", CHANGED]),
        ("/match/result/reason", json!("resigned"), &["result is", "knockout", CHANGED]),
        ("/match/ticks", json!(ticks - 1), &[&after_fewer, CHANGED]),
        ("/match/ticks", json!(u32::MAX), &["the match is over", &over_at, CHANGED]),
        ("/match/players/0/name", json!("Forger"), &[CHANGED, "players"]),
        ("/match/absences", json!([{ "seat": 1, "tick": 5, "lengthMs": 9 }]), &[CHANGED]),
        ("/match/expiresAt", json!("2999-01-01T00:00:00Z"), &[CHANGED]),
        ("/match/game", json!("chess"), &["game is chess", CHANGED]),
        ("/match/rulesHash", json!("0".repeat(64)), &[CHANGED]),
        ("/match/signature", other_signature, &[CHANGED]),
        ("/match/signature/value", json!("not hex"), &[CHANGED]),
    ];
    for (pointer, value, phrases) in cases {
        let replay = changed(knockout, pointer, value).to_string();
        verify(replay, &["--key", key]).await.says(1, phrases);
    }

    let mut added = knockout.clone();
    added["match"]["prize"] = 100.into();
    verify(added.to_string(), &["--key", key]).await.says(1, &[CHANGED]);
    let unsigned = rehashed(knockout.clone()).to_string();
    verify(unsigned, &["--key", key]).await.says(1, &["it has no signature"]);
}

#[tokio::test]
async fn a_forgery_that_agrees_with_itself_never_passes_by_default() {
    let Samples { resignation, key, .. } = samples().await;
    let stolen = changed(resignation, "/match/result/winner", json!(1));
    let stolen = changed(&stolen, "/inputs/0/seq", json!(0));
    let (signed, forger) = signed_again(stolen.clone());
    let misnamed = changed(&signed, "/match/signature/key", json!(key)).to_string();
    let (signed, unsigned) = (signed.to_string(), rehashed(stolen).to_string());

    // Nothing but the key gives these away.
    verify(&signed, &["--key", &forger]).await.says(0, &["seat 1", "signature valid"]);
    verify(&unsigned, &["--unsigned"]).await.says(0, &["seat 1", "signature not checked"]);

    for (forgery, fault) in
        [(signed, "not a trusted key"), (misnamed, CHANGED), (unsigned, "no signature")]
    {
        verify(&forgery, &[]).await.says(2, &["no key is known"]);
        verify(&forgery, &["--key", key]).await.says(1, &[fault]);
        verify(&forgery, &["--key", key, "--unsigned"]).await.says(1, &[fault]);
    }
}

#[tokio::test]
async fn not_even_a_trusted_key_can_sign_what_the_rules_deny() {
    let Samples { knockout, resignation, .. } = samples().await;
    let inputs = resignation["inputs"].as_array().unwrap();
    let last = format!("/inputs/{}", inputs.len() - 1);
    let void = json!({ "outcome": "void", "winner": null, "reason": "stall" });
    let cases = [
        (knockout, "/match/result", void, "but the rules give {"),
        (resignation, "/match/result/reason", json!("knockout"), "but the rules give none"),
        (resignation, "/match/result/winner", json!(2), "but the rules give none"),
        (resignation, "/initial/clock", json!(1), "initial.clock is 1"),
        (resignation, "/match/setup", json!({ "health": 1 }), "the rules refuse it"),
        (resignation, "/inputs/0/input/move", json!(900), "a move of -1, 0 or 1"),
        (resignation, "/inputs/1", inputs[0].clone(), "inputs[1] is out of order"),
        (resignation, &format!("{last}/tick"), json!(9999), "inputs after the last tick"),
        (resignation, &format!("{last}/seat"), json!(2), "seat 2, which does not exist"),
    ];
    for (replay, pointer, value, fault) in cases {
        let (forgery, key) = signed_again(changed(replay, pointer, value));
        let report = verify(forgery.to_string(), &["--key", &key]).await;
        report.says(1, &[fault]);
        assert!(!report.text.contains("signature"), "{}", report.text);
    }
}

#[tokio::test]
async fn a_false_value_cannot_hide_in_front_of_the_true_one() {
    let Samples { knockout, key, .. } = samples().await;
    for (field, false_value) in [("winner", "1"), ("health", "7"), ("move", "0"), ("inputs", "[]")]
    {
        let name = format!("\"{field}\":");
        let twice = knockout.to_string().replacen(&name, &format!("{name}{false_value},{name}"), 1);
        verify(twice, &["--key", key]).await.says(2, &[&format!("duplicate field `{field}`")]);
    }
}

#[tokio::test]
async fn a_file_cannot_write_its_own_report() {
    let Samples { knockout, key, .. } = samples().await;
    let forgery = changed(knockout, "/match/signature/key", json!("x\n\u{1b}[2K\r[1/1] -: ok"));
    let report = verify(forgery.to_string(), &["--key", key]).await;
    report.says(1, &["DOES NOT HOLD"]);
    assert!(!report.text.trim_end().contains(char::is_control), "{:?}", report.text);

    let path = changed(knockout, "/match/rulesHash", json!("../keys"));
    verify(path.to_string(), &["--unsigned"]).await.says(2, &["rulesHash is not a SHA-256"]);
}
