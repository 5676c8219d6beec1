//! The public queue: order, presence and its deadlines.

use std::time::{Duration, Instant};

use crate::support::*;

/// Queues each guest alone, in order, and leaves them all away.
async fn queue_apart(site: &Site, guests: &[&Guest]) -> Result<Vec<String>> {
    let mut rooms = Vec::new();
    for guest in guests {
        let room = guest.queue().await?;
        assert_eq!(names(&room).len(), 1, "paired with someone who is away: {room}");
        rooms.push(id(&room));
        site.last_seen(guest, "11 seconds").await?;
    }
    Ok(rooms)
}

#[tokio::test]
async fn guests_are_paired_as_they_come_and_asking_again_changes_nothing() -> Result<()> {
    let site = Site::own(&[]).await?;
    let [ada, bo, cy] = site.guests(["Ada", "Bo", "Cy"]).await?;
    let alone = ok(ada.post("/queue", boxing()).await?, 200)["room"].take();
    assert_eq!((&alone["status"], &alone["seat"]), (&json!("waiting"), &json!(0)));
    assert_eq!(alone.get("invite"), None);
    assert_eq!(ada.queue().await?, alone);

    let paired = bo.queue().await?;
    assert_eq!((&paired["id"], &paired["seat"]), (&alone["id"], &json!(1)));
    assert_eq!(paired["status"], "waiting");
    assert_eq!(names(&paired), ["Ada", "Bo"]);
    assert_eq!(ada.queue().await?["version"], paired["version"]);
    assert_eq!(names(&cy.queue().await?), ["Cy"]);
    Ok(())
}

#[tokio::test]
async fn the_queue_and_private_rooms_do_not_mix() -> Result<()> {
    let site = Site::own(&[]).await?;
    let [host, queued, stranger] = site.guests(["Host", "Queued", "Stranger"]).await?;
    let private = host.invite().await?;
    let public = queued.queue().await?;
    assert_eq!(names(&public), ["Queued"]);
    assert_eq!(host.queue().await?["id"], private["id"]);
    refused(queued.post("/rooms", boxing()).await?, "already_in_room");
    refused(queued.post("/join", json!({ "invite": private["invite"] })).await?, "already_in_room");
    for room in [private, public] {
        refused(stranger.post("/join", json!({ "room": room["id"] })).await?, "not_found");
    }
    Ok(())
}

#[tokio::test]
async fn those_who_are_away_are_passed_over_and_the_longest_wait_goes_first() -> Result<()> {
    let site = Site::own(&[]).await?;
    let [ada, bo, cy, di, ed] = site.guests(["Ada", "Bo", "Cy", "Di", "Ed"]).await?;
    queue_apart(&site, &[&ada, &bo, &cy, &di]).await?;
    site.sql("UPDATE guests SET seen_at = now() WHERE name IN ('Di', 'Cy', 'Bo')").await?;
    site.swept().await?;
    assert_eq!(names(&cy.current_room().await?), ["Bo", "Cy"]);
    assert_eq!(names(&ed.queue().await?), ["Di", "Ed"]);
    assert_eq!(names(&ada.current_room().await?), ["Ada"]);
    Ok(())
}

#[tokio::test]
async fn a_guest_is_away_ten_seconds_after_a_request_and_is_paired_on_return() -> Result<()> {
    let site = Site::own(&[]).await?;
    let [ada, bo] = site.guests(["Ada", "Bo"]).await?;
    let room = ada.queue().await?;
    tokio::time::sleep(Duration::from_millis(10_100)).await;
    let apart = bo.queue().await?;
    assert_eq!(names(&apart), ["Bo"]);

    let path = format!("/me?wait=25&since={}", apart["version"]);
    let (polled, returned) = tokio::try_join!(bo.get(&path), ada.current_room())?;
    assert_eq!(names(&returned), ["Ada", "Bo"]);
    assert_eq!((&returned["id"], &polled.json()["room"]["id"]), (&room["id"], &room["id"]));
    Ok(())
}

#[tokio::test]
async fn a_guest_is_still_present_some_seconds_after_a_request() -> Result<()> {
    let site = Site::own(&[]).await?;
    let [ada, bo] = site.guests(["Ada", "Bo"]).await?;
    ada.queue().await?;
    site.last_seen(&ada, "7 seconds").await?;
    assert_eq!(names(&bo.queue().await?), ["Ada", "Bo"]);
    Ok(())
}

#[tokio::test]
async fn a_move_that_is_refused_still_shows_that_its_guest_is_present() -> Result<()> {
    let site = Site::own(&[]).await?;
    let [ada, bo] = site.guests(["Ada", "Bo"]).await?;
    queue_apart(&site, &[&ada]).await?;
    assert_eq!(ada.post("/rooms", boxing()).await?.status, 409);
    assert_eq!(names(&bo.queue().await?), ["Ada", "Bo"]);
    Ok(())
}

