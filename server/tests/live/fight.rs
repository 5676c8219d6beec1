//! Fights that go as they should, from the first snapshot to the replay.

use ringside_load::Bout;

use crate::support::*;

#[tokio::test]
async fn every_snapshot_of_a_knockout_agrees_with_the_replay() -> Result<()> {
    let (server, api) = shared_server().await?;
    let mut fight = Fight::start(&api).await?;
    fight.attack();
    fight.corners[1].press(json!({"move": -1, "guard": "low"}));
    fight.corners[1].play(100).await?;
    let early = stored_events(&server, &fight.room).await?;

    let replay = fight.ends_in(&win(0, "knockout")).await?;
    assert_eq!(replay["match"]["finalState"]["fighters"][1]["health"], 0);
    assert_eq!(stored_events(&server, &fight.room).await?, replay["inputs"]);
    let (early, all) = (early.as_array().unwrap(), replay["inputs"].as_array().unwrap());
    assert!(!early.is_empty() && all.starts_with(early), "live events are the sealed ones");

    for (seat, corner) in fight.corners.iter().enumerate() {
        let mut snapshots = corner.snapshots();
        let mut archived = fight.guests[seat].room(&fight.room).await?;
        assert_eq!(snapshots.pop().unwrap()["room"], archived.take());
        assert!(snapshots.is_sorted_by(|a, b| (tick(a)..=tick(a) + 2).contains(&tick(b))));
        assert!(snapshots.is_sorted_by_key(|snapshot| snapshot["ack"].as_u64()));
        assert!(snapshots.iter().all(|snapshot| snapshot["room"]["seat"] == seat));
        assert!(!server.stderr().contains(&fight.guests[seat].token));
    }
    Ok(())
}

#[tokio::test]
async fn a_hold_that_is_not_refreshed_is_recorded_as_neutral_eight_ticks_later() -> Result<()> {
    let (_server, api) = shared_server().await?;
    let Bout { room, guests, sockets: [mut left, right] } = Bout::start(&api).await?;
    let _right = Corner::new(right);
    left.seq = 41;
    left.input(json!({"guard": "high"})).await?;
    let acknowledged = tick(&left.until(|snapshot| snapshot["ack"] == 42).await?);
    // Long enough that only its pongs can have kept the seat.
    left.until(|snapshot| tick(snapshot) > acknowledged + 80).await?;
    guests[0].leave(&room).await?;

    let replay = guests[0].replay(&room).await?;
    let from = replay["inputs"][0]["tick"].as_u64().unwrap();
    let event = |tick, guard| {
        let input = json!({"move": 0, "guard": guard, "strike": null, "slip": false});
        json!({"tick": tick, "seat": 0, "seq": 42, "input": input})
    };
    assert_eq!(replay["inputs"], json!([event(from, "high"), event(from + 8, "none")]));
    assert_eq!(replay["match"]["absences"], json!([]));
    Ok(())
}

#[tokio::test]
async fn a_resignation_answers_with_its_committed_result_and_frees_both_guests() -> Result<()> {
    let (_server, api) = shared_server().await?;
    let mut fight = Fight::start(&api).await?;
    let answer = fight.guests[1].leave(&fight.room).await?;
    assert_eq!(answer["result"], win(0, "resigned"));
    assert_eq!(fight.guests[0].receipt(&fight.room).await?["result"], win(0, "resigned"));
    fight.ends_in(&win(0, "resigned")).await?;
    for guest in &fight.guests {
        assert_eq!(guest.current_room().await?, Value::Null);
    }
    Ok(())
}

#[tokio::test]
async fn two_resignations_at_once_give_one_result() -> Result<()> {
    let (_server, api) = shared_server().await?;
    let mut fight = Fight::start(&api).await?;
    let [left, right] = &fight.guests;
    let (left, right) = tokio::try_join!(left.leave(&fight.room), right.leave(&fight.room))?;
    assert_eq!(left["result"]["reason"], "resigned");
    assert_eq!(left["result"], right["result"]);
    fight.ends_in(&left["result"]).await.map(drop)
}
