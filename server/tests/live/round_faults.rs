//! The server or Postgres fails under an arena: its round is void, and the arena carries on.

use ringside_crossfire::Phase;
use ringside_load::{Guest, Signal};

use crate::support::*;

#[tokio::test]
async fn an_interrupt_voids_the_round_with_every_tick_stored() -> Result<()> {
    check_restart(Signal::SIGINT, 1012).await
}

#[tokio::test]
async fn a_kill_voids_the_round_at_its_last_commit() -> Result<()> {
    check_restart(Signal::SIGKILL, 1006).await
}

async fn check_restart(signal: Signal, close_code: u16) -> Result<()> {
    let mut server = launch().start().await?;
    let members: [Member; 2] = gather(&server.api).await?;
    members.iter().for_each(Member::fight);
    let stored = format!("/rooms/{}/state?tick=60", members[0].room);
    eventually(async || Ok(members[0].guest.get(&stored).await?.success().ok())).await?;
    let peer = Guest::create(&server.api, "Peer").await?;
    let peer_room = peer.open_arena("peer").await?;
    peer.connect_at(SIGNAL, &peer_room).await?.snapshot().await?;

    server.signal(signal)?;
    server.exited().await?;
    assert_eq!(members[0].closed().await?.code, close_code);
    server.restart().await?;
    // Until the dead server's lease has lapsed, a hello is told to try again.
    eventually(async || {
        peer.join_arena(&peer_room).await?;
        let mut socket = peer.connect_at(SIGNAL, &peer_room).await?;
        Ok(socket.text().await.inspect_err(|closed| assert_eq!(closed.code, 1012)).ok())
    })
    .await?;
    let mut returned = Vec::new();
    for Member { guest, room, .. } in &members {
        returned.push(Member::join(guest, room).await?);
    }
    returned[0].play(100).await?;

    let replay = check_round(&server, &members[0], 1).await?;
    assert_eq!(replay["match"]["result"], void("server_restart"));
    let stored_ms = replay["match"]["ticks"].as_u64().unwrap() * 1000 / 60;
    // A guest's clock may be a quarter of a second ahead of its last update.
    let shown_ms = u64::from(members[0].view().elapsed_ms).saturating_sub(300);
    assert!(stored_ms >= if signal == Signal::SIGINT { shown_ms } else { 1000 });
    for member in &returned {
        member.leave().await?;
    }
    assert_eq!(check_round(&server, &members[1], 2).await?["match"]["result"], void("both_absent"));
    Ok(())
}

#[tokio::test]
async fn a_long_outage_voids_the_round_and_costs_nobody_their_place() -> Result<()> {
    let server = launch().start().await?;
    let [ada, bo] = gather(&server.api).await?;
    let frozen = Frozen::new(&server).await?;
    ada.play(15_000).await?;
    // A member's token is checked from memory.
    let mut socket = bo.guest.connect_at(PLAY, &bo.room).await?;
    socket.snapshot().await?;
    tokio::spawn(async move { socket.idle().await });
    let stopped = ada.until(|view| view.phase == Phase::Stopped).await?;
    assert!(stopped.elapsed_ms > 20_000 && stopped.result.is_none(), "{stopped:?}");

    drop(frozen);
    assert_eq!(ada.verdict().await?, "storage_unavailable");
    assert_eq!(ada.until(|view| view.round == 2).await?.players.len(), 2);
    let replay = check_round(&server, &bo, 1).await?;
    assert_eq!(replay["match"]["result"], void("storage_unavailable"));
    Ok(())
}
