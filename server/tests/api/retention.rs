//! The receipt boundary, and `retain`, which deletes what lies beyond it.

use futures_util::future::try_join_all;

use crate::rooms::check_hidden;
use crate::support::*;

async fn retain(site: &Site, flags: &[&str]) -> Result<Value> {
    Ok(serde_json::from_str(&printed(site.run(&[&["retain", "--json"], flags].concat()).await?))?)
}

fn counts(matches: u64, rooms: u64, guests: u64) -> Value {
    json!({ "matches": matches, "rooms": rooms, "guests": guests })
}

async fn expired(site: &Site, room: &str) -> Result<()> {
    let kept = format!("receipts WHERE match_id = '{room}' AND expires_at > now()");
    eventually("the match expires", async || Ok(site.count(&kept).await? == 0)).await
}

/// A site with one match that is kept, and this many that have expired.
async fn with_a_backlog(matches: u32) -> Result<(Site, Pair, Vec<String>)> {
    let site = Site::own(&[]).await?;
    let guests = site.guests(["Ada", "Bo"]).await?;
    let kept = resigned_match(&guests).await?;
    let backlog = copy_match(&site, &kept, matches, "-1 day").await?;
    Ok((site, guests, backlog))
}

async fn check_whole_matches(site: &Site, matches: i64) -> Result<()> {
    let tables = ["rooms", "matches", "receipts", "packed_logs"].map(|table| (table, 1));
    for (table, each) in tables.into_iter().chain([("seats", 2), ("match_players", 2)]) {
        assert_eq!(site.count(table).await?, matches * each, "{table}");
    }
    Ok(())
}

#[tokio::test]
async fn at_expiry_every_reader_stops_showing_a_match_and_retain_leaves_no_trace() -> Result<()> {
    let site = Site::own(&["--retention", "5s"]).await?;
    let guests = site.guests(["Ada", "Bo"]).await?;
    let room = resigned_match(&guests).await?;
    guests[0]
        .post(&format!("/rooms/{room}/feedback"), json!({ "text": "Fleeting" }))
        .await?
        .success()?;
    let (export, feedback) = (["export", &room], ["feedback"]);
    let (history, exported, written) =
        tokio::try_join!(guests[1].get("/history"), site.run(&export), site.run(&feedback))?;
    assert_eq!(history.json()["matches"][0]["id"], room);
    assert!(printed(exported).contains(&room) && printed(written).contains("Fleeting"));

    expired(&site, &room).await?;
    for guest in &guests {
        check_hidden(guest, &room).await?;
        assert_eq!(guest.get("/history").await?.json()["matches"], json!([]));
    }
    assert!(failed(site.run(&export).await?).contains("expired"));
    assert_eq!(printed(site.run(&feedback).await?), "");
    let tables =
        ["feedback", "match_players", "matches", "packed_logs", "receipts", "rooms", "seats"];
    assert_eq!(site.tables_holding(&room).await?, tables);

    assert_eq!(retain(&site, &[]).await?, counts(1, 1, 0));
    assert_eq!(site.tables_holding(&room).await?, [""; 0]);
    assert_eq!(site.count("match_events").await?, 0);
    check_hidden(&guests[0], &room).await
}

#[tokio::test]
async fn retain_deletes_what_a_dry_run_counts_and_nothing_else() -> Result<()> {
    let site = Site::own(&[]).await?;
    let brief = site.sibling(&["--retention", "1s"]).await?;
    let [veteran, rival, host, recent] =
        site.guests(["Veteran", "Rival", "Host", "Recent"]).await?;
    let kept = void_match(&[veteran.clone(), rival.clone()]).await?;
    rival.post(&format!("/rooms/{kept}/feedback"), json!({ "text": "Kept" })).await?.success()?;
    let [lapsed, quitter, idler] = site.guests(["Lapsed", "Quitter", "Idler"]).await?;
    let gone = void_match(&[lapsed.via(&brief.api), veteran.clone()]).await?;
    let cancelled = id(&quitter.invite().await?);
    quitter.leave(&cancelled).await?;
    host.invite().await?;
    for guest in [&veteran, &lapsed, &quitter, &idler] {
        site.last_seen(guest, "30 days").await?;
    }
    site.last_seen(&recent, "29 days 23 hours").await?;
    expired(&site, &gone).await?;

    let mut dump = site.dump().await?;
    assert_eq!(retain(&site, &["--dry-run"]).await?, counts(1, 2, 3));
    let words = printed(site.run(&["retain", "--dry-run"]).await?);
    assert!(words.starts_with("would delete") && words.contains("2 rooms and 3 guests"), "{words}");
    assert_eq!(site.dump().await?, dump);

    assert_eq!(retain(&site, &[]).await?, counts(1, 2, 3));
    let doomed = [&gone, &cancelled, &lapsed.id, &quitter.id, &idler.id];
    for rows in dump.values_mut() {
        rows.retain(|row| !doomed.iter().any(|id| row.contains(*id)));
    }
    assert_eq!(site.dump().await?, dump);
    assert_eq!(retain(&site, &[]).await?, counts(0, 0, 0));
    assert_eq!(id(&veteran.receipt(&kept).await?), kept);
    refused(idler.get("/me").await?, "unauthenticated");
    Ok(())
}

#[tokio::test]
async fn an_idle_guest_seated_in_a_room_that_stays_is_neither_counted_nor_deleted() -> Result<()> {
    let (site, _, _) = with_a_backlog(1).await?;
    let [onlooker] = site.guests(["Onlooker"]).await?;
    // As an arena's last member is, who played in none of its rounds.
    site.sql(&format!("UPDATE seats SET guest_id = '{}' WHERE seat = 1", onlooker.id)).await?;
    site.last_seen(&onlooker, "31 days").await?;
    assert_eq!(retain(&site, &["--dry-run"]).await?, counts(1, 1, 0));
    assert_eq!(retain(&site, &[]).await?, counts(1, 1, 0));
    Ok(())
}

