//! The server is paused, killed or interrupted in the middle of a fight.

use std::time::{Duration, Instant};

use ringside_load::{Guest, Server, Signal};

use crate::support::*;

pub async fn suspend(server: &Server, length: Duration) -> Result<()> {
    server.signal(Signal::SIGSTOP)?;
    tokio::time::sleep(length).await;
    server.signal(Signal::SIGCONT)
}

#[tokio::test]
async fn a_short_stall_is_skipped_and_a_long_one_voids_even_a_fight_about_to_be_forfeited()
-> Result<()> {
    let server = launch().start().await?;
    let Fight { corners: [mut waiting, away], .. } = Fight::start(&server.api).await?;
    let mut fight = Fight::start(&server.api).await?;
    fight.shadow_box();
    let dropped = Instant::now();
    drop(away);
    waiting.until(|snapshot| snapshot["waiting"] == true).await?;

    // Each clock is read before the snapshot that it is compared with was made.
    let before = Instant::now();
    let from = tick(&fight.corners[0].play(6).await?);
    suspend(&server, Duration::from_secs(1)).await?;
    let to = tick(&fight.corners[0].play(20).await?);
    let unstalled = |since: Instant| since.elapsed().as_millis() as u64 - 800;
    assert!((to - from) * 50 <= unstalled(before), "the missed ticks were made up");
    let grace = waiting.snapshots().pop().unwrap()["grace"].as_u64().unwrap();
    assert!(15_000 - grace <= unstalled(dropped), "the stall was charged to the absent seat");

    let nearly_lost = |snapshot: &Value| snapshot["grace"].as_u64() < Some(2500);
    waiting.until(|snapshot| snapshot["waiting"] == true && nearly_lost(snapshot)).await?;
    suspend(&server, Duration::from_secs(3)).await?;
    check_ending(&waiting.closed().await?, &void("stall"));
    let replay = fight.ends_in(&void("stall")).await?;
    assert_eq!(replay["match"]["absences"], json!([]));
    Fight::start(&server.api).await?.check_unharmed().await.map(drop)
}

#[tokio::test]
async fn after_a_kill_fights_are_void_up_to_their_last_commit_and_all_else_survives() -> Result<()>
{
    let mut server = launch().start().await?;
    let finished = Fight::start(&server.api).await?;
    let (winner, finished_room) = (finished.guests[1].clone(), finished.room.clone());
    let finished = finished.check_unharmed().await?;
    let invitation = winner.invite().await?;

    let mut fight = Fight::start(&server.api).await?;
    fight.attack();
    fight.corners[0].play(100).await?;
    let committed = stored_events(&server, &fight.room).await?;
    server.signal(Signal::SIGKILL)?;
    let shown = tick(&fight.corners[0].closed().await?.last);
    server.restart().await?;
    let up = Instant::now();

    let early = fight.guests[0].connect(&fight.room).await?.closed().await?;
    assert!([1012, 4409].contains(&early.code) && early.last.is_null(), "{early}");
    assert_eq!(result_of(&fight.guests[1], &fight.room).await?, void("server_restart"));
    assert!(up.elapsed() < Duration::from_secs(10), "void only after {:?}", up.elapsed());
    let replay = fight.replay().await?;
    assert!(replay["match"]["ticks"].as_u64().unwrap() + 40 > shown);
    assert_eq!(stored_events(&server, &fight.room).await?, replay["inputs"]);
    assert!(replay["inputs"].as_array().unwrap().starts_with(committed.as_array().unwrap()));

    assert_eq!(winner.replay(&finished_room).await?, finished);
    let friend = Guest::create(&server.api, "Friend").await?;
    assert_eq!(friend.join(invitation["invite"].as_str().unwrap()).await?["id"], invitation["id"]);
    assert_eq!(fight.guests[0].current_room().await?, Value::Null);
    Ok(())
}

#[tokio::test]
async fn an_interrupt_closes_with_1012_stores_every_tick_and_leaves_no_postgres() -> Result<()> {
    let mut server = launch().start().await?;
    let mut fight = Fight::start(&server.api).await?;
    fight.attack();
    // Between two of the regular commits, which fall on every tenth tick.
    fight.corners[0].until(|snapshot| tick(snapshot) > 60 && tick(snapshot) % 10 / 2 == 2).await?;
    let postgres = server.postgres_pid()?;
    let interrupted = Instant::now();
    server.signal(Signal::SIGINT)?;
    assert!(server.exited().await?.success());
    assert!(interrupted.elapsed() < Duration::from_secs(3));
    let mut shown = 0;
    for corner in &mut fight.corners {
        let closed = corner.closed().await?;
        check_close(&closed, 1012, "restarting");
        assert_eq!(closed.last["room"]["result"], Value::Null);
        shown = shown.max(tick(&closed.last));
    }
    eventually(async || Ok(nix::sys::signal::kill(postgres, None).err())).await?;

    server.restart().await?;
    assert_eq!(result_of(&fight.guests[0], &fight.room).await?, void("server_restart"));
    assert!(fight.replay().await?["match"]["ticks"].as_u64() >= Some(shown));
    Ok(())
}
