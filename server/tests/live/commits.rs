//! Writes that Postgres holds up, fences off or refuses.

use ringside_load::Server;
use tokio_postgres::Client;

use crate::support::*;

/// Until the connection is dropped, receipts can be read and none can be written.
pub async fn block_results(server: &Server) -> Result<Client> {
    let database = server.database().await?;
    database.batch_execute("BEGIN; LOCK receipts IN EXCLUSIVE MODE").await?;
    Ok(database)
}

fn is_settling(snapshot: &Value) -> bool {
    snapshot["settling"] == true
}

#[tokio::test]
async fn a_knockout_is_shown_nowhere_until_it_is_committed() -> Result<()> {
    let server = launch().start().await?;
    let mut fight = Fight::start(&server.api).await?;
    let lock = block_results(&server).await?;
    fight.attack();
    let first = fight.corners[1].until(is_settling).await?;
    assert_eq!(first["room"]["state"]["phase"], "fight");
    // Long enough for the first try to time out.
    for _ in 0..50 {
        assert_eq!(fight.corners[1].until(|_| true).await?["room"], first["room"]);
    }
    let (loser, room) = (&fight.guests[1], &fight.room);
    let seen = loser.room(room).await?;
    assert_eq!((&seen["status"], &seen["state"]["phase"]), (&json!("playing"), &json!("fight")));
    assert_eq!((&seen["result"], &first["room"]["result"]), (&Value::Null, &Value::Null));
    assert_eq!(loser.get(&format!("/rooms/{room}/receipt")).await?.status, 409);
    let winner_leaves = fight.guests[0].post(&format!("/rooms/{room}/leave"), Value::Null).await?;
    assert_eq!(winner_leaves.status, 503);

    drop(lock);
    let replay = fight.ends_in(&win(0, "knockout")).await?;
    assert_eq!(replay["match"]["ticks"], tick(&first) + 1);
    Ok(())
}

#[tokio::test]
async fn a_kill_before_a_result_is_committed_gives_nobody_a_win() -> Result<()> {
    let mut server = launch().start().await?;
    let mut fight = Fight::start(&server.api).await?;
    fight.corners[0].play(20).await?;
    let _lock = block_results(&server).await?;
    let leave = fight.guests[1].post(&format!("/rooms/{}/leave", fight.room), Value::Null).await?;
    assert_eq!(leave.status, 503);
    fight.corners[0].until(is_settling).await?;
    server.restart().await?;
    assert_eq!(fight.corners[0].closed().await?.last["room"]["result"], Value::Null);
    assert_eq!(result_of(&fight.guests[0], &fight.room).await?, void("server_restart"));
    fight.replay().await.map(drop)
}

#[tokio::test]
async fn appends_that_time_out_behind_a_lock_are_stored_once_and_leave_no_sessions_waiting()
-> Result<()> {
    let server = launch().start().await?;
    let mut fight = Fight::start(&server.api).await?;
    fight.shadow_box();
    let (lock, observer) = (server.database().await?, server.database().await?);
    lock.batch_execute("BEGIN; LOCK match_log IN EXCLUSIVE MODE").await?;
    fight.corners[0].play(300).await?;
    let sql = "SELECT count(*) FROM pg_stat_activity WHERE wait_event_type = 'Lock'";
    let waiting: i64 = observer.query_one(sql, &[]).await?.get(0);
    drop(lock);

    let room = fight.room.clone();
    let replay = fight.check_unharmed().await?;
    assert_eq!(stored_events(&server, &room).await?, replay["inputs"]);
    // Each would take one of Postgres's connections for as long as the lock is held.
    assert!(waiting <= 2, "{waiting} tries were waiting at once");
    Ok(())
}

#[tokio::test]
async fn a_room_whose_epoch_moves_on_writes_no_more_and_shows_no_result() -> Result<()> {
    let (server, api) = shared_server().await?;
    let bystanders = Fight::start(&api).await?;
    let mut fight = Fight::start(&api).await?;
    fight.shadow_box();
    fight.corners[0].play(30).await?;
    let database = server.database().await?;
    let take_over = "
        WITH node AS (INSERT INTO nodes VALUES (gen_random_uuid(), 'infinity') RETURNING id)
        UPDATE live_matches SET epoch = epoch + 1, owner = (SELECT id FROM node)
        WHERE match_id = $1::text::uuid RETURNING tick";
    let fenced_at: i32 = database.query_one(take_over, &[&fight.room]).await?.get(0);
    for corner in &mut fight.corners {
        let closed = corner.closed().await?;
        check_close(&closed, 1012, "restarting");
        assert_eq!(closed.last["room"]["result"], Value::Null);
    }
    assert_eq!(fight.guests[0].room(&fight.room).await?["status"], "playing");

    database.execute("DELETE FROM nodes WHERE lease_until = 'infinity'", &[]).await?;
    assert_eq!(result_of(&fight.guests[0], &fight.room).await?, void("server_restart"));
    assert_eq!(fight.replay().await?["match"]["ticks"], fenced_at);
    bystanders.check_unharmed().await.map(drop)
}

#[tokio::test]
async fn a_row_that_postgres_refuses_voids_only_its_own_match() -> Result<()> {
    let server = launch().start().await?;
    let mut bystanders = Vec::new();
    for _ in 0..4 {
        bystanders.push(Fight::start(&server.api).await?);
    }
    let mut fight = Fight::start(&server.api).await?;
    bystanders.iter().chain([&fight]).for_each(Fight::shadow_box);
    fight.corners[0].play(20).await?;

    // Holding the committer up puts several matches in the group that is refused, and a journal
    // that has lost its head sends each to its own log.
    let database = server.database().await?;
    let spoil = format!(
        "BEGIN;
        CREATE FUNCTION spoil() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RAISE 'spoilt'; END $$;
        CREATE TRIGGER spoil BEFORE INSERT ON match_log FOR EACH ROW
        WHEN (NEW.match_id = '{}') EXECUTE FUNCTION spoil();
        UPDATE journal_heads SET number = 0",
        fight.room
    );
    database.batch_execute(&spoil).await?;
    fight.corners[0].play(20).await?;
    let committed = stored_events(&server, &fight.room).await?;
    database.batch_execute("COMMIT").await?;

    assert_eq!(fight.ends_in(&void("internal_error")).await?["inputs"], committed);
    assert!(server.stderr().contains("spoilt"));
    for fight in bystanders {
        fight.check_unharmed().await?;
    }
    Ok(())
}
