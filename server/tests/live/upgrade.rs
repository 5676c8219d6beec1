//! Who may open a socket at all.

use ringside_load::{Api, Socket, tungstenite};

use crate::support::*;

async fn status_of(api: &Api, headers: &[(&'static str, &str)]) -> Result<u16> {
    let Err(error) = Socket::open_with(api, headers).await else { return Ok(101) };
    match error.downcast()? {
        tungstenite::Error::Http(response) => Ok(response.status().as_u16()),
        other => Err(other.into()),
    }
}

#[tokio::test]
async fn an_upgrade_needs_exactly_an_allowed_origin() -> Result<()> {
    let (_server, api) = shared_server().await?;
    let (own, port) = (api.origin(), api.address.port());
    for origin in [&own, &format!("http://localhost:{port}")] {
        assert_eq!(status_of(&api, &[("origin", origin)]).await?, 101, "{origin}");
    }
    assert_eq!(status_of(&api, &[]).await?, 403);
    for origin in [
        "",
        "null",
        "http://127.0.0.1",
        &own.replace("http", "https"),
        &format!("{own}/"),
        &format!("{own}.example.test"),
        &format!("http://uploads.localhost:{port}"),
        &format!("http://localhost:{port}@example.test"),
    ] {
        assert_eq!(status_of(&api, &[("origin", origin)]).await?, 403, "{origin}");
    }
    Ok(())
}

#[tokio::test]
async fn the_host_must_be_an_allowed_origins_with_or_without_its_default_port() -> Result<()> {
    let origin = "https://ring.example.test";
    let server = launch().args(["--origin", origin]).start().await?;
    for (host, status) in [
        ("ring.example.test", 101),
        ("ring.example.test:443", 101),
        ("RING.example.test", 101),
        ("ring.example.test:8443", 403),
        ("uploads.ring.example.test", 403),
        (&server.api.address.to_string(), 403),
    ] {
        let headers = [("origin", origin), ("host", host)];
        assert_eq!(status_of(&server.api, &headers).await?, status, "{host}");
    }
    Ok(())
}

#[tokio::test]
async fn a_plain_request_to_the_socket_is_told_what_it_lacks() -> Result<()> {
    let (_server, api) = shared_server().await?;
    let answer = api.call("GET", "/boxing/ws", &[("origin", &api.origin())], "").await?;
    assert_eq!((answer.status, &answer.json()["code"]), (400, &json!("invalid")));
    Ok(())
}
