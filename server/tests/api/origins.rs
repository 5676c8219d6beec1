//! The `Origin` and `Host` guards, and CORS.

use crate::support::*;

const ALLOW_ORIGIN: &str = "access-control-allow-origin";

async fn keys(site: &Site, headers: &[(&str, &str)]) -> Result<Answer> {
    site.api.call("GET", "/keys", headers, "").await
}

#[tokio::test]
async fn by_default_only_the_servers_own_origins_are_allowed() -> Result<()> {
    let site = Site::shared().await?;
    let port = site.api.address.port();
    assert_eq!(keys(&site, &[]).await?.success()?.header(ALLOW_ORIGIN), None);
    for host in [format!("localhost:{port}"), format!("127.0.0.1:{port}")] {
        let origin = format!("http://{host}");
        let answer = keys(&site, &[("host", &host), ("origin", &origin)]).await?.success()?;
        assert_eq!(answer.header(ALLOW_ORIGIN), Some(origin.as_str()));
        assert!(answer.headers.get_all("vary").iter().any(|name| name == "origin"));
    }
    for origin in [
        "null".to_owned(),
        String::new(),
        "*".to_owned(),
        "http://localhost".to_owned(),
        format!("https://localhost:{port}"),
        format!("http://localhost:{}", port - 1),
        format!("http://localhost.other.test:{port}"),
        format!("http://localhost:{port}@other.test"),
        format!("http://other.test@localhost:{port}"),
        format!("http://localhost:{port}/page"),
    ] {
        let answer = keys(&site, &[("origin", &origin)]).await?;
        assert_eq!(answer.header(ALLOW_ORIGIN), None, "{origin}");
        assert!(refused(answer, "origin").contains("Origin"));
    }
    Ok(())
}

#[tokio::test]
async fn a_foreign_origin_or_host_changes_nothing_even_with_a_good_token() -> Result<()> {
    let site = Site::shared().await?;
    let [guest] = site.guests(["Ada"]).await?;
    let bearer = format!("Bearer {}", guest.token);
    for foreign in [("origin", "https://other.test"), ("host", "other.test")] {
        let headers = [("authorization", bearer.as_str()), foreign];
        refused(site.api.call("POST", "/rooms", &headers, boxing().to_string()).await?, "origin");
        refused(site.api.call("OPTIONS", "/rooms", &[foreign], "").await?, "origin");
        refused(site.api.fetch("GET", "/boxing", &[foreign], "").await?, "origin");
    }
    assert_eq!(guest.current_room().await?, Value::Null);
    let hostless = exchange(&site.api, "GET /boxing HTTP/1.0\r\n\r\n").await?;
    assert!(hostless.starts_with("HTTP/1.0 403"), "{hostless}");
    Ok(())
}

#[tokio::test]
async fn given_origins_replace_the_defaults_with_or_without_their_default_port() -> Result<()> {
    let origins = ["HTTPS://Ring.test/", "http://plain.test:80", "http://[::1]:9"];
    let site = Site::own(&origins.map(|origin| ["--origin", origin]).concat()).await?;
    for host in
        ["ring.test", "ring.test:443", "RING.test", "plain.test", "plain.test:80", "[::1]:9"]
    {
        for origin in ["https://ring.test", "http://plain.test", "http://[::1]:9"] {
            let answer = keys(&site, &[("host", host), ("origin", origin)]).await?;
            assert_eq!((answer.status, answer.header(ALLOW_ORIGIN)), (200, Some(origin)), "{host}");
        }
    }
    let own = site.api.address.to_string();
    for host in ["ring.test:80", "ring.test:8443", "plain.test:443", "a.ring.test", "[::1]", &own] {
        assert!(refused(keys(&site, &[("host", host)]).await?, "origin").contains("Host"));
    }
    for origin in ["http://ring.test", "https://a.ring.test", &site.api.origin()] {
        refused(keys(&site, &[("host", "ring.test"), ("origin", origin)]).await?, "origin");
    }
    Ok(())
}

#[tokio::test]
async fn an_allowed_origin_passes_a_preflight_and_can_read_refusals() -> Result<()> {
    let site = Site::shared().await?;
    let origin = format!("http://localhost:{}", site.api.address.port());
    let headers = [("origin", origin.as_str()), ("access-control-request-method", "PATCH")];
    let preflight = site.api.call("OPTIONS", "/me", &headers, "").await?.success()?;
    assert_eq!(preflight.header(ALLOW_ORIGIN), Some(origin.as_str()));
    assert_eq!(preflight.header("access-control-allow-methods"), Some("GET, PATCH"));
    assert_eq!(
        preflight.header("access-control-allow-headers"),
        Some("authorization, content-type")
    );
    assert_eq!(preflight.header("access-control-allow-credentials"), None);

    let refusal = site.api.call("GET", "/me", &headers, "").await?;
    assert_eq!(refusal.header(ALLOW_ORIGIN), Some(origin.as_str()));
    assert_eq!(refusal.header("access-control-expose-headers"), Some("retry-after"));
    refused(refusal, "unauthenticated");
    Ok(())
}
