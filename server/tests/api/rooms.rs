//! What holds for every room: Ready, leaving, renaming, privacy and the cap.

use crate::support::*;

/// Each method, and what follows `/rooms/{id}`.
pub const ROUTES: [(&str, &str); 9] = [
    ("GET", ""),
    ("GET", "/receipt"),
    ("GET", "/replay"),
    ("GET", "/state?tick=0"),
    ("POST", "/ready"),
    ("POST", "/leave"),
    ("POST", "/renew"),
    ("POST", "/rematch"),
    ("POST", "/feedback"),
];

/// Checks that on every route the room is, to this guest, exactly like one that never existed.
pub async fn check_hidden(guest: &Guest, room: &str) -> Result<()> {
    let unknown = guest.get(&format!("/rooms/{UNKNOWN_ID}")).await?.body;
    for (method, end) in ROUTES {
        let body = if end == "/feedback" { json!({ "text": "Hello" }) } else { NO_BODY };
        let answer = guest.call(method, &format!("/rooms/{room}{end}"), body).await?;
        assert_eq!(answer.body, unknown, "{method} /rooms/{room}{end}");
        refused(answer, "not_found");
    }
    Ok(())
}

#[tokio::test]
async fn anothers_room_an_unknown_one_and_a_malformed_id_are_the_same_404() -> Result<()> {
    let site = Site::shared().await?;
    let players = site.guests(["Ada", "Bo"]).await?;
    let ended = void_match(&players).await?;
    let cancelled = id(&players[0].invite().await?);
    players[0].leave(&cancelled).await?;
    let playing = unanswered(Bout::between(players.clone()).await?);
    let [host] = site.guests(["Host"]).await?;
    let waiting = id(&host.invite().await?);

    for room in [&waiting, &playing, &ended, &cancelled, UNKNOWN_ID, "7", "%00", "%F0%9F", "'--"] {
        let [stranger] = site.guests(["Stranger"]).await?;
        check_hidden(&stranger, room).await?;
    }
    assert_eq!(players[0].current_room().await?["status"], "playing");
    assert_eq!(host.current_room().await?["players"][0]["ready"], false);
    Ok(())
}

#[tokio::test]
async fn a_fight_starts_only_once_both_have_said_ready() -> Result<()> {
    let site = Site::shared().await?;
    let [ada, bo] = site.guests(["Ada", "Bo"]).await?;
    let invitation = ada.invite().await?;
    let room = id(&invitation);
    assert_eq!(ada.ready(&room).await?["status"], "waiting");
    let joined = bo.join(&text(&invitation["invite"])).await?;
    assert_eq!(joined["status"], "waiting");
    assert_eq!(joined["players"][1]["ready"], false);
    assert_eq!(ada.ready(&room).await?["version"], joined["version"]);
    for end in ["receipt", "replay", "state?tick=0"] {
        refused(ada.get(&format!("/rooms/{room}/{end}")).await?, "wrong_status");
    }

    let playing = ok(bo.post(&format!("/rooms/{room}/ready"), NO_BODY).await?, 200)["room"].take();
    assert_eq!((&playing["status"], &playing["result"]), (&json!("playing"), &Value::Null));
    assert_eq!(
        (&playing["state"]["tick"], &playing["state"]["phase"]),
        (&json!(0), &json!("countdown"))
    );
    assert_eq!(bo.ready(&room).await?, playing);
    assert_eq!(bo.queue().await?, playing);
    Ok(())
}

#[tokio::test]
async fn leaving_before_both_have_connected_voids_the_match() -> Result<()> {
    let site = Site::shared().await?;
    let guests = site.guests(["Ada", "Bo"]).await?;
    for one_connects in [false, true] {
        let room = Bout::arrange(&guests).await?;
        let mut socket = None;
        if one_connects {
            socket.insert(guests[0].connect(&room).await?).snapshot().await?;
        }
        let left = guests[1].leave(&room).await?;
        assert_eq!(left["status"], "void");
        assert_eq!(
            left["result"],
            json!({ "outcome": "void", "winner": null, "reason": "setup_failed" })
        );
        assert_eq!(guests[0].receipt(&room).await?["result"], left["result"]);
        assert_eq!(guests[0].current_room().await?, Value::Null);
    }
    Ok(())
}

