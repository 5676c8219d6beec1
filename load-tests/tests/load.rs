//! The library against a real server.

use std::path::PathBuf;

use anyhow::Result;
use ringside_load::{Bout, Server};
use serde_json::json;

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
