//! Flags, their variables, and their bad values.

use crate::support::*;

#[tokio::test]
async fn every_flag_has_its_variable() -> Result<()> {
    let home = tempfile::tempdir()?;
    for command in ["serve", "migrate", "retain", "export", "feedback", "close"] {
        let help = printed(ringside(&home).args([command, "--help"]).output().await?);
        let flags =
            help.lines().filter_map(|line| line.trim().strip_prefix("--")?.split(' ').next());
        let flags: Vec<_> = flags.collect();
        assert!(flags.contains(&"data-dir"), "{help}");
        for flag in flags {
            let prefix = if flag == "database-url" { "" } else { "RINGSIDE_" };
            let variable = format!("[env: {prefix}{}", flag.to_uppercase().replace('-', "_"));
            assert!(help.contains(&variable), "{command} --{flag} has no variable");
        }
    }
    Ok(())
}

#[tokio::test]
async fn with_no_command_it_serves_as_its_variables_say_unless_a_flag_differs() -> Result<()> {
    let (home, database) = (tempfile::tempdir()?, Site::empty_database("").await?);
    let mut command = ringside(&home);
    command.args(["--max-boxing-rooms", "1"]).envs([
        ("DATABASE_URL", format!(" {}\r", database.url).as_str()),
        ("RINGSIDE_MAX_BOXING_ROOMS", "50"),
        ("RINGSIDE_RETENTION", "90M\r"),
        ("RINGSIDE_SIGNING_KEY", "keys/node one.pem"),
        ("RINGSIDE_TRUSTED_PROXY", "127.0.0.1, 10.0.0.0/8"),
    ]);
    let mut server = Running::start(&mut command)?;
    let api = server.listening().await?;
    assert!(home.path().join("keys/node one.pem").is_file());

    let guests = [Guest::create(&api, "Ada").await?, Guest::create(&api, "Bo").await?];
    let receipt = guests[0].receipt(&void_match(&guests).await?).await?;
    let time = |field| chrono::DateTime::parse_from_rfc3339(&text(&receipt[field]));
    assert_eq!(time("expiresAt")? - time("endedAt")?, chrono::TimeDelta::minutes(90));
    guests[0].invite().await?;
    refused(guests[1].post("/rooms", boxing()).await?, "at_capacity");

    command = ringside(&home);
    command.arg("retain").env("DATABASE_URL", &database.url);
    let counted = command.envs([("RINGSIDE_JSON", "1"), ("RINGSIDE_DRY_RUN", "yes")]).output();
    assert_eq!(serde_json::from_str::<Value>(&printed(counted.await?))?["matches"], 0);
    Ok(())
}

#[tokio::test]
async fn a_bad_value_is_refused_by_name_before_anything_is_made() -> Result<()> {
    let home = tempfile::tempdir()?;
    for (command, flag, values) in [
        ("serve", "listen", &["8080", "127.0.0.1", "127.0.0.1:65536"][..]),
        ("serve", "retention", &["30", "0s", "-1d", "soon", "99999999999999999999d", "40000d"]),
        (
            "serve",
            "origin",
            &["ring.test", "*", "null", "https://*.test", "https://ring.test/a", "ws://ring.test"],
        ),
        ("serve", "trusted-proxy", &["10.0.0.0/33", "proxy", "10.0.0"]),
        ("serve", "max-boxing-rooms", &["-1", "many", "1.5", "4294967295"]),
        ("serve", "address-limits", &["maybe"]),
        ("retain", "every", &["0s", "1", "hourly"]),
    ] {
        let variable = format!("RINGSIDE_{}", flag.to_uppercase().replace('-', "_"));
        for value in values {
            let (mut by_flag, mut by_variable) = (ringside(&home), ringside(&home));
            by_flag.args([command, &format!("--{flag}={value}")]);
            by_variable.arg(command).env(&variable, value);
            for mut command in [by_flag, by_variable] {
                let error = failed(tokio::time::timeout(PATIENCE, command.output()).await??);
                assert!(error.contains(&format!("--{flag}")) && error.contains(value), "{error}");
            }
        }
    }
    assert_eq!(home.path().read_dir()?.count(), 0);
    Ok(())
}

#[tokio::test]
async fn a_port_in_use_is_named() -> Result<()> {
    let (home, taken) = (tempfile::tempdir()?, std::net::TcpListener::bind("127.0.0.1:0")?);
    let address = taken.local_addr()?.to_string();
    let error = failed(ringside(&home).args(["--listen", &address]).output().await?);
    assert!(error.contains(&address) && error.contains("in use"), "{error}");
    Ok(())
}