#[tokio::test]
async fn overlapping_runs_share_a_backlog_and_delete_each_thing_once() -> Result<()> {
    let (site, ..) = with_a_backlog(700).await?;
    site.sql(
        "INSERT INTO guests (token_hash, name, seen_at, seen_on)
         SELECT sha256(n::text::bytea), 'Idle', at, at
         FROM generate_series(1, 700) n, LATERAL (SELECT now() - interval '1 day' * (31 + n % 3)) t (at)",
    )
    .await?;
    assert_eq!(retain(&site, &["--dry-run"]).await?, counts(700, 700, 700));
    let runs = try_join_all((0..3).map(|_| retain(&site, &[]))).await?;
    let total = |kind: &str| runs.iter().map(|run| run[kind].as_u64().unwrap()).sum();
    assert_eq!(counts(total("matches"), total("rooms"), total("guests")), counts(700, 700, 700));
    assert_eq!(site.count("guests").await?, 2);
    check_whole_matches(&site, 1).await
}

#[tokio::test]
async fn a_run_killed_inside_a_batch_leaves_whole_matches_and_holds_up_no_fight() -> Result<()> {
    let (site, guests, backlog) = with_a_backlog(450).await?;
    // The match to expire last is in the last batch, which stops at this lock.
    let last = copy_match(&site, &backlog[0], 1, "-1 hour").await?.remove(0);
    let holder = site.database.another_session().await?;
    holder
        .client
        .batch_execute(&format!("BEGIN; SELECT FROM rooms WHERE id = '{last}' FOR SHARE"))
        .await?;
    let mut run = Running::start(site.server.command().arg("retain"))?;
    site.blocked(1).await?;

    let fought = resigned_match(&guests).await?;
    assert_eq!(guests[1].receipt(&fought).await?["result"]["reason"], "resigned");
    run.process.kill().await?;
    let left = site.count("matches").await?;
    assert!((3..450).contains(&left), "earlier batches stand, and the last is unfinished: {left}");
    check_whole_matches(&site, left).await?;

    drop(holder);
    eventually("a later run finishes the work", async || {
        retain(&site, &[]).await?;
        Ok(site.count("matches").await? == 2)
    })
    .await?;
    check_whole_matches(&site, 2).await
}

#[tokio::test]
async fn during_retention_a_replay_is_whole_or_404_and_a_fight_goes_on() -> Result<()> {
    let site = Site::own(&[]).await?;
    let guests = site.guests(["Ada", "Bo"]).await?;
    let original = resigned_match(&guests).await?;
    let replay = guests[0].replay(&original).await?;
    let fighters = site.guests(["Cy", "Di"]).await?;
    let fight = unanswered(Bout::between(fighters.clone()).await?);
    let mut retention =
        Running::start(site.server.command().args(["retain", "--json", "--every", "1s"]))?;
    assert_eq!(serde_json::from_str::<Value>(&retention.line().await?)?, counts(0, 0, 0));

    let room = copy_match(&site, &original, 1, "3 seconds").await?.remove(0);
    let (path, rows) = (format!("/rooms/{room}/replay"), format!("matches WHERE id = '{room}'"));
    let mut statuses = Vec::new();
    eventually("the match is deleted", async || {
        let is_deleted = site.count(&rows).await? == 0;
        let answer = guests[0].get(&path).await?;
        assert!(answer.status == 404 || answer.json() == replay, "{answer:?}");
        statuses.push(answer.status);
        Ok(is_deleted)
    })
    .await?;
    statuses.dedup();
    assert_eq!(statuses, [200, 404]);
    while serde_json::from_str::<Value>(&retention.line().await?)? != counts(1, 1, 0) {}

    assert_eq!(fighters[0].leave(&fight).await?["result"]["reason"], "resigned");
    assert_eq!(guests[0].replay(&original).await?, replay);
    Ok(())
}

#[tokio::test]
async fn a_guest_deleted_as_they_return_is_refused_and_leaves_no_room_behind() -> Result<()> {
    let site = Site::own(&[]).await?;
    let [guest] = site.guests(["Ada"]).await?;
    site.last_seen(&guest, "31 days").await?;
    let batch = site.database.another_session().await?;
    batch.client.batch_execute("BEGIN; DELETE FROM guests").await?;
    let (answer, ()) = tokio::try_join!(guest.post("/rooms", boxing()), async {
        site.blocked(1).await?;
        Ok(batch.client.batch_execute("COMMIT").await?)
    })?;
    site.swept().await?;
    assert_eq!(site.count("rooms WHERE status = 'waiting'").await?, 0);
    refused(answer, "unauthenticated");
    Ok(())
}

#[tokio::test]
async fn a_server_runs_retention_when_it_starts() -> Result<()> {
    let (site, ..) = with_a_backlog(3).await?;
    check_whole_matches(&site, 4).await?;
    check_whole_matches(&site.sibling(&[]).await?, 1).await
}

#[tokio::test]
async fn a_failed_run_exits_non_zero_with_the_cause_and_deletes_no_half_match() -> Result<()> {
    let (site, ..) = with_a_backlog(3).await?;
    site.sql("CREATE TABLE disputes (room uuid REFERENCES rooms); INSERT INTO disputes SELECT id FROM rooms")
        .await?;
    for args in [&["retain", "--json"][..], &["retain", "--every", "1h"]] {
        assert!(failed(site.run(args).await?).contains("disputes"));
    }
    check_whole_matches(&site, 4).await
}