#[tokio::test]
async fn leaving_a_started_fight_resigns_it_and_leaving_again_changes_nothing() -> Result<()> {
    let site = Site::shared().await?;
    let guests = site.guests(["Ada", "Bo"]).await?;
    for (loser, winner) in [(0, 1), (1, 0)] {
        let room = unanswered(Bout::between(guests.clone()).await?);
        let left = guests[loser].leave(&room).await?;
        assert_eq!(site.count(&format!("receipts WHERE match_id = '{room}'")).await?, 1);
        assert_eq!(left["status"], "finished");
        assert_eq!(
            left["result"],
            json!({ "outcome": "win", "winner": winner, "reason": "resigned" })
        );
        assert_eq!(guests[winner].leave(&room).await?["result"], left["result"]);
        assert_eq!(guests[loser].leave(&room).await?, left);
        refused(
            guests[loser].post(&format!("/rooms/{room}/ready"), NO_BODY).await?,
            "wrong_status",
        );
    }
    Ok(())
}

#[tokio::test]
async fn a_room_follows_a_rename_until_its_match_starts() -> Result<()> {
    let site = Site::shared().await?;
    let [ada, bo] = site.guests(["First", "Bo"]).await?;
    let rename =
        async |name| anyhow::Ok(ok(ada.call("PATCH", "/me", json!({ "name": name })).await?, 200));
    let invitation = ada.invite().await?;
    let room = id(&invitation);
    bo.join(&text(&invitation["invite"])).await?;
    assert_eq!(names(&rename("Second").await?["room"]), ["Second", "Bo"]);
    tokio::try_join!(ada.ready(&room), bo.ready(&room))?;
    assert_eq!(rename("Third").await?["guest"]["name"], "Third");
    bo.leave(&room).await?;
    rename("Fourth").await?;

    let history = bo.get("/history").await?.json();
    let replay = bo.replay(&room).await?;
    for shown in [
        &bo.room(&room).await?,
        &bo.receipt(&room).await?,
        &replay["match"],
        &history["matches"][0],
    ] {
        assert_eq!(names(shown), ["Second", "Bo"]);
    }
    assert_eq!(names(&ada.invite().await?), ["Fourth"]);
    Ok(())
}

#[tokio::test]
async fn the_cap_counts_waiting_and_playing_rooms_and_stops_only_new_ones() -> Result<()> {
    let site = Site::own(&["--max-boxing-rooms", "3"]).await?;
    let veterans = site.guests(["Ada", "Bo"]).await?;
    let ended = void_match(&veterans).await?;
    let fighters = site.guests(["Cy", "Di"]).await?;
    let playing = unanswered(Bout::between(fighters.clone()).await?);
    let [host, friend, first, second, late] =
        site.guests(["Ed", "Flo", "Gus", "Hal", "Ivy"]).await?;
    let invitation = host.invite().await?;
    first.queue().await?;

    assert!(refused(late.post("/rooms", boxing()).await?, "at_capacity").contains('3'));
    friend.join(&text(&invitation["invite"])).await?;
    assert_eq!(names(&second.queue().await?), ["Gus", "Hal"]);
    refused(late.post("/queue", boxing()).await?, "at_capacity");
    let rematch = format!("/rooms/{ended}/rematch");
    refused(veterans[0].post(&rematch, NO_BODY).await?, "at_capacity");

    host.leave(&id(&invitation)).await?;
    late.invite().await?;
    refused(host.post("/rooms", boxing()).await?, "at_capacity");
    fighters[0].leave(&playing).await?;
    for veteran in veterans {
        ok(veteran.post(&rematch, NO_BODY).await?, 200);
    }
    Ok(())
}