#[tokio::test]
async fn a_move_waits_for_the_disk_although_noting_presence_does_not() -> Result<()> {
    let site = Site::own(&[]).await?;
    site.sql(
        "CREATE FUNCTION insist() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
            ASSERT current_setting('synchronous_commit') = 'on';
            RETURN NULL;
         END $$;
         CREATE CONSTRAINT TRIGGER insist AFTER INSERT ON seats INITIALLY DEFERRED
         FOR EACH ROW EXECUTE FUNCTION insist()",
    )
    .await?;
    let [ada] = site.guests(["Ada"]).await?;
    site.last_seen(&ada, "1 second").await?;
    assert_eq!(names(&ada.queue().await?), ["Ada"]);
    Ok(())
}

#[tokio::test]
async fn a_long_poll_keeps_its_guest_present() -> Result<()> {
    let site = Site::own(&[]).await?;
    let [ada, bo] = site.guests(["Ada", "Bo"]).await?;
    let path = format!("/me?wait=25&since={}", ada.queue().await?["version"]);
    let started = Instant::now();
    let (polled, paired) = tokio::try_join!(ada.get(&path), async {
        tokio::time::sleep_until((started + Duration::from_secs(11)).into()).await;
        bo.queue().await
    })?;
    assert_eq!(names(&paired), ["Ada", "Bo"]);
    assert_eq!(polled.json()["room"]["version"], paired["version"]);
    Ok(())
}

#[tokio::test]
async fn a_guest_who_returns_only_to_leave_the_queue_is_in_no_room() -> Result<()> {
    let site = Site::own(&[]).await?;
    let [ada, bo] = site.guests(["Ada", "Bo"]).await?;
    let rooms = queue_apart(&site, &[&ada, &bo]).await?;
    assert_eq!(names(&ada.current_room().await?), ["Ada"]);
    bo.leave(&rooms[1]).await?;
    assert_eq!(bo.current_room().await?, Value::Null);
    assert_eq!(names(&ada.current_room().await?), ["Ada"]);
    Ok(())
}

#[tokio::test]
async fn whoever_is_left_behind_is_paired_with_the_next_and_must_be_ready_again() -> Result<()> {
    let site = Site::own(&[]).await?;
    let [ada, bo, cy] = site.guests(["Ada", "Bo", "Cy"]).await?;
    let room = id(&ada.queue().await?);
    bo.queue().await?;
    bo.ready(&room).await?;
    cy.queue().await?;

    assert!(!names(&ada.leave(&room).await?).contains(&"Cy".to_owned()));
    assert_eq!(ada.current_room().await?, Value::Null);
    refused(ada.get(&format!("/rooms/{room}")).await?, "not_found");
    let players = json!([
        { "seat": 0, "name": "Cy", "ready": false },
        { "seat": 1, "name": "Bo", "ready": false },
    ]);
    assert_eq!(cy.current_room().await?["players"], players);
    Ok(())
}

#[tokio::test]
async fn a_guest_not_ready_30_seconds_after_pairing_loses_the_seat() -> Result<()> {
    let site = Site::own(&[]).await?;
    let [slow, keen, next] = site.guests(["Slow", "Keen", "Next"]).await?;
    let room = id(&slow.queue().await?);
    assert!(keen.queue().await?["expiresInMs"].as_u64().unwrap() <= 30_000);
    keen.ready(&room).await?;
    site.age_room(&room, "22 seconds").await?;
    assert_eq!(names(&slow.current_room().await?), ["Slow", "Keen"]);

    site.age_room(&room, "8 seconds").await?;
    assert_eq!(slow.current_room().await?, Value::Null);
    refused(slow.post(&format!("/rooms/{room}/ready"), NO_BODY).await?, "not_found");
    assert_eq!(names(&keen.current_room().await?), ["Keen"]);
    assert_eq!(names(&next.queue().await?), ["Next", "Keen"]);

    site.age_room(&room, "30 seconds").await?;
    for guest in [keen, next] {
        assert_eq!(guest.current_room().await?, Value::Null, "neither was Ready");
    }
    Ok(())
}

#[tokio::test]
async fn a_place_in_any_waiting_room_lapses_after_90_seconds_away() -> Result<()> {
    let site = Site::own(&[]).await?;
    let [queued, host, friend] = site.guests(["Queued", "Host", "Friend"]).await?;
    queued.queue().await?;
    let invitation = host.invite().await?;
    friend.join(&text(&invitation["invite"])).await?;
    for (ago, seats) in [("80 seconds", 3), ("90 seconds", 1)] {
        site.last_seen(&queued, ago).await?;
        site.last_seen(&friend, ago).await?;
        site.swept().await?;
        assert_eq!(site.count("seats WHERE active").await?, seats, "after {ago}");
    }
    assert_eq!(queued.current_room().await?, Value::Null);
    assert_eq!(names(&host.current_room().await?), ["Host"]);

    friend.join(&text(&invitation["invite"])).await?;
    site.last_seen(&host, "90 seconds").await?;
    site.swept().await?;
    assert_eq!(friend.room(&id(&invitation)).await?["status"], "cancelled");
    Ok(())
}
