//! A primary with a synchronous standby, and a URL that names both.

use std::net::SocketAddr;
use std::time::{Duration, Instant};

use futures_util::future::{join_all, try_join_all};
use ringside_load::{Flow, Relay, Upstream};

use crate::support::*;

const WAITING: &str = "pg_stat_activity WHERE wait_event = 'SyncRep'";

fn url_of(hosts: &[SocketAddr]) -> String {
    let hosts: Vec<_> = hosts.iter().map(SocketAddr::to_string).collect();
    format!("postgres://ring:{PASSWORD}@{}/ring", hosts.join(","))
}

async fn pair() -> Result<(Postgres, Postgres)> {
    let mut primary = Postgres::start().await?;
    // An operator's default must not weaken the commits that results depend on.
    primary.sql("ALTER USER ring SET synchronous_commit = local").await?;
    let standby = primary.add_standby().await?;
    Ok((primary, standby))
}

/// Promotes the standby, and waits until the lobby and the fights' log both write to it.
async fn promote(standby: &Postgres, server: &Server, playing: &Boxer) -> Result<()> {
    standby.promote().await?;
    let promoted = Instant::now();
    let log = format!("live_log WHERE match_id = '{}'", playing.room);
    let log = format!("generate_series(1, (SELECT max(tick) FROM {log}))");
    let logged = standby.count(&log).await?;
    let has_guests = async || Ok(Guest::create(&server.api, "Newcomer").await.is_ok());
    eventually("the lobby works", has_guests).await?;
    eventually("the log grows", async || Ok(standby.count(&log).await? > logged)).await?;
    println!("recovered {:?} after the promotion", promoted.elapsed());
    Ok(())
}

#[tokio::test]
async fn no_result_is_lost_when_the_primary_is_killed_among_fights_and_results() -> Result<()> {
    let (mut primary, standby) = pair().await?;
    let silent = tokio::net::TcpListener::bind("127.0.0.1:0").await?;
    let words = ["standby", "name the primary"];
    refused(&url_of(&[standby.host.address]), &[], &words).await;
    let url = url_of(&[silent.local_addr()?, standby.host.address, primary.host.address]);
    let server = serve(&url, &[]).await?;
    let fights = try_join_all((0..9).map(|_| fight(&server))).await?;
    let (lasting, ending) = fights.split_first().unwrap();
    let early = resign(&server, &ending[0]).await?;

    // The kill falls among these results: as soon as the first has been shown.
    let resignations = try_join_all((0..).zip(&ending[1..]).map(async |(place, fight)| {
        tokio::time::sleep(Duration::from_millis(30) * place).await;
        fight[0].leave().await?.success()
    }));
    let failover = async {
        ending[1][1].ended().await;
        primary.kill().await?;
        promote(&standby, &server, &lasting[0]).await
    };
    tokio::try_join!(resignations, failover)?;
    for fight in ending {
        check_resigned(&server, fight).await?;
    }
    assert_eq!(check_resigned(&server, &ending[0]).await?, early);
    check_listens(&server, &standby).await?;
    assert_eq!(resign(&server, lasting).await?["match"]["absences"], json!([]));

    // The old primary returns, takes writes, and lacks the last result.
    primary.restart("").await?;
    let newcomer = serve(&url_of(&[primary.host.address, standby.host.address]), &[]).await?;
    lasting[0].guest.via(&newcomer.api).receipt(&lasting[0].room).await?;
    let mut standby = standby;
    standby.stop();
    for server in [&server, &newcomer] {
        assert_eq!(server.api.fetch("GET", "/readyz", &[], "").await?.status, 503);
    }
    assert!(!server.stderr().contains(PASSWORD));
    Ok(())
}

async fn check_leaves_a_living_primary(flow: Flow) -> Result<()> {
    let (primary, standby) = pair().await?;
    let relay = Relay::to(Upstream::Tcp(primary.host.address)).await?;
    let server = serve(&url_of(&[relay.address, standby.host.address]), &[]).await?;
    let fight = fight(&server).await?;
    relay.set(flow);
    promote(&standby, &server, &fight[0]).await?;
    check_listens(&server, &standby).await?;
    resign(&server, &fight).await?;
    assert_eq!(standby.count("receipts").await?, 1);
    Ok(())
}

#[tokio::test]
async fn a_primary_that_has_gone_silent_is_left() -> Result<()> {
    check_leaves_a_living_primary(Flow::Frozen).await
}

#[tokio::test]
async fn a_primary_that_does_not_know_it_was_replaced_is_left() -> Result<()> {
    check_leaves_a_living_primary(Flow::Open).await
}

