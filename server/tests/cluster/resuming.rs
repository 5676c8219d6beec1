//! Under `--on-restart resume`, a match outlives its node.

use ringside_crossfire::Phase;

use crate::support::*;

const ALL_SOCKETS: usize = usize::MAX;
const LEAD_TICKS_MAX: u64 = 30;

#[tokio::test]
async fn a_handover_loses_no_tick_of_either_game() -> Result<()> {
    let (mut cluster, [_, _]) = cluster(RESUME).await?;
    let regulars = Regulars::start(&cluster).await?;
    for (node, signal, heir) in [(0, Signal::SIGTERM, "b"), (1, Signal::SIGINT, "a")] {
        cluster.nodes[node].signal(signal)?;
        check_prompt_exit(&mut cluster.nodes[node]).await?;
        regulars.play().await?;
        assert_eq!(regulars.boxers[0].get("").await?.json()["room"]["node"], heir);
        assert_eq!(regulars.gunners[0].get("").await?.json()["room"]["node"], heir);
        cluster.nodes[node].restart().await?;
    }
    // Whoever connects first may see a few ticks alone, before the round starts from 0.
    let shown = Vec::from_iter(regulars.gunners[0].seen().shown().map(|(_, it)| it.clone()));
    let round = shown.iter().skip_while(|it| it.phase != Phase::Playing);
    let ticks = Vec::from_iter(round.map(|it| it.tick));
    assert!(ticks.is_sorted(), "{ticks:?}");
    regulars.check_unharmed(ALL_SOCKETS).await
}

#[tokio::test]
async fn after_a_kill_a_match_goes_on_from_its_last_commit_if_both_seats_return() -> Result<()> {
    let (mut cluster, [a]) = cluster(RESUME).await?;
    let mut deserted = fight_across(&a, &a).await?;
    let regulars = Regulars::start(&cluster).await?;
    cluster.nodes[0].restart().await?;
    let shown = tick(&deserted.corners[0].closed().await?.last);
    let committed = deserted.guests[0].room(&deserted.room).await?["state"].take();

    let (guest, room) = (&deserted.guests[0], &deserted.room);
    let socket = eventually(async || Ok(seated(guest, "/boxing/ws", room).await.ok())).await?;
    let mut alone = Corner::new(socket);
    let paused = alone.until(|_| true).await?;
    assert_eq!((&paused["room"]["state"], &paused["waiting"]), (&committed, &json!(true)));
    assert!(paused["grace"].as_u64() > Some(10_000), "{paused}");
    assert!(shown <= tick(&paused) + LEAD_TICKS_MAX);

    regulars.check_unharmed(1).await?;
    check_ending(&alone.closed().await?, &void("server_restart"));
    Ok(())
}

#[tokio::test]
async fn a_frozen_node_that_wakes_leaves_alone_the_matches_that_went_on_without_it() -> Result<()> {
    let (cluster, [a, b]) = cluster(RESUME).await?;
    let mut fight = fight_across(&a, &a).await?;
    let regulars = Regulars::start(&cluster).await?;
    cluster.nodes[0].signal(Signal::SIGSTOP)?;
    fight.guests = fight.guests.map(|guest| guest.via(&b));
    let mut stale = Vec::new();
    for (guest, corner) in fight.guests.iter().zip(&mut fight.corners) {
        let take_seat = async || Ok(seated(guest, "/boxing/ws", &fight.room).await.ok());
        stale.push(std::mem::replace(corner, Corner::new(eventually(take_seat).await?)));
    }
    regulars.play().await?;

    cluster.nodes[0].signal(Signal::SIGCONT)?;
    for corner in &mut stale {
        let closed = corner.closed().await?;
        assert_eq!((closed.code, &closed.last["room"]["result"]), (1012, &Value::Null));
    }
    regulars.check_unharmed(1).await?;
    fight.check_unharmed().await.map(drop)
}

#[tokio::test]
async fn play_waits_whenever_it_is_a_second_and_a_half_ahead_of_its_last_commit() -> Result<()> {
    let (cluster, [_]) = cluster(RESUME).await?;
    let regulars = Regulars::start(&cluster).await?;
    let database = cluster.postgres.connect().await?;
    database.batch_execute("BEGIN; LOCK match_log IN SHARE MODE").await?;
    let boxer = &regulars.boxers[0];
    boxer.until(|seen| seen.latest().is_some_and(|it| it.waiting)).await?;
    regulars.until_round(|it| it.phase == Phase::Paused).await?;

    let sql =
        "SELECT max(tick) FROM live_log JOIN matches ON id = match_id GROUP BY game ORDER BY game";
    let rows = database.query(sql, &[]).await?;
    let [fight, round] = [0, 1].map(|row| rows[row].get::<_, i32>(0) as u32);
    let shown = boxer.seen().latest().unwrap().state.tick;
    assert_eq!((shown - fight, regulars.round_tick() - round), (30, 90));
    drop(database);
    regulars.check_unharmed(ALL_SOCKETS).await
}

/// An empty custom section gives each module another hash, and changes nothing else.
const AGE_THE_RULES: &str = r"
    SET session_replication_role = replica;
    CREATE TEMPORARY TABLE aged AS
    SELECT hash AS was, encode(sha256(wasm || '\x000100'), 'hex') AS hash, game, wasm || '\x000100' AS wasm
    FROM rules_modules;
    INSERT INTO rules_modules (hash, game, wasm) SELECT hash, game, wasm FROM aged;
    UPDATE matches SET rules_hash = hash FROM aged WHERE rules_hash = was;
    UPDATE rooms SET rules_hash = hash FROM aged WHERE rules_hash = was";

#[tokio::test]
async fn a_match_that_began_under_other_rules_is_void() -> Result<()> {
    let (mut cluster, [_]) = cluster(RESUME).await?;
    let regulars = Regulars::start(&cluster).await?;
    cluster.nodes[0].signal(Signal::SIGTERM)?;
    check_prompt_exit(&mut cluster.nodes[0]).await?;
    cluster.postgres.connect().await?.batch_execute(AGE_THE_RULES).await?;
    cluster.nodes[0].restart().await?;

    let Player { guest, room, .. } = &regulars.boxers[0];
    assert_eq!(result_of(guest, room).await?, void("rules_changed"));
    let ticks = guest.receipt(room).await?["ticks"].as_u64();
    assert!(ticks >= regulars.boxers[0].seen().latest().map(|it| it.state.tick.into()));
    let Player { guest, room, .. } = &regulars.gunners[0];
    assert_eq!(round_result(guest, room, 1).await?, void("rules_changed"));
    let next_round = format!("/rooms/{room}/state?tick=30&round=2");
    eventually(async || Ok(guest.get(&next_round).await?.success().ok())).await.map(drop)
}

#[tokio::test]
async fn leaving_a_fight_that_is_between_two_nodes_resigns_it() -> Result<()> {
    let (mut cluster, [a, b]) = cluster(RESUME).await?;
    let fight = fight_across(&a, &a).await?;
    cluster.nodes[0].signal(Signal::SIGTERM)?;
    check_prompt_exit(&mut cluster.nodes[0]).await?;
    let leaver = fight.guests[0].via(&b);
    assert_eq!(leaver.leave(&fight.room).await?["result"], win(1, "resigned"));
    assert_eq!(leaver.receipt(&fight.room).await?["result"], win(1, "resigned"));
    Ok(())
}
