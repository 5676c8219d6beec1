//! Private rooms: invitations and rematches.

use crate::support::*;

async fn join(guest: &Guest, invite: &Value) -> Result<Answer> {
    guest.post("/join", json!({ "invite": invite })).await
}

async fn rematch(guest: &Guest, room: &str) -> Result<Answer> {
    guest.post(&format!("/rooms/{room}/rematch"), NO_BODY).await
}

#[tokio::test]
async fn an_invitation_admits_one_friend_and_repeating_a_join_is_harmless() -> Result<()> {
    let site = Site::shared().await?;
    let [host, friend, late] = site.guests(["Host", "Friend", "Late"]).await?;
    let room = ok(host.post("/rooms", boxing()).await?, 201)["room"].take();
    for (field, value) in [
        ("game", json!("boxing")),
        ("status", json!("waiting")),
        ("seat", json!(0)),
        ("players", json!([{ "seat": 0, "name": "Host", "ready": false }])),
        ("state", Value::Null),
        ("result", Value::Null),
    ] {
        assert_eq!(room.get(field), Some(&value), "{field}");
    }
    let invite = &room["invite"];
    assert_eq!(names(&ok(join(&host, invite).await?, 200)["room"]), ["Host"]);

    let pasted = json!(format!(" {}\r\n", text(invite).to_uppercase()));
    let joined = ok(join(&friend, &pasted).await?, 200)["room"].take();
    assert_eq!((&joined["id"], &joined["seat"]), (&room["id"], &json!(1)));
    assert_eq!(friend.join(&text(invite)).await?["version"], joined["version"]);
    refused(join(&late, invite).await?, "room_full");

    host.ready(&id(&room)).await?;
    friend.ready(&id(&room)).await?;
    assert_eq!(friend.join(&text(invite)).await?["status"], "playing");
    refused(join(&late, invite).await?, "room_full");
    host.leave(&id(&room)).await?;
    refused(join(&late, invite).await?, "not_found");
    assert_eq!(late.current_room().await?, Value::Null);
    Ok(())
}

#[tokio::test]
async fn a_wrong_invitation_leads_to_no_room_and_a_seated_guest_keeps_theirs() -> Result<()> {
    let site = Site::shared().await?;
    let [host, guest] = site.guests(["Host", "Guest"]).await?;
    let room = host.invite().await?;
    let invite = text(&room["invite"]);
    for wrong in ["", "%", "\0", "' OR ''='", &invite[1..], &id(&room), &"🥊".repeat(3000)] {
        refused(join(&guest, &json!(wrong)).await?, "not_found");
    }
    let own = guest.invite().await?;
    refused(join(&guest, &room["invite"]).await?, "already_in_room");
    refused(guest.post("/rooms", boxing()).await?, "already_in_room");
    assert_eq!(guest.current_room().await?["version"], own["version"]);
    Ok(())
}

#[tokio::test]
async fn an_invitation_outlives_a_friend_who_leaves_but_not_its_host() -> Result<()> {
    let site = Site::shared().await?;
    let [host, first, second] = site.guests(["Host", "First", "Second"]).await?;
    let invitation = host.invite().await?;
    let (room, invite) = (id(&invitation), &invitation["invite"]);
    first.join(&text(invite)).await?;
    host.ready(&room).await?;
    assert_eq!(names(&first.leave(&room).await?), ["Host"]);
    assert_eq!(first.current_room().await?, Value::Null);

    second.join(&text(invite)).await?;
    assert_eq!(second.ready(&room).await?["status"], "waiting", "the host was Ready for another");
    let left = host.leave(&room).await?;
    assert_eq!((&left["status"], &left["result"]), (&json!("cancelled"), &Value::Null));
    assert_eq!(host.leave(&room).await?, left);
    assert_eq!(second.current_room().await?, Value::Null);
    refused(second.post(&format!("/rooms/{room}/ready"), NO_BODY).await?, "wrong_status");
    refused(join(&first, invite).await?, "not_found");
    Ok(())
}

#[tokio::test]
async fn an_invitation_lasts_15_minutes_however_often_it_is_renewed() -> Result<()> {
    let site = Site::shared().await?;
    let [host, friend] = site.guests(["Host", "Friend"]).await?;
    let invitation = host.invite().await?;
    let room = id(&invitation);
    site.age_room(&room, "14 minutes").await?;
    let renewed = ok(host.post(&format!("/rooms/{room}/renew"), NO_BODY).await?, 200);
    assert_eq!(renewed["room"]["status"], "waiting");
    site.age_room(&room, "1 minute").await?;
    assert_eq!(host.room(&room).await?["status"], "cancelled");
    refused(join(&friend, &invitation["invite"]).await?, "not_found");
    host.invite().await.map(drop)
}

#[tokio::test]
async fn a_rematch_keeps_the_other_seat_for_the_opponents_own_call() -> Result<()> {
    let site = Site::shared().await?;
    let guests = site.guests(["Ada", "Bo"]).await?;
    let (old, [ada, bo]) = (resigned_match(&guests).await?, &guests);
    let receipt = ada.receipt(&old).await?;

    let offer = ok(rematch(bo, &old).await?, 200)["room"].take();
    let new = id(&offer);
    assert_ne!(new, old);
    assert_eq!((names(&offer), offer.get("invite")), (vec!["Bo".to_owned()], None));
    assert_eq!(rematch(bo, &old).await?.json()["room"]["version"], offer["version"]);
    assert_eq!(ada.current_room().await?, Value::Null);
    assert_eq!(ada.room(&old).await?["rematchOffered"], true);
    assert_ne!(bo.room(&old).await?["rematchOffered"], true);

    let elsewhere = id(&ada.invite().await?);
    refused(rematch(ada, &old).await?, "already_in_room");
    ada.leave(&elsewhere).await?;
    assert_eq!(ok(rematch(ada, &old).await?, 200)["room"]["id"], new);
    assert_eq!(ada.ready(&new).await?["status"], "waiting");
    assert_eq!(bo.ready(&new).await?["status"], "playing");
    assert_eq!(ada.receipt(&old).await?, receipt);
    Ok(())
}

#[tokio::test]
async fn a_rematch_needs_an_ended_match_and_a_withdrawn_one_can_be_offered_again() -> Result<()> {
    let site = Site::shared().await?;
    let guests = site.guests(["Ada", "Bo"]).await?;
    let (old, [ada, bo]) = (Bout::arrange(&guests).await?, &guests);
    refused(rematch(ada, &old).await?, "wrong_status");
    ada.leave(&old).await?;

    let withdrawn = id(&rematch(ada, &old).await?.json()["room"]);
    refused(rematch(ada, &withdrawn).await?, "wrong_status");
    ada.leave(&withdrawn).await?;
    refused(rematch(ada, &withdrawn).await?, "wrong_status");
    assert_ne!(bo.room(&old).await?["rematchOffered"], true);
    assert_eq!(names(&ok(rematch(bo, &old).await?, 200)["room"]), ["Bo"]);
    Ok(())
}