#[tokio::test]
async fn connections_to_a_host_that_turns_read_only_are_dropped() -> Result<()> {
    let postgres = Postgres::start().await?;
    let server = serve(&postgres.url(), &[]).await?;
    let fight = fight(&server).await?;
    for (setting, status) in [("on", 503), ("off", 200)] {
        postgres
            .sql(&format!("ALTER SYSTEM SET default_transaction_read_only = {setting}"))
            .await?;
        postgres.sql("SELECT pg_reload_conf()").await?;
        let is_so =
            async || Ok(server.api.fetch("GET", "/readyz", &[], "").await?.status == status);
        eventually("readiness follows", is_so).await?;
    }
    resign(&server, &fight).await.map(drop)
}

#[tokio::test]
async fn a_standby_that_is_away_for_longer_than_a_lease_costs_no_node_its_fights() -> Result<()> {
    let (primary, mut standby) = pair().await?;
    let url = url_of(&[primary.host.address, standby.host.address]);
    let servers = try_join_all((0..3).map(|_| serve(&url, &[]))).await?;
    let fights = try_join_all(servers.iter().map(fight)).await?;
    standby.stop();
    let has_valid_lease = "nodes WHERE lease_until > now() - interval '2 seconds'";
    eventually("every lease lapses", async || Ok(primary.count(has_valid_lease).await? == 0))
        .await?;
    standby.restart("").await?;
    let renewed = "nodes WHERE lease_until > now() HAVING count(*) = 3";
    primary.until_any(&format!("(SELECT FROM {renewed}) all_three")).await?;
    for (server, fight) in servers.iter().zip(&fights) {
        fight[0].play(10).await?;
        resign(server, fight).await?;
    }
    Ok(())
}

/// Checks that no way of asking yields the fight's result.
async fn check_is_withheld(server: &Server, url: &str, [_, winner]: &[Boxer; 2]) -> Result<()> {
    let room = format!("/rooms/{}", winner.room);
    let paths = [format!("{room}/receipt"), format!("{room}/replay"), room, "/history".to_owned()];
    for (path, answer) in
        paths.iter().zip(join_all(paths.iter().map(|it| winner.guest.get(it))).await)
    {
        let answer = answer?;
        assert_eq!(answer.status, 503, "{path}: {}", answer.json());
    }
    let export = ["export", &winner.room, "--database-url", url];
    if let Ok(output) = tokio::time::timeout(Duration::from_secs(1), server.run(&export)).await {
        assert_eq!(output?.stdout, b"");
    }
    assert!(winner.seen().end.is_none(), "{}", winner.seen().summary());
    Ok(())
}

#[tokio::test]
async fn a_result_that_only_the_primary_has_is_shown_to_nobody() -> Result<()> {
    let (mut primary, mut standby) = pair().await?;
    let url = url_of(&[primary.host.address, standby.host.address]);
    let server = serve(&url, &[]).await?;
    let fight = fight(&server).await?;

    // The standby goes away just before the result's commit.
    let admin = primary.connect("ring").await?;
    admin.batch_execute("BEGIN; LOCK receipts IN SHARE MODE").await?;
    let (guest, room) = (fight[0].guest.clone(), fight[0].room.clone());
    let resignation = tokio::spawn(async move { guest.leave(&room).await });
    primary.until_any("pg_locks WHERE relation = 'receipts'::regclass AND NOT granted").await?;
    standby.stop();
    admin.batch_execute("ROLLBACK").await?;

    // An operator, or a tool, cancels every commit that waits. Each of them then succeeds.
    let cancel = format!("SELECT pg_cancel_backend(pid) FROM {WAITING}");
    let cancelling = async {
        while admin.batch_execute(&format!("{cancel}; SELECT pg_sleep(0.02)")).await.is_ok() {}
    };
    tokio::select! {
        () = cancelling => anyhow::bail!("the primary is gone"),
        checked = async {
            primary.until_any("receipts").await?;
            check_is_withheld(&server, &url, &fight).await
        } => checked?,
    }
    // A restart also ends the waits, and shows what they were for.
    primary.restart("-c 'synchronous_standby_names=*'").await?;
    primary.until_any(WAITING).await?;
    assert_eq!(primary.count("receipts").await?, 1);
    check_is_withheld(&server, &url, &fight).await?;
    assert!(!resignation.is_finished() || resignation.await?.is_err());

    primary.stop();
    standby.restart("").await?;
    assert_eq!(standby.count("receipts").await?, 0);
    standby.promote().await?;
    check_resigned(&server, &fight).await.map(drop)
}
