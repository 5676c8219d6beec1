//! Request bodies: odd ones that must work, and bad ones that must be refused with the cause.

use std::time::{Duration, Instant};

use crate::support::*;

const BODY_BYTES_MAX: usize = 16 * 1024;

fn head(api: &Api, framing: &str) -> String {
    let host = api.address;
    format!(
        "POST /api/multiplayer/guests HTTP/1.1\r\nHost: {host}\r\nConnection: close\r\n{framing}\r\n\r\n"
    )
}

fn chunked(api: &Api, body: &str, chunk_bytes: usize) -> Vec<u8> {
    let mut request = head(api, "Transfer-Encoding: chunked").into_bytes();
    for chunk in body.as_bytes().chunks(chunk_bytes).chain([&[][..]]) {
        request.extend([format!("{:x}\r\n", chunk.len()).as_bytes(), chunk, b"\r\n"].concat());
    }
    request
}

fn padded_to(bytes: usize) -> String {
    format!("{:bytes$}", r#"{"name":"Ada"}"#)
}

#[tokio::test]
async fn a_post_that_needs_no_fields_takes_nothing_or_an_empty_object() -> Result<()> {
    let site = Site::shared().await?;
    let [guest] = site.guests(["Ada"]).await?;
    let room = id(&guest.invite().await?);
    let bearer = format!("Bearer {}", guest.token);
    for body in ["", "{}", " \r\n", "{ }\n", "\u{feff}", "\u{feff}{}"] {
        ok(site.api.call("POST", "/guests", &[], body).await?, 201);
        for action in ["renew", "ready"] {
            let path = format!("/rooms/{room}/{action}");
            ok(site.api.call("POST", &path, &[("authorization", &bearer)], body).await?, 200);
        }
    }
    Ok(())
}

#[tokio::test]
async fn json_is_read_with_a_bom_with_crlf_and_under_any_content_type() -> Result<()> {
    let site = Site::shared().await?;
    let body = "\u{feff}{\r\n  \"name\": \"Zo\\u00eb\"\r\n}\r\n";
    let kinds =
        ["application/json; charset=utf-8", "text/plain", "application/x-www-form-urlencoded"];
    for kind in kinds {
        let made = site.api.call("POST", "/guests", &[("content-type", kind)], body).await?;
        assert_eq!(ok(made, 201)["guest"]["name"], "Zoë");
    }
    Ok(())
}

#[tokio::test]
async fn a_chunked_body_is_read_even_when_cut_inside_a_character() -> Result<()> {
    let site = Site::shared().await?;
    let answer = exchange(&site.api, chunked(&site.api, "\u{feff}{\"name\":\"拳🥊\"}", 1)).await?;
    assert!(answer.starts_with("HTTP/1.1 201") && answer.contains("拳🥊"), "{answer}");
    let answer = exchange(&site.api, chunked(&site.api, "", 1)).await?;
    assert!(answer.starts_with("HTTP/1.1 201"), "{answer}");
    Ok(())
}

#[tokio::test]
async fn a_body_that_is_not_the_expected_object_is_refused_with_the_cause() -> Result<()> {
    let site = Site::shared().await?;
    let deep = format!(r#"{{"name":{}}}"#, "[".repeat(10_000));
    let cases: [(&[u8], &str); 13] = [
        (b"[]", "object"),
        (br#"["Ada"]"#, "object"),
        (b"null", "object"),
        (br#""Ada""#, "object"),
        (b"name=Ada", "column"),
        (br#"{"name":"Ada""#, "EOF"),
        (br#"{"name":"Ada"}{}"#, "trailing"),
        (br#"{"name":7}"#, "name"),
        (br#"{"nmae":"Ada"}"#, "nmae"),
        (br#"{"name":"Ada","name":"Bo"}"#, "duplicate"),
        (br#"{"name":"\ud83e"}"#, "name"),
        (b"{\"name\":\"Zo\xeb\"}", "unicode"),
        (deep.as_bytes(), "name"),
    ];
    for (body, cause) in cases {
        let detail =
            refused(site.api.call("POST", "/guests", &[], body.to_vec()).await?, "invalid");
        assert!(detail.contains(cause), "{detail:?} does not mention {cause}");
    }
    Ok(())
}

#[tokio::test]
async fn a_bad_lobby_request_names_its_field_and_seats_nobody() -> Result<()> {
    let site = Site::shared().await?;
    let [guest] = site.guests(["Ada"]).await?;
    for (path, body, cause) in [
        ("/queue", NO_BODY, "game"),
        ("/queue", json!(["boxing"]), "object"),
        ("/queue", json!({ "game": "chess" }), "boxing"),
        ("/rooms", json!({}), "game"),
        ("/rooms", json!({ "game": "boxing\0" }), "boxing"),
        ("/rooms", json!({ "game": "boxing", "capacity": 3 }), "capacity"),
        ("/join", json!({}), "invite"),
        ("/join", json!({ "invite": 7 }), "invite"),
        ("/join", json!({ "invite": "a", "room": UNKNOWN_ID }), "either"),
    ] {
        let detail = refused(guest.post(path, body).await?, "invalid");
        assert!(detail.contains(cause), "{path}: {detail:?} does not mention {cause}");
    }
    assert_eq!(guest.current_room().await?, Value::Null);
    Ok(())
}

#[tokio::test]
async fn a_body_holds_16_kib_however_it_is_framed() -> Result<()> {
    let Site { api, .. } = &Site::shared().await?;
    ok(api.call("POST", "/guests", &[], padded_to(BODY_BYTES_MAX)).await?, 201);
    refused(api.call("POST", "/guests", &[], padded_to(BODY_BYTES_MAX + 1)).await?, "too_large");
    for (request, status) in [
        (chunked(api, &padded_to(BODY_BYTES_MAX), 1000), 201),
        (chunked(api, &padded_to(BODY_BYTES_MAX + 1), 1000), 413),
        (head(api, "Content-Length: 99999999999").into_bytes(), 413),
    ] {
        let answer = exchange(api, request).await?;
        assert!(answer.starts_with(&format!("HTTP/1.1 {status}")), "{answer}");
    }
    Ok(())
}

#[tokio::test]
async fn a_request_that_never_finishes_is_dropped_after_ten_seconds() -> Result<()> {
    let Site { api, .. } = &Site::shared().await?;
    let timed = async |request: String| {
        let started = Instant::now();
        let answer = exchange(api, request).await?;
        assert!(started.elapsed() >= Duration::from_secs(10), "{answer}");
        anyhow::Ok(answer)
    };
    let (silent, half_a_head, half_a_body) = tokio::try_join!(
        timed(String::new()),
        timed("GET / HTTP/1.1\r\nHost: ".to_owned()),
        timed(head(api, "Content-Length: 10") + "{"),
    )?;
    assert_eq!((silent.as_str(), half_a_head.as_str()), ("", ""));
    assert!(half_a_body.starts_with("HTTP/1.1 400") && half_a_body.contains("10 s"));
    Ok(())
}
