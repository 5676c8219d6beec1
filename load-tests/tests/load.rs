//! The library and the program, against a real server.

use std::path::PathBuf;
use std::process::Command;

use anyhow::Result;
use ringside_load::{Bout, Server};
use serde_json::{Value, json};

fn server_binary() -> PathBuf {
    let built = concat!(env!("CARGO_MANIFEST_DIR"), "/../target/debug/ringside");
    std::env::var_os("RINGSIDE_BIN").map_or(built.into(), PathBuf::from)
}

#[tokio::test]
async fn a_server_restarts_on_its_data_and_leaves_nothing_behind() -> Result<()> {
    let mut server = Server::at(server_binary()).start().await?;
    let Bout { room, guests, mut sockets } = Bout::start(&server.api).await?;
    let seq = sockets[1].input(json!({ "guard": "high" })).await?;
    let snapshot = sockets[1].until(|snapshot| snapshot["ack"] == seq).await?;
    assert_eq!(snapshot["room"]["seat"], 1);
    guests[0].leave(&room).await?;
    let closed = sockets[1].closed().await?;
    assert_eq!(closed.code, 1000);

    server.restart().await?;
    assert_eq!(guests[1].receipt(&room).await?["result"], closed.last["room"]["result"]);
    assert_eq!(server.database().await?.query("SELECT FROM receipts", &[]).await?.len(), 1);
    assert!(server.run(&["retain"]).await?.status.success());
    let second = Server::at(server_binary()).args(["--database-url", &server.database_url()]);
    drop(second.start().await?);

    let (address, data_dir) = (server.api.address, server.data_dir());
    drop(server);
    assert!(!data_dir.exists());
    assert!(std::net::TcpStream::connect(address).is_err());
    Ok(())
}

#[test]
fn a_short_run_checks_every_fight_that_it_plays() -> Result<()> {
    let output = Command::new(env!("CARGO_BIN_EXE_ringside-load"))
        .args("--fights 6 --ramp 1 --seconds 6 --resign --server-cores 0 --json".split(' '))
        .env("RINGSIDE_BIN", server_binary())
        .output()?;
    let report: Value = serde_json::from_slice(&output.stdout)
        .unwrap_or_else(|_| panic!("no report: {}", String::from_utf8_lossy(&output.stderr)));

    assert_eq!(report["faults"], json!([]));
    // Whether it was fast enough to count is not this test's business.
    assert_eq!(output.status.success(), report["counts"]);
    let replays = &report["replays"];
    let resigned = &replays["results"]["resigned"];
    for count in [&report["matches"], &replays["resimulated"], &replays["verified"]] {
        assert_eq!((count, &resigned["matches"]), (&json!(6), &json!(6)), "{report:#}");
    }
    let measured = [
        &resigned["events"],
        &replays["statesCompared"],
        &report["tickHzMean"],
        &report["snapshotGapMs"]["p50"],
        &report["cpu"]["total"]["microsPerFightSecond"],
        &report["serverMemory"]["loadedKib"],
        &report["postgresMemory"]["loadedKib"],
        &report["walBytesPerFightSecond"],
        &report["timeline"][1]["liveTableBytes"]["match_log"],
    ];
    assert!(measured.iter().all(|figure| figure.as_f64() > Some(0.0)), "{report:#}");
    Ok(())
}
