//! What a node has committed to its journal, and not yet to its matches' own logs.

use ringside_load::Server;
use tokio_postgres::Client;

use crate::support::*;

async fn count(database: &Client, rows: &str) -> Result<i64> {
    Ok(database.query_one(&format!("SELECT count(*) FROM {rows}"), &[]).await?.get(0))
}

/// A fight with events in the journal, whose next row is seconds away.
async fn journalled_fight(server: &Server) -> Result<(Fight, Client)> {
    let (fight, database) = (Fight::start(&server.api).await?, server.database().await?);
    fight.shadow_box();
    let entries = "journalled WHERE events <> '[]'";
    eventually(async || Ok((count(&database, entries).await? >= 2).then_some(()))).await?;
    Ok((fight, database))
}

fn begins_with(all: &Value, first: &Value) -> bool {
    let first = first.as_array().unwrap();
    !first.is_empty() && all.as_array().unwrap().starts_with(first)
}

#[tokio::test]
async fn a_live_match_reads_the_same_from_the_journal_as_from_its_own_log() -> Result<()> {
    let server = launch().start().await?;
    let (mut fight, database) = journalled_fight(&server).await?;
    let (guest, room) = (fight.guests[0].clone(), fight.room.clone());
    let mut readings = Vec::new();
    // Long enough for entries to be merged into a row.
    for _ in 0..13 {
        let shown = tick(&fight.corners[0].play(20).await?);
        let state = guest.room(&room).await?["state"].take();
        let committed = state["tick"].as_u64().unwrap();
        assert!(committed + 40 > shown, "{committed} of {shown} ticks are committed");
        let earlier = guest.get(&format!("/rooms/{room}/state?tick={}", committed - 3)).await?;
        let earlier = earlier.success()?.json()["state"].take();
        readings.push(([state, earlier], stored_events(&server, &room).await?));
    }
    assert!((3..12).contains(&count(&database, "match_log").await?));
    assert!(count(&database, "journal").await? <= 22);

    let replay = fight.check_unharmed().await?;
    for (states, events) in readings {
        check_record(&replay, states.map(|state| json!({ "room": { "state": state } })));
        assert!(begins_with(&replay["inputs"], &events));
    }
    // No input may outlast its match there.
    eventually(async || Ok((count(&database, "journal").await? == 0).then_some(()))).await
}

#[tokio::test]
async fn a_dead_nodes_journal_is_part_of_its_matches_replays() -> Result<()> {
    let mut server = launch().start().await?;
    let (fight, _) = journalled_fight(&server).await?;
    let committed = stored_events(&server, &fight.room).await?;
    server.restart().await?;
    assert_eq!(result_of(&fight.guests[0], &fight.room).await?, void("server_restart"));
    assert!(begins_with(&fight.replay().await?["inputs"], &committed));
    assert_eq!(count(&server.database().await?, "journal").await?, 0);
    Ok(())
}

#[tokio::test]
async fn a_node_that_was_taken_for_dead_adds_nothing_even_once_it_has_a_lease_again() -> Result<()>
{
    let server = launch().start().await?;
    let (mut fight, database) = journalled_fight(&server).await?;
    let burial = "CREATE TEMPORARY TABLE was AS TABLE nodes;
        DELETE FROM nodes; INSERT INTO nodes TABLE was";
    database.batch_execute(burial).await?;
    let committed = stored_events(&server, &fight.room).await?;
    for corner in &mut fight.corners {
        check_close(&corner.closed().await?, 1012, "restarting");
    }
    assert_eq!(result_of(&fight.guests[0], &fight.room).await?, void("server_restart"));
    assert_eq!(fight.replay().await?["inputs"], committed);
    Fight::start(&server.api).await?.check_unharmed().await.map(drop)
}

#[tokio::test]
async fn commits_that_the_journal_has_lost_are_written_again() -> Result<()> {
    let server = launch().start().await?;
    let (mut fight, database) = journalled_fight(&server).await?;
    let committed = stored_events(&server, &fight.room).await?;
    // As a standby that was behind would have it.
    database.batch_execute("UPDATE journal_heads SET number = 0; DELETE FROM journal").await?;
    fight.corners[0].play(40).await?;
    assert!(begins_with(&stored_events(&server, &fight.room).await?, &committed));
    fight.check_unharmed().await.map(drop)
}

#[tokio::test]
async fn a_result_that_is_refused_for_long_does_not_keep_the_journal_from_being_trimmed()
-> Result<()> {
    let server = launch().args(["--on-restart", "resume"]).start().await?;
    let (mut fight, database) = journalled_fight(&server).await?;
    let committed = stored_events(&server, &fight.room).await?;
    database.batch_execute("ALTER TABLE receipts ADD CONSTRAINT never CHECK (false)").await?;
    let leave = fight.guests[0].post(&format!("/rooms/{}/leave", fight.room), Value::Null).await?;
    assert_eq!(leave.status, 503);
    eventually(async || Ok((count(&database, "journal").await? == 0).then_some(()))).await?;
    assert_eq!(count(&database, "live_matches WHERE carried <> ''").await?, 1, "it can resume");

    database.batch_execute("ALTER TABLE receipts DROP CONSTRAINT never").await?;
    assert!(begins_with(&fight.ends_in(&void("internal_error")).await?["inputs"], &committed));
    Ok(())
}

#[tokio::test]
async fn a_large_node_is_buried_in_parts_of_whole_matches_and_leaves_no_log_with_a_gap()
-> Result<()> {
    let server = launch().start().await?;
    let database = server.database().await?;
    // Each match has two entries, but for one that has lost its first.
    let crowd = "
        ALTER TABLE live_matches DROP CONSTRAINT live_matches_match_id_fkey;
        INSERT INTO nodes VALUES (gen_random_uuid(), 'infinity');
        INSERT INTO live_matches (match_id, owner, tick)
        SELECT gen_random_uuid(), id, 10 FROM nodes, generate_series(1, 5010) WHERE address IS NULL;
        INSERT INTO journal
        SELECT owner, n, array_agg(match_id), array_agg(epoch), array_agg(10 * n + 10),
            array_agg(carried), array_agg('[]'::text), array_agg(carried), array_agg(10 * n)
        FROM (SELECT *, row_number() OVER () AS place FROM live_matches) l, generate_series(1, 2) n
        WHERE (place, n) <> (1, 1) GROUP BY owner, n";
    database.batch_execute(crowd).await?;
    let bury = "DELETE FROM nodes WHERE address IS NULL";
    assert_eq!(database.execute(bury, &[]).await?, 0);
    assert_eq!(count(&database, "orphaned_matches").await?, 5000);
    assert_eq!(count(&database, "live_matches WHERE epoch = 0 AND tick = 10").await?, 10);

    assert_eq!(database.execute(bury, &[]).await?, 1);
    assert_eq!(count(&database, "orphaned_matches WHERE epoch = 1 AND tick = 30").await?, 5009);
    assert_eq!(count(&database, "match_log").await?, 2 * 5009);
    assert_eq!(count(&database, "journal").await?, 0);
    Ok(())
}
