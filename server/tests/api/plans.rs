//! What a request costs Postgres does not grow with others' matches. It counts rows, not time.

use crate::support::*;

const ARCHIVED_MATCHES: u32 = 3000;

/// Makes every kind of call that a player makes.
async fn play(site: &Site) -> Result<String> {
    let [ada, bo] = site.guests(["Ada", "Bo"]).await?;
    let queued = id(&ada.queue().await?);
    bo.queue().await?;
    ada.call("PATCH", "/me", json!({ "name": "Cy" })).await?.success()?;
    bo.leave(&queued).await?;
    ada.leave(&queued).await?;

    let room = resigned_match(&[bo, ada.clone()]).await?;
    for end in ["", "/receipt", "/replay", "/state?tick=1"] {
        ada.get(&format!("/rooms/{room}{end}")).await?.success()?;
    }
    ada.get("/history").await?.success()?;
    ada.post(&format!("/rooms/{room}/feedback"), json!({ "text": "Again" })).await?.success()?;
    let rematch = ada.post(&format!("/rooms/{room}/rematch"), NO_BODY).await?.success()?;
    ada.leave(&id(&rematch.json()["room"])).await?;
    Ok(room)
}

/// A server plans its queries while the tables are nearly empty, and they then grow.
async fn check_nothing_scans(while_small: &str, once_grown: &str) -> Result<()> {
    let site = Site::own(&[]).await?;
    site.sql(
        "DO $$ DECLARE name text; BEGIN
            FOR name IN SELECT tablename FROM pg_tables WHERE schemaname = 'public' LOOP
                EXECUTE format('ALTER TABLE %I SET (autovacuum_enabled = false)', name);
            END LOOP;
         END $$",
    )
    .await?;
    let archived = play(&site).await?;
    site.sql(while_small).await?;
    play(&site).await?;
    copy_match(&site, &archived, ARCHIVED_MATCHES, "1 day").await?;
    site.sql(&format!("{once_grown}; SELECT pg_stat_force_next_flush()")).await?;
    // Plans last fifteen seconds, and sessions hold their counts back for up to ten.
    tokio::time::sleep(std::time::Duration::from_secs(26)).await;
    site.sql("SELECT pg_stat_reset()").await?;

    let room = play(&site).await?;
    for args in [&["export", &room][..], &["retain"]] {
        printed(site.run(args).await?);
    }
    // Sessions report their counts as they end.
    site.server.signal(ringside_load::Signal::SIGKILL)?;
    let sessions =
        "pg_stat_activity WHERE datname = current_database() AND application_name = 'ringside'";
    eventually("the server's sessions end", async || Ok(site.count(sessions).await? == 0)).await?;

    let reads = "SELECT indexrelname::text, idx_tup_read FROM pg_stat_user_indexes
        UNION ALL SELECT relname::text, seq_tup_read FROM pg_stat_user_tables ORDER BY 2 DESC LIMIT 5";
    let most = site.database.client.query(reads, &[]).await?;
    let most: Vec<(&str, i64)> = most.iter().map(|row| (row.get(0), row.get(1))).collect();
    assert!((1..ARCHIVED_MATCHES.into()).contains(&most[0].1), "rows read: {most:?}");
    Ok(())
}

#[tokio::test]
async fn no_plan_made_without_statistics_scans_the_archive() -> Result<()> {
    check_nothing_scans("", "").await
}

#[tokio::test]
async fn no_plan_made_from_a_new_servers_statistics_scans_the_archive() -> Result<()> {
    check_nothing_scans("ANALYZE", "").await
}

#[tokio::test]
async fn no_plan_made_from_fresh_statistics_scans_the_archive() -> Result<()> {
    check_nothing_scans("", "ANALYZE").await
}

#[tokio::test]
async fn retention_reads_each_idle_guest_once_though_the_statistics_know_of_none() -> Result<()> {
    let site = Site::own(&[]).await?;
    let guests = |count, days_ago| {
        format!(
            "INSERT INTO guests (token_hash, name, seen_at, seen_on)
             SELECT sha256(gen_random_uuid()::text::bytea), 'Ada', at, at
             FROM generate_series(1, {count}), (SELECT now() - interval '{days_ago} days') t (at)"
        )
    };
    let (present, idle) = (guests(20_000, 0), guests(4000, 31));
    let no_statistics = "ALTER TABLE guests SET (autovacuum_enabled = false)";
    site.sql(&format!("{no_statistics}; {present}; ANALYZE; {idle}")).await?;
    printed(site.run(&["retain"]).await?);
    assert_eq!(site.count("guests").await?, 20_000);

    let reads = "pg_stat_user_indexes WHERE indexrelname = 'guests_by_day' AND idx_tup_read";
    let is_counted = async || Ok(site.count(&format!("{reads} >= 4000")).await? == 1);
    eventually("the command's session reports its counts", is_counted).await?;
    assert_eq!(site.count(&format!("{reads} < 12000")).await?, 1);
    Ok(())
}

/// Servers from before migration 10 read a log in this way.
#[tokio::test]
async fn a_join_to_the_view_of_arrays_looks_up_one_log() -> Result<()> {
    let site = Site::shared().await?;
    let client = site.database.another_session().await?.client;
    let settings = ["seqscan", "bitmapscan", "hashjoin", "mergejoin"];
    client.batch_execute(&settings.map(|it| format!("SET enable_{it} = off;")).concat()).await?;
    let join = "EXPLAIN SELECT seats FROM receipts r LEFT JOIN sealed_logs USING (match_id)";
    let plan =
        Vec::<String>::from_iter(client.query(join, &[]).await?.iter().map(|row| row.get(0)));
    let lookups = plan.iter().filter(|line| line.contains("Index Cond: (match_id = r.match_id)"));
    assert_eq!(lookups.count(), 2, "{plan:#?}");
    Ok(())
}

#[tokio::test]
async fn new_ids_begin_with_the_minute_and_so_share_index_pages() -> Result<()> {
    let site = Site::shared().await?;
    let [guest] = site.guests(["Ada"]).await?;
    let room = id(&guest.invite().await?);
    let minute = (std::time::UNIX_EPOCH.elapsed()?.as_secs() / 60) as u16;
    for id in [&guest.id, &room] {
        let age = minute.wrapping_add(1).wrapping_sub(u16::from_str_radix(&id[..4], 16)?);
        assert!(age <= 3, "{id} in minute {minute:04x}");
    }
    assert_ne!(guest.id[4..], room[4..]);
    Ok(())
}
