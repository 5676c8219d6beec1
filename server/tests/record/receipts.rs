//! Receipts' hashes and signatures, and the key that signs them.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use ed25519_dalek::SigningKey;
use ed25519_dalek::pkcs8::DecodePrivateKey;
use serde_json::{Value, json};

use crate::programs::{check_in_node, command, ringside, run, verify};
use crate::samples::{public_keys, resignation, text};

#[tokio::test]
async fn node_alone_checks_receipts_with_names_in_any_script() {
    let server = ringside().start().await.unwrap();
    let check = async |names: [&str; 2]| {
        let played = resignation(&server.api, names).await;
        assert!(!played.replay["inputs"].as_array().unwrap().is_empty());
        let report = check_in_node(&played.guests[0], &played.room).await;
        report.says(0, &[r#""proof":"attested""#]);
        let players = &serde_json::from_str::<Value>(&report.text).unwrap()["players"];
        assert_eq!([text(&players[0]["name"]), text(&players[1]["name"])], names);
        verify(played.replay.to_string(), &["--server", &server.api.origin()]).await
    };
    let (quotes, marks, layout, _) = tokio::join!(
        check([r#"O'Neil "Ace" \u0041 </b>"#, "👩‍👩‍👧 🥊 𝕏 🇯🇵"]),
        check(["नमस्ते มวยไทย", "e\u{301} é Å \u{212b}"]),
        check(["a\u{2028}b\u{202e}c\u{feff}d\u{ffff}", "محمد עלי"]),
        check(["拳王 권투 Ωμέγα Жук", "'); DROP TABLE x;-- %s ${a}"]),
    );
    quotes.says(0, &[r#"("O'Neil \"Ace\" \\u0041 </b>") wins"#]);
    marks.says(0, &["(\"नमस्ते มวยไทย\") wins"]);
    layout.says(0, &["(\"a\u{fffd}b\u{fffd}c"]);
}

#[tokio::test]
async fn the_key_is_made_once_is_private_and_stays_out_of_the_database() {
    let mut server = ringside().start().await.unwrap();
    let path = server.data_dir().join("signing-key.pem");
    assert_eq!(fs::metadata(&path).unwrap().permissions().mode() & 0o777, 0o600);
    let pem = fs::read_to_string(&path).unwrap();
    let key = SigningKey::from_pkcs8_pem(&pem).unwrap();
    let public = hex::encode(key.verifying_key());

    server.restart().await.unwrap();
    let played = resignation(&server.api, ["Left", "Right"]).await;
    assert_eq!(played.replay["match"]["signature"]["key"], public);
    assert_eq!(public_keys(&server.api).await, [public.as_str()]);

    let dump = run(command("pg_dump").arg(server.database_url()), b"").await;
    dump.says(0, &[&public, &played.room]);
    // A dump shows text as it is, and bytes in hex.
    let base64 = pem.lines().nth(1).unwrap();
    for secret in [&hex::encode(key.to_bytes()), base64, &hex::encode(base64)] {
        assert!(!dump.text.contains(secret) && !server.stderr().contains(secret));
    }
}

#[tokio::test]
async fn old_receipts_verify_after_a_rename_and_a_rotation() {
    let mut server = ringside().start().await.unwrap();
    let old = resignation(&server.api, ["Before", "Right"]).await;
    let guest = &old.guests[0];
    guest.call("PATCH", "/me", json!({ "name": "After" })).await.unwrap().success().unwrap();
    fs::remove_file(server.data_dir().join("signing-key.pem")).unwrap();
    server.restart().await.unwrap();
    let new = resignation(&server.api, ["Left", "Right"]).await;

    let [old_key, new_key] = [&old, &new].map(|p| text(&p.replay["match"]["signature"]["key"]));
    assert_ne!(old_key, new_key);
    assert_eq!(guest.replay(&old.room).await.unwrap(), old.replay);
    let origin = server.api.origin();
    let (old_replay, new_replay) = (old.replay.to_string(), new.replay.to_string());
    verify(&old_replay, &["--server", &origin]).await.says(0, &["\"Before\"", "signature valid"]);
    verify(&new_replay, &["--server", &origin]).await.says(0, &["signature valid"]);
    check_in_node(guest, &old.room).await.says(0, &["\"Before\""]);

    // Naming keys shuts out the server's others, which is how a leaked one is set aside.
    let pinned = ["--server", &origin, "--key", new_key];
    verify(&old_replay, &pinned).await.says(1, &[old_key, "not a trusted key"]);
    verify(&old_replay, &["--key", new_key, "--key", old_key]).await.says(0, &["signature valid"]);
}
