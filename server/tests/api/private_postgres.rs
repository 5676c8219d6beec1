//! The Postgres that `serve` runs when it is given no database.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use crate::support::*;

async fn stopped(data_dir: &Path) -> Result<()> {
    // Postgres removes this file last.
    let pid_file = data_dir.join("postgres/data/postmaster.pid");
    eventually("Postgres stops", async || Ok(!pid_file.exists())).await
}

#[tokio::test]
async fn it_is_durable_and_reachable_only_through_a_private_folder() -> Result<()> {
    let site = Site::shared().await?;
    for (setting, value) in [
        ("fsync", "on"),
        ("synchronous_commit", "on"),
        ("full_page_writes", "on"),
        ("listen_addresses", ""),
    ] {
        let row = site.database.client.query_one("SELECT current_setting($1)", &[&setting]).await?;
        assert_eq!(row.get::<_, &str>(0), value, "{setting}");
    }
    for (name, mode) in [("postgres", 0o700), ("signing-key.pem", 0o600)] {
        let permissions = site.server.data_dir().join(name).metadata()?.permissions();
        assert_eq!(permissions.mode() & 0o777, mode, "{name}");
    }
    Ok(())
}

#[tokio::test]
async fn a_second_server_on_the_same_folder_is_refused_and_harms_nothing() -> Result<()> {
    let site = Site::shared().await?;
    let postgres = site.server.postgres_pid()?;
    let error = failed(site.run(&["serve", "--listen", "127.0.0.1:0"]).await?);
    assert!(error.contains("another ringside"), "{error}");
    assert!(error.contains(site.server.data_dir().to_str().unwrap()), "{error}");
    assert_eq!(site.server.postgres_pid()?, postgres);
    site.api.fetch("GET", "/readyz", &[], "").await?.success().map(drop)
}

#[tokio::test]
async fn in_a_long_odd_folder_it_stops_with_a_killed_server_and_keeps_the_data() -> Result<()> {
    let home = tempfile::tempdir()?;
    let folder = format!("Zoë's \"拳\" data, $HOME; 100%/{}", "long ".repeat(40));
    let in_folder = |args: &[&str]| {
        let mut command = ringside(&home);
        command.args(args).args(["--data-dir", &folder]);
        command
    };
    let mut server = Running::start(&mut in_folder(&[]))?;
    let api = server.listening().await?;
    let guests = [Guest::create(&api, "Ada").await?, Guest::create(&api, "Bo").await?];
    let room = resigned_match(&guests).await?;
    let replay = guests[0].replay(&room).await?;
    let invitation = guests[0].invite().await?;
    assert!(printed(in_folder(&["export", &room]).output().await?).contains(&room));

    server.process.kill().await?;
    stopped(&home.path().join(&folder)).await?;
    assert!(failed(in_folder(&["export", &room]).output().await?).contains(&folder));

    server = Running::start(&mut in_folder(&["serve"]))?;
    let friend = Guest { api: server.listening().await?, ..guests[1].clone() };
    assert_eq!(friend.replay(&room).await?, replay);
    assert_eq!(names(&friend.join(&text(&invitation["invite"])).await?), ["Ada", "Bo"]);
    drop(server);
    stopped(&home.path().join(&folder)).await
}

/// This machine has a Postgres, so the data asks for a version that it has not.
#[tokio::test]
async fn a_missing_postgres_gives_the_install_command_and_leaves_the_data_alone() -> Result<()> {
    let home = tempfile::tempdir()?;
    let data = home.path().join("postgres/data");
    fs::create_dir_all(&data)?;
    fs::write(data.join("PG_VERSION"), "99\n")?;
    let error = failed(ringside(&home).args(["--data-dir", "."]).output().await?);
    for advice in ["Postgres 99", "apt-get install postgresql", "--database-url"] {
        assert!(error.contains(advice), "{error}");
    }
    assert_eq!(data.read_dir()?.count(), 1);
    Ok(())
}

#[tokio::test]
async fn a_data_folder_that_is_a_file_is_named() -> Result<()> {
    let home = tempfile::tempdir()?;
    fs::write(home.path().join("notes.txt"), "mine")?;
    let error = failed(ringside(&home).args(["--data-dir", "notes.txt"]).output().await?);
    assert!(error.contains("notes.txt"), "{error}");
    assert_eq!(fs::read_to_string(home.path().join("notes.txt"))?, "mine");
    Ok(())
}
