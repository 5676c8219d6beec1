//! Seats that come late, drop, return, or never do.

use std::time::{Duration, Instant};

use ringside_load::Bout;

use crate::support::*;

const LIMIT: Duration = Duration::from_secs(15);

#[tokio::test]
async fn a_drop_pauses_the_fight_until_the_seat_returns_and_goes_on_from_its_ack() -> Result<()> {
    let (_server, api) = shared_server().await?;
    let Bout { room, guests, sockets: [mut left, right] } = Bout::start(&api).await?;
    let mut right = Corner::new(right);
    left.seq = 76;
    left.input(json!({})).await?;
    left.until(|snapshot| snapshot["ack"] == 77).await?;
    left.stream.close(None).await?;

    let paused = right.until(|snapshot| snapshot["waiting"] == true).await?;
    assert_eq!(paused["connected"], json!([false, true]));
    assert!((14_900..=15_000).contains(&paused["grace"].as_u64().unwrap()));
    right.press(json!({"strike": "cross"}));
    let later = right.until(|snapshot| snapshot["grace"].as_u64() < Some(14_000)).await?;
    assert_eq!(later["room"]["state"], paused["room"]["state"]);
    right.press(json!({}));

    let mut left = guests[0].connect(&room).await?;
    let back = left.snapshot().await?;
    assert_eq!((&back["ack"], &back["waiting"]), (&json!(77), &json!(true)));
    assert_eq!((&back["connected"], &back["grace"]), (&json!([true, true]), &Value::Null));
    left.until(|snapshot| snapshot["waiting"] == false).await?;
    left.input(json!({"strike": "hook"})).await?;
    left.seq = 77;
    left.input(json!({"strike": "jab"})).await?;
    left.until(|snapshot| snapshot["ack"] == 78).await?;
    guests[0].leave(&room).await?;

    let mut fight = Fight { room, guests, corners: [Corner::new(left), right] };
    let replay = fight.ends_in(&win(1, "resigned")).await?;
    let strikes = replay["inputs"].as_array().unwrap().iter().map(|e| &e["input"]["strike"]);
    assert_eq!(strikes.collect::<Vec<_>>(), ["jab"]);
    let [absence] = &replay["match"]["absences"].as_array().unwrap()[..] else {
        panic!("{replay}")
    };
    assert_eq!((&absence["seat"], &absence["tick"]), (&json!(0), &json!(tick(&paused))));
    assert!(absence["lengthMs"].as_u64() > Some(1000));
    Ok(())
}

#[tokio::test]
async fn a_seat_that_stays_away_forfeits_and_can_still_read_the_result() -> Result<()> {
    let (_server, api) = shared_server().await?;
    let Fight { room, guests, corners: [mut left, right] } = Fight::start(&api).await?;
    let dropped = Instant::now();
    drop(right);
    check_ending(&left.closed().await?, &win(0, "forfeit"));
    assert!(dropped.elapsed() >= LIMIT - Duration::from_millis(100));

    let replay = guests[1].replay(&room).await?;
    check_record(&replay, left.snapshots());
    let absence = json!({"seat": 1, "tick": replay["match"]["ticks"], "lengthMs": 15_000});
    assert_eq!(replay["match"]["absences"], json!([absence]));
    Ok(())
}

#[tokio::test]
async fn a_fight_that_both_abandon_is_void() -> Result<()> {
    let (_server, api) = shared_server().await?;
    let Bout { room, guests, sockets } = Bout::start(&api).await?;
    drop(sockets);
    assert_eq!(result_of(&guests[0], &room).await?, void("both_absent"));
    assert_eq!(guests[1].current_room().await?, Value::Null);
    Ok(())
}

#[tokio::test]
async fn setup_fails_when_nobody_connects_or_only_one_does() -> Result<()> {
    let (_server, api) = shared_server().await?;
    let began = Instant::now();
    let (absent, empty_room) = arrange(&api).await?;
    let (guests, room) = arrange(&api).await?;
    let mut alone = Corner::new(guests[1].connect(&room).await?);
    let first = alone.until(|_| true).await?;
    assert_eq!((&first["hasStarted"], &first["waiting"]), (&json!(false), &json!(true)));
    assert_eq!(first["connected"], json!([false, true]));
    assert!((1..=15_000).contains(&first["grace"].as_u64().unwrap()));

    assert_eq!(result_of(&absent[0], &empty_room).await?, void("setup_failed"));
    assert!(began.elapsed() >= LIMIT);
    check_ending(&alone.closed().await?, &void("setup_failed"));
    for (guest, room) in [(&absent[1], &empty_room), (&guests[0], &room)] {
        let replay = guest.replay(room).await?;
        assert_eq!(replay["match"]["ticks"], 0);
        check_record(&replay, alone.snapshots());
    }
    Ok(())
}

#[tokio::test]
async fn leaving_before_both_have_connected_voids_the_fight() -> Result<()> {
    let (_server, api) = shared_server().await?;
    let (guests, room) = arrange(&api).await?;
    assert_eq!(guests[0].leave(&room).await?["result"], void("setup_failed"));
    for leaver in 0..2 {
        let (guests, room) = arrange(&api).await?;
        let mut alone = Corner::new(guests[0].connect(&room).await?);
        alone.until(|_| true).await?;
        assert_eq!(guests[leaver].leave(&room).await?["result"], void("setup_failed"));
        check_ending(&alone.closed().await?, &void("setup_failed"));
    }
    Ok(())
}
