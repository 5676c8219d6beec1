//! A seat and its sockets: taking it, taking it over, and clients that stop reading or vanish.

use futures_util::future::try_join_all;
use ringside_load::tungstenite::protocol::frame::Frame;
use ringside_load::tungstenite::protocol::frame::coding::{Data, OpCode};
use ringside_load::{Bout, Socket};
use tokio::io::AsyncWriteExt;

use crate::support::*;

#[tokio::test]
async fn inputs_in_the_same_segment_as_the_hello_are_not_lost() -> Result<()> {
    let (_server, api) = shared_server().await?;
    let (guests, room) = arrange(&api).await?;
    let input = json!({"move": 0, "guard": "none", "strike": null, "slip": false});
    // The first hello has the room read from Postgres, and the second finds it in memory.
    for guest in &guests {
        let hello = json!({"type": "hello", "room": room, "token": guest.token});
        let inputs = (1..=10).map(|seq| json!({"type": "input", "seq": seq, "input": input}));
        let mut segment = Vec::new();
        for json in std::iter::once(hello).chain(inputs) {
            let mut frame = Frame::message(json.to_string(), OpCode::Data(Data::Text), true);
            frame.header_mut().mask = Some(*b"mask");
            frame.format(&mut segment)?;
        }
        let mut socket = Socket::open(&api).await?;
        socket.stream.get_mut().write_all(&segment).await?;
        assert_eq!(socket.snapshot().await?["ack"], 10);
    }
    Ok(())
}

#[tokio::test]
async fn a_newer_tab_takes_the_seat_with_no_pause_and_the_older_closing_changes_nothing()
-> Result<()> {
    let (_server, api) = shared_server().await?;
    let Bout { room, guests, sockets: [mut older, right] } = Bout::start(&api).await?;
    let right = Corner::new(right);
    older.input(json!({})).await?;
    older.until(|snapshot| snapshot["ack"] == 1).await?;

    let mut newer = guests[0].connect(&room).await?;
    assert_eq!(newer.snapshot().await?["ack"], 1);
    newer.seq = 1;
    let newer = Corner::new(newer);
    older.seq = 1_000_000;
    older.input(json!({"strike": "uppercut"})).await?;
    check_close(&older.closed().await?, 4410, "newer tab");
    drop(older);

    let replay = Fight { room, guests, corners: [newer, right] }.check_unharmed().await?;
    assert_eq!(replay["inputs"], json!([]));
    Ok(())
}

#[tokio::test]
async fn of_many_tabs_that_connect_at_once_one_keeps_each_seat() -> Result<()> {
    let (_server, api) = shared_server().await?;
    let (guests, room) = arrange(&api).await?;
    let sockets = try_join_all((0..12).map(|tab| guests[tab % 2].connect(&room))).await?;
    let mut tabs: Vec<_> = sockets.into_iter().map(Corner::new).collect();
    let mut kept = Vec::new();
    for tab in &mut tabs {
        match tab.until(|snapshot| tick(snapshot) >= 60).await {
            Ok(snapshot) => kept.push(snapshot["room"]["seat"].as_u64().unwrap()),
            Err(_) => check_close(&tab.closed().await?, 4410, "newer tab"),
        }
    }
    kept.sort_unstable();
    assert_eq!(kept, [0, 1]);
    Ok(())
}

#[tokio::test]
async fn a_client_that_vanishes_with_no_fin_is_released_and_then_dropped() -> Result<()> {
    let (_server, api) = shared_server().await?;
    let Bout { room, guests, sockets: [mut left, right] } = Bout::start(&api).await?;
    let mut right = Corner::new(right);
    left.input(json!({"move": 1})).await?;
    let paused = right.until(|snapshot| snapshot["waiting"] == true).await?;
    assert_eq!(paused["connected"], json!([false, true]));
    check_close(&left.closed().await?, 1001, "three seconds");

    guests[1].leave(&room).await?;
    let replay = guests[1].replay(&room).await?;
    let [pressed, released] = [0, 1].map(|index| replay["inputs"][index]["tick"].as_u64().unwrap());
    assert_eq!((released - pressed, tick(&paused) - pressed), (8, 60));
    Ok(())
}

#[tokio::test]
async fn a_client_that_stops_reading_keeps_its_seat_and_is_sent_no_backlog() -> Result<()> {
    let (_server, api) = shared_server().await?;
    // Otherwise the client's own kernel could grow its buffer to hold the whole fight.
    let api = api.with_receive_buffer(24 * 1024);
    let Bout { room, guests, sockets: [mut left, right] } = Bout::start(&api).await?;
    let mut right = Corner::new(right);
    while tick(&right.play(4).await?) < 400 {
        left.input(json!({})).await?;
    }

    let mut left = Corner::new(left);
    left.until(|snapshot| tick(snapshot) >= 400).await?;
    let stale = left.snapshots().iter().filter(|snapshot| tick(snapshot) < 390).count();
    assert!(stale < 150, "{stale} of 195 snapshots were queued");
    Fight { room, guests, corners: [left, right] }.check_unharmed().await.map(drop)
}
