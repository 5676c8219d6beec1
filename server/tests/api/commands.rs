//! The operator's commands: `migrate`, `export` and `close`, and how each command fails.

use std::process::Output;

use futures_util::future::try_join_all;

use crate::support::*;

const COMMANDS: [&[&str]; 5] =
    [&["migrate"], &["retain"], &["feedback"], &["export", UNKNOWN_ID], &["close", UNKNOWN_ID]];

async fn run_on(url: &str, args: &[&str]) -> Result<Output> {
    let home = tempfile::tempdir()?;
    let mut command = ringside(&home);
    Ok(tokio::time::timeout(PATIENCE, command.args(args).args(["--database-url", url]).output())
        .await??)
}

/// As an earlier release left it.
async fn database_at(version: usize) -> Result<Database> {
    let files = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/schema"))?;
    let mut files = Vec::from_iter(files.map(|file| file.unwrap().path()));
    files.sort();
    let database = Site::empty_database("").await?;
    for file in &files[..version] {
        database.client.batch_execute(&std::fs::read_to_string(file)?).await?;
    }
    let record = format!("CREATE TABLE schema_migrations AS SELECT {version} AS version");
    database.client.batch_execute(&record).await?;
    Ok(database)
}

#[tokio::test]
async fn migrations_run_at_once_are_applied_once_and_other_commands_wait_for_them() -> Result<()> {
    let database = Site::empty_database("").await?;
    for args in &COMMANDS[1..] {
        assert!(failed(run_on(&database.url, args).await?).contains("ringside migrate"));
    }
    let runs = try_join_all((0..6).map(|_| run_on(&database.url, &["migrate"]))).await?;
    let reports: Vec<_> = runs.into_iter().map(printed).collect();
    let idle = reports.iter().filter(|report| report.contains("up to date")).count();
    assert_eq!(idle, 5, "{reports:?}");

    let applied = database.client.query("SELECT FROM schema_migrations", &[]).await?.len();
    assert_eq!(applied, std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/schema"))?.count());
    printed(run_on(&database.url, &["retain"]).await?);
    Ok(())
}

#[tokio::test]
async fn a_migration_that_waits_for_a_table_holds_up_nobody_else() -> Result<()> {
    let database = database_at(5).await?;
    // As a backup does. The next migration adds columns to this table.
    database.client.batch_execute("BEGIN; LOCK nodes IN ACCESS SHARE MODE").await?;
    let meanwhile = async {
        let waiting = "SELECT FROM pg_locks WHERE relation = 'nodes'::regclass AND NOT granted
            AND database = (SELECT oid FROM pg_database WHERE datname = current_database())";
        for (what, count) in [("the migration waits", 1), ("it gives way", 0)] {
            let holds = async || Ok(database.client.query(waiting, &[]).await?.len() == count);
            eventually(what, holds).await?;
        }
        anyhow::Ok(database.client.batch_execute("COMMIT").await?)
    };
    let (migrated, ()) = tokio::try_join!(run_on(&database.url, &["migrate"]), meanwhile)?;
    assert!(String::from_utf8_lossy(&migrated.stderr).contains("a table is in use"));
    assert!(migrated.status.success());
    Ok(())
}

#[tokio::test]
async fn migrating_keeps_events_and_what_the_operator_has_built_and_granted() -> Result<()> {
    let database = database_at(7).await?;
    let earlier = r#"INSERT INTO match_log VALUES (gen_random_uuid(), 10, '', '[[3, 1, 2, {"move": 1}]]');
        SET session_replication_role = replica;
        INSERT INTO sealed_logs
        VALUES (gen_random_uuid(), '{5}', '{0}', '{1}', '{0}', ARRAY['{"move":-1}'], '{}', '{}');
        CREATE VIEW moves AS SELECT tick, input->>'move' AS move FROM match_events;
        GRANT SELECT ON match_events TO pg_monitor;
        GRANT ALL ON ALL TABLES IN SCHEMA public TO pg_signal_backend;"#;
    database.client.batch_execute(earlier).await?;
    printed(run_on(&database.url, &["migrate"]).await?);
    let moves = database.client.query("TABLE moves ORDER BY tick", &[]).await?;
    let moves = Vec::from_iter(moves.iter().map(|row| (row.get(0), row.get(1))));
    assert_eq!(moves, [(3, "1"), (5, "-1")]);
    let denied = "SELECT FROM pg_class WHERE relnamespace = 'public'::regnamespace
        AND relkind IN ('r', 'v') AND NOT has_table_privilege('pg_signal_backend', oid, 'INSERT')";
    assert_eq!(database.client.query(denied, &[]).await?.len(), 0);
    database.client.batch_execute("SET ROLE pg_monitor").await?;
    assert_eq!(database.client.query("TABLE match_events", &[]).await?.len(), 2);
    Ok(())
}

#[tokio::test]
async fn every_command_refuses_a_newer_schema() -> Result<()> {
    let database = Site::empty_database("").await?;
    printed(run_on(&database.url, &["migrate"]).await?);
    database.client.batch_execute("INSERT INTO schema_migrations VALUES (9999)").await?;
    for args in COMMANDS.into_iter().chain([&["serve"][..]]) {
        let error = failed(run_on(&database.url, args).await?);
        assert!(error.contains("9999") && error.contains("newer"), "{args:?}: {error}");
    }
    Ok(())
}

#[tokio::test]
async fn a_migration_that_fails_says_why_and_leaves_nothing() -> Result<()> {
    let database = Site::empty_database("").await?;
    database.client.batch_execute("CREATE TABLE receipts (of_a_shop text)").await?;
    let error = failed(run_on(&database.url, &["migrate"]).await?);
    assert!(error.contains(r#""receipts" already exists"#), "{error}");
    let tables = "SELECT FROM pg_tables WHERE schemaname = 'public'";
    assert_eq!(database.client.query(tables, &[]).await?.len(), 1);

    let latin = Site::empty_database("ENCODING 'LATIN1' TEMPLATE template0").await?;
    assert!(failed(run_on(&latin.url, &["migrate"]).await?).contains("UTF8"));
    Ok(())
}

#[tokio::test]
async fn export_prints_the_players_own_download_once_the_match_has_ended() -> Result<()> {
    let site = Site::shared().await?;
    let guests = site.guests(["Zoë", "拳"]).await?;
    let room = resigned_match(&guests).await?;
    let download = guests[0].get(&format!("/rooms/{room}/replay")).await?.success()?.body;
    for spelling in [room.clone(), format!(" {}\r", room.to_uppercase())] {
        assert_eq!(printed(site.run(&["export", &spelling]).await?).trim_end(), download);
    }
    let playing = unanswered(Bout::between(guests).await?);
    for (id, cause) in [(playing.as_str(), "ended"), (UNKNOWN_ID, "no such match"), ("7", "UUID")] {
        assert!(failed(site.run(&["export", id]).await?).contains(cause), "{cause}");
    }
    Ok(())
}

#[tokio::test]
async fn close_cancels_a_waiting_room_and_voids_a_playing_one() -> Result<()> {
    let site = Site::shared().await?;
    let guests = site.guests(["Ada", "Bo"]).await?;
    let waiting = id(&guests[0].invite().await?);
    assert!(printed(site.run(&["close", &waiting]).await?).contains("cancelled"));
    assert_eq!(guests[0].room(&waiting).await?["status"], "cancelled");

    let closed = json!({ "outcome": "void", "winner": null, "reason": "closed" });
    let unconnected = Bout::arrange(&guests).await?;
    assert!(printed(site.run(&["close", &unconnected]).await?).contains("void"));
    assert_eq!(guests[0].receipt(&unconnected).await?["result"], closed);

    let Bout { room, sockets: [mut left, mut right], .. } = Bout::between(guests.clone()).await?;
    let close = ["close", &room];
    let (output, left, right) = tokio::try_join!(site.run(&close), left.closed(), right.closed())?;
    assert!(printed(output).contains("void"));
    for ending in [left, right] {
        assert_eq!((ending.code, &ending.last["room"]["result"]), (1000, &closed));
    }
    let receipt = guests[1].receipt(&room).await?;
    assert_eq!(receipt["result"], closed);
    printed(site.run(&close).await?);
    assert_eq!(guests[1].receipt(&room).await?, receipt);
    Ok(())
}

#[tokio::test]
async fn close_fails_for_a_room_that_has_a_result_or_does_not_exist() -> Result<()> {
    let site = Site::shared().await?;
    let guests = site.guests(["Ada", "Bo"]).await?;
    let room = resigned_match(&guests).await?;
    assert!(failed(site.run(&["close", &room]).await?).contains("already ended"));
    assert_eq!(guests[0].receipt(&room).await?["result"]["reason"], "resigned");
    assert!(failed(site.run(&["close", UNKNOWN_ID]).await?).contains("no such room"));
    Ok(())
}

#[tokio::test]
async fn with_no_server_each_command_names_the_path_and_makes_nothing() -> Result<()> {
    let home = tempfile::tempdir()?;
    for args in COMMANDS {
        let error = failed(ringside(&home).args(args).output().await?);
        assert!(error.contains(home.path().to_str().unwrap()), "{error}");
        let error =
            failed(ringside(&home).args(args).args(["--data-dir", "my data"]).output().await?);
        assert!(error.contains("my data") && error.contains("ringside serve"), "{error}");
    }
    assert_eq!(home.path().read_dir()?.count(), 0);
    Ok(())
}

/// Checks each command, and `serve`.
async fn check_fails_without_the_password(url: &str, cause: &str) -> Result<()> {
    let commands = COMMANDS.into_iter().chain([&["serve"][..]]);
    for error in try_join_all(commands.map(|args| run_on(url, args))).await?.into_iter().map(failed)
    {
        assert!(error.contains(cause) && !error.contains("hunter2"), "{url}: {error}");
    }
    Ok(())
}

#[tokio::test]
async fn a_database_that_cannot_be_reached_is_reported_without_its_password() -> Result<()> {
    let site = Site::shared().await?;
    let empty = tempfile::tempdir()?;
    // It takes connections and never answers.
    let silent = tokio::net::TcpListener::bind("127.0.0.1:0").await?;
    let url = site.database.url.replace("ringside@", "ringside:hunter2@");
    for (url, cause) in [
        (url.replace("/postgres?", "/missing?"), r#""missing" does not exist"#),
        (url.replace("ringside:", "nobody:"), r#""nobody" does not exist"#),
        (format!("postgres://a:hunter2@/b?host={}", empty.path().display()), "cannot connect"),
        (format!("postgres://a:hunter2@{}/b", silent.local_addr()?), "in time"),
    ] {
        check_fails_without_the_password(&url, cause).await?;
    }
    Ok(())
}

#[tokio::test]
async fn a_bad_database_url_is_reported_without_its_password() -> Result<()> {
    let empty = tempfile::tempdir()?;
    let rest = format!("a:hunter2@/b?host={}", empty.path().display());
    for url in [
        format!("postgres://{rest}&port=many"),
        format!("postgres://{rest}&colour=red"),
        format!("mysql://{rest}"),
        format!("postgresql+asyncpg://{rest}"),
        format!("jdbc:postgresql://{rest}"),
        rest,
    ] {
        check_fails_without_the_password(&url, "--database-url").await?;
    }
    let help =
        ringside(&empty).arg("--help").env("DATABASE_URL", "postgres://a:hunter2@/b").output();
    assert!(!printed(help.await?).contains("hunter2"));
    Ok(())
}
