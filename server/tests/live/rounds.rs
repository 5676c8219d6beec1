//! A server-hosted arena's rounds as matches: played, stored, read and expired.

use std::time::{Duration, Instant};

use ringside_crossfire::Phase;
use ringside_load::{Guest, Server};

use crate::commits::block_results;
use crate::process::suspend;
use crate::support::*;

async fn status(guest: &Guest, room: &str, end: &str) -> Result<u16> {
    Ok(guest.get(&format!("/rooms/{room}{end}")).await?.status)
}

async fn history(guest: &Guest) -> Result<Vec<Value>> {
    let mut page = guest.get("/history").await?.success()?.json();
    Ok(serde_json::from_value(page["matches"].take())?)
}

/// The quickest way to end a round and keep its arena.
async fn stall_round(server: &Server, member: &Member) -> Result<()> {
    suspend(server, Duration::from_millis(2200)).await?;
    assert_eq!(member.verdict().await?, "stall");
    Ok(())
}

#[tokio::test]
async fn bots_play_a_round_whose_win_is_shown_once_committed_and_another_follows() -> Result<()> {
    let server = launch().start().await?;
    let members: [Member; 8] = gather(&server.api).await?;
    let (first, room) = (&members[0], &members[0].room);
    let lock = block_results(&server).await?;
    // Those who stand still make for a short round.
    members[..2].iter().for_each(Member::fight);
    first.until_within(Duration::from_secs(240), |view| view.phase == Phase::Stopped).await?;
    tokio::time::sleep(Duration::from_secs(1)).await;
    for view in members.iter().map(Member::view) {
        assert!(view.result.is_none() && view.players.iter().all(|it| it.score < 7), "{view:?}");
    }
    assert_eq!(status(&first.guest, room, "/receipt").await?, 409);

    let released = Instant::now();
    drop(lock);
    let shown = first.until(|view| view.result.is_some()).await?;
    let next = first.until(|view| view.round == 2).await?;
    assert!(released.elapsed() > Duration::from_millis(4900));
    assert!(next.players.len() == 8 && next.players.iter().all(|it| it.score == 0), "{next:?}");

    let replay = check_round(&server, first, 1).await?;
    let winner = shown.result.unwrap().winner.unwrap();
    assert_eq!(replay["match"]["result"], win(winner.into(), "eliminations"));
    assert_eq!(first.guest.receipt(room).await?, replay["match"]);
    Ok(())
}

#[tokio::test]
async fn a_guest_who_returns_has_a_fresh_seat_and_one_entry_in_their_history() -> Result<()> {
    let (server, api) = shared_server().await?;
    let [stayer, leaver] = gather(&api).await?;
    leaver.leave().await?;
    stayer.until(|view| view.players.len() == 1).await?;
    leaver.guest.call("PATCH", "/me", json!({"name": "Back"})).await?.success()?;
    let back = Member::join(&leaver.guest, &leaver.room).await?;
    back.until(|view| view.players.iter().any(|it| (it.place, it.seat) == (1, 2))).await?;
    stayer.leave().await?;
    back.until(|view| view.players.len() == 1).await?;
    back.leave().await?;
    check_close(&back.closed().await?, 1000, "ended");

    let replay = check_round(&server, &stayer, 1).await?;
    let receipt = &replay["match"];
    assert_eq!(receipt["result"], void("both_absent"));
    let names = ["No. 0", "No. 1", "Back"].into_iter().enumerate();
    let players: Vec<_> = names.map(|(seat, name)| json!({"seat": seat, "name": name})).collect();
    assert_eq!(receipt["players"], json!(players));
    let events = replay["inputs"].as_array().unwrap().iter();
    let doors: Vec<_> = events.map(|event| json!([event["seat"], event["input"]["d"]])).collect();
    let joins = |seat, place| json!([seat, {"join": place}]);
    let leaves = |seat| json!([seat, "leave"]);
    assert_eq!(doors, [joins(0, 0), joins(1, 1), leaves(1), joins(2, 1), leaves(0), leaves(2)]);
    assert_eq!(history(&back.guest).await?, std::slice::from_ref(receipt));
    Ok(())
}

