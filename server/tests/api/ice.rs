//! The STUN and TURN servers that an arena's peers are told of. Nothing here contacts one.

use std::time::SystemTime;

use base64::prelude::{BASE64_STANDARD, Engine};
use hmac::{Hmac, KeyInit, Mac};
use sha1::Sha1;

use crate::support::*;

async fn has_ice_server(site: &Site) -> Result<Value> {
    let list = site.api.call("GET", "/rooms?game=crossfire", &[], "").await?;
    Ok(ok(list, 200)["hasIceServer"].take())
}

#[tokio::test]
async fn there_is_none_by_default_and_only_a_peer_arenas_members_may_ask() -> Result<()> {
    let site = Site::shared().await?;
    assert_eq!(has_ice_server(&site).await?, false);
    let [host, guest] = site.guests(["Host", "Guest"]).await?;
    let arena = host.open_arena("peer").await?;
    let ice = format!("/rooms/{arena}/ice");
    refused(guest.get(&ice).await?, "not_found");
    guest.join_arena(&arena).await?;
    assert_eq!(ok(guest.get(&ice).await?, 200), json!({ "iceServers": [] }));
    guest.leave(&arena).await?;
    refused(guest.get(&ice).await?, "not_found");
    host.leave(&arena).await?;
    refused(host.get(&ice).await?, "wrong_status");
    let rooms = [host.open_arena("server").await?, id(&guest.invite().await?)];
    for (owner, room) in [host, guest].iter().zip(rooms) {
        refused(owner.get(&format!("/rooms/{room}/ice")).await?, "wrong_status");
    }
    Ok(())
}

#[tokio::test]
async fn turn_credentials_last_an_hour_and_check_out_under_the_secret() -> Result<()> {
    let (relay, secret) = ("turns:relay.example.test:5349?transport=tcp", "the relay's secret");
    let stun = " STUN://stun.example.test";
    let site =
        Site::own(&["--ice-server", stun, "--ice-server", relay, "--turn-secret", secret]).await?;
    assert_eq!(has_ice_server(&site).await?, true);
    let [host] = site.guests(["Host"]).await?;
    let arena = host.open_arena("peer").await?;
    let servers = ok(host.get(&format!("/rooms/{arena}/ice")).await?, 200)["iceServers"].take();

    let username = text(&servers[1]["username"]);
    let mac = Hmac::<Sha1>::new_from_slice(secret.as_bytes())?.chain_update(&username);
    let credential = BASE64_STANDARD.encode(mac.finalize().into_bytes());
    let turn = json!({ "urls": relay, "username": username, "credential": credential });
    assert_eq!(servers, json!([{ "urls": "stun:stun.example.test" }, turn]));
    let (expiry, user) = username.split_once(':').unwrap();
    let life_s = expiry.parse::<u64>()? - SystemTime::UNIX_EPOCH.elapsed()?.as_secs();
    assert!((3500..=3600).contains(&life_s), "{life_s}");
    assert_eq!(user, &host.actor().await?[..16]);
    assert!(!site.server.stderr().contains(secret));
    Ok(())
}

#[tokio::test]
async fn a_relay_with_no_secret_or_a_bad_url_is_refused_at_start() -> Result<()> {
    let (home, database) = (tempfile::tempdir()?, Site::empty_database("").await?);
    for (flags, cause) in [
        (&["turn:relay.example.test"][..], "--turn-secret"),
        (&["turn:relay.example.test", "--turn-secret", " "], "--turn-secret"),
        (&["turn:user:password@relay.example.test"], "no user or password"),
        (&["https://relay.example.test"], "stun:HOST"),
    ] {
        let mut serve = ringside(&home);
        serve.args(["serve", "--database-url", &database.url, "--ice-server"]).args(flags);
        let error = failed(tokio::time::timeout(PATIENCE, serve.output()).await??);
        assert!(error.contains(cause), "{error}");
    }
    Ok(())
}
