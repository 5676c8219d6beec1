//! What `verify` says of true replays, one or many, and its exit codes.

use std::fs;
use std::process::Stdio;

use ringside_load::{Bout, Guest, PATIENCE};
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::time::timeout;

use crate::programs::{BINARY, command, ringside, run, verify};
use crate::samples::{Samples, samples, text};

#[tokio::test]
async fn a_knockout_is_resimulated_and_a_resignation_only_attested() {
    let Samples { knockout, resignation, key } = samples().await;
    let (id, ticks) = (text(&knockout["match"]["id"]), &knockout["match"]["ticks"]);
    assert_eq!(
        verify(knockout.to_string(), &["--key", key]).await.text,
        format!(
            "[1/1] -: ok: seat 0 (\"Left\") wins (knockout) after {ticks} ticks of match {id}; \
             result re-simulated; signature valid\n"
        )
    );
    let report = verify(resignation.to_string(), &["--key", key]).await;
    report.says(0, &["seat 0 (\"Up\") wins (resigned)", "result only attested"]);
}

#[tokio::test]
async fn with_no_key_it_cannot_check_unless_told_to_skip_the_signature() {
    let replay = samples().await.knockout.to_string();
    verify(&replay, &[]).await.says(2, &["could not check", "give --server, --key or --unsigned"]);
    verify(&replay, &["--unsigned"]).await.says(0, &["re-simulated; signature not checked"]);
}

#[tokio::test]
async fn keys_are_taken_as_people_paste_them() {
    let Samples { knockout, key, .. } = samples().await;
    let replay = knockout.to_string();
    verify(&replay, &["--key", &format!(" {}\r\n", key.to_uppercase())]).await.says(0, &["valid"]);
    verify(&replay, &["--key", &key[1..]]).await.says(2, &["64 hex digits"]);
    let mut from_variable = command(BINARY);
    from_variable.args(["verify", "-"]).env("RINGSIDE_KEY", format!("{},{key}", "ab".repeat(32)));
    run(&mut from_variable, replay.as_bytes()).await.says(0, &["signature valid"]);
}

#[tokio::test]
async fn a_server_vouches_only_for_its_own_matches_and_only_while_it_answers() {
    let foreign = samples().await.knockout.to_string();
    let mut server = ringside().start().await.unwrap();
    let [left, right] = ["Left", "Right"].map(|name| Guest::create(&server.api, name));
    let guests = [left.await.unwrap(), right.await.unwrap()];
    let room = Bout::arrange(&guests).await.unwrap();
    guests[0].leave(&room).await.unwrap();
    let own = guests[0].replay(&room).await.unwrap().to_string();

    let origin = server.api.origin();
    for url in [&origin, &format!("{origin}/"), &format!("{origin}/api/multiplayer/")] {
        let report = verify(&own, &["--server", url]).await;
        report.says(0, &["void (setup_failed) after 0 ticks", "only attested; signature valid"]);
    }
    verify(&foreign, &["--server", &origin]).await.says(1, &["not a trusted key"]);
    verify(&own, &["--server", &server.api.address.to_string()]).await.says(2, &["http://"]);
    verify(&own, &["--server", &format!("{origin}/boxing")]).await.says(2, &["/keys", "404"]);

    // Another test's server could take a freed port, so this one stays up and refuses the Host.
    server.launch = server.launch.clone().args(["--origin", "https://example.com"]);
    server.restart().await.unwrap();
    verify(&own, &["--server", &origin]).await.says(2, &["cannot fetch", "403"]);
}

#[tokio::test]
async fn many_files_each_get_a_line_and_the_worst_sets_the_exit_code() {
    let Samples { knockout, resignation, key } = samples().await;
    let folder = tempfile::tempdir().unwrap();
    let mut forged = knockout.clone();
    forged["match"]["result"]["winner"] = 1.into();
    for (name, replay) in [("a.json", knockout), ("b é.json", resignation), ("forged", &forged)] {
        fs::write(folder.path().join(name), replay.to_string()).unwrap();
    }
    let check = async |files: &[&str]| {
        let mut verify = command(BINARY);
        verify.args(["verify", "--key", key]).args(files).current_dir(&folder);
        run(&mut verify, knockout.to_string().as_bytes()).await
    };
    let all_hold = ["[1/3] a.json: ok", "[2/3] b é.json: ok", "[3/3] -: ok", "3 hold, 0 do not"];
    check(&["a.json", "b é.json", "-"]).await.says(0, &all_hold);
    let unreadable = ["missing: could not check: cannot open it", ".: could not check", "1 hold"];
    check(&["missing", ".", "a.json"]).await.says(2, &unreadable);
    let mixed = ["[1/3] forged: DOES NOT HOLD", "1 hold, 1 do not, 1 could not be checked"];
    check(&["forged", "missing", "a.json"]).await.says(1, &mixed);
    check(&[]).await.says(2, &["<FILE>"]);

    // The first line must come while the second file, standard input, is still awaited.
    let mut waiting = command(BINARY);
    waiting.args(["verify", "--key", key, "a.json", "-"]).current_dir(&folder);
    let mut waiting = waiting.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(waiting.stdout.take().unwrap()).lines();
    let line = timeout(PATIENCE, lines.next_line()).await.unwrap().unwrap().unwrap();
    assert!(line.starts_with("[1/2] a.json: ok"), "{line}");
}