#[tokio::test]
async fn each_round_is_read_only_by_those_who_played_it() -> Result<()> {
    let server = launch().start().await?;
    let [both, early] = gather(&server.api).await?;
    let room = &both.room;
    stall_round(&server, &both).await?;
    early.leave().await?;
    let late = Member::join(&Guest::create(&server.api, "Late").await?, room).await?;
    let watcher = Guest::create(&server.api, "Never connects").await?;
    late.until(|view| view.round == 2).await?;
    watcher.join_arena(room).await?;
    eventually(async || {
        Ok((status(&late.guest, room, "/state?tick=1").await? == 200).then_some(()))
    })
    .await?;
    assert_eq!(both.guest.receipt(room).await?["round"], 1);
    assert_eq!(status(&both.guest, room, "/replay?round=2").await?, 409);
    assert_eq!(status(&late.guest, room, "/receipt").await?, 409);

    assert!(server.run(&["close", room]).await?.status.success());
    check_close(&late.closed().await?, 1000, "ended");
    assert_eq!(check_round(&server, &late, 2).await?["match"]["result"], void("closed"));
    assert_eq!(check_round(&server, &early, 1).await?["match"]["result"], void("stall"));
    for (guest, played) in
        [(&both.guest, &[2, 1][..]), (&early.guest, &[1]), (&late.guest, &[2]), (&watcher, &[])]
    {
        let rounds: Vec<_> = history(guest).await?.iter().map(|it| it["round"].clone()).collect();
        assert_eq!(json!(rounds), json!(played));
        let default = guest.get(&format!("/rooms/{room}/receipt")).await?.json();
        assert_eq!(default["match"]["round"], json!(played.first()));
        for round in 0..4 {
            let (read, written) = if played.contains(&round) { (200, 204) } else { (404, 404) };
            for end in ["/receipt?", "/replay?", "/state?tick=0&"] {
                assert_eq!(status(guest, room, &format!("{end}round={round}")).await?, read);
            }
            let feedback = json!({"text": "Good round", "round": round});
            let answer = guest.post(&format!("/rooms/{room}/feedback"), feedback).await?;
            assert_eq!(answer.status, written);
        }
    }
    assert_eq!(String::from_utf8(server.run(&["feedback"]).await?.stdout)?.lines().count(), 4);
    assert_eq!(status(&both.guest, room, "/receipt?round=-1").await?, 400);
    Ok(())
}

#[tokio::test]
async fn late_pongs_earn_the_longest_rewind_and_it_is_logged_with_the_shot() -> Result<()> {
    let (server, api) = shared_server().await?;
    let [witness] = gather(&api).await?;
    let guest = Guest::create(&api, "Far away").await?;
    guest.join_arena(&witness.room).await?;
    let mut socket = guest.connect_at(PLAY, &witness.room).await?;
    // The first ping comes with the first tick, and is answered only once the socket is read.
    witness.play(0).await?;
    witness.play(500).await?;
    for _ in 0..15 {
        socket.snapshot().await?;
    }
    socket.send(json!({"type": "input", "seq": 1, "commands": [[0, 0, true]]}).to_string()).await?;
    witness
        .until(|view| view.players.iter().any(|it| it.place == 1 && it.protection_ms == 0))
        .await?;
    witness.play(500).await?;
    guest.leave(&witness.room).await?;
    witness.leave().await?;
    let replay = check_round(&server, &witness, 1).await?;
    let shot = replay["inputs"].as_array().unwrap().iter().find(|it| it["input"]["f"] == true);
    assert_eq!(shot.unwrap()["input"]["r"], 12);
    Ok(())
}

#[tokio::test]
async fn retention_takes_rounds_one_by_one_and_the_room_once_it_has_ended() -> Result<()> {
    let server = launch().start().await?;
    let database = server.database().await?;
    let [ada, bo] = gather(&server.api).await?;
    let room = &ada.room;
    let expire = async |round: u32| {
        let sql = format!(
            "SET session_replication_role = replica;
             UPDATE receipts SET expires_at = now() WHERE document->>'round' = '{round}'"
        );
        database.batch_execute(&sql).await
    };
    let check_retain = async |matches: u32, rooms: u32| {
        for flags in [&["retain", "--json", "--dry-run"][..], &["retain", "--json"]] {
            let removed: Value = serde_json::from_slice(&server.run(flags).await?.stdout)?;
            assert_eq!(removed, json!({"matches": matches, "rooms": rooms, "guests": 0}));
        }
        anyhow::Ok(())
    };

    // The open arena stays even while it has no round at all.
    stall_round(&server, &ada).await?;
    expire(1).await?;
    assert_eq!(status(&ada.guest, room, "/receipt?round=1").await?, 404);
    check_retain(1, 0).await?;
    ada.until(|view| view.round == 2).await?;
    stall_round(&server, &ada).await?;
    ada.until(|view| view.round == 3).await?;
    bo.leave().await?;
    ada.leave().await?;
    check_round(&server, &bo, 3).await?;

    expire(2).await?;
    check_retain(1, 0).await?;
    assert_eq!(history(&ada.guest).await?, [bo.guest.receipt(room).await?]);
    expire(3).await?;
    for guest in [&ada.guest, &bo.guest] {
        for end in ["/receipt", "/replay", "/state?tick=0", "/receipt?round=3"] {
            assert_eq!(status(guest, room, end).await?, 404, "{end}");
        }
    }
    check_retain(1, 1).await?;
    for table in ["rooms", "seats", "match_players", "match_events"] {
        assert!(database.query(&format!("SELECT FROM {table}"), &[]).await?.is_empty(), "{table}");
    }
    Ok(())
}
