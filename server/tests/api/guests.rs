//! Guests, their names and their tokens.

use sha2::{Digest, Sha256};

use crate::support::*;

async fn introduce(site: &Site, name: Value) -> Result<Answer> {
    site.api.call("POST", "/guests", &[], json!({ "name": name }).to_string()).await
}

#[tokio::test]
async fn a_new_guest_gets_a_token_that_names_them() -> Result<()> {
    let site = Site::shared().await?;
    let made = ok(introduce(&site, json!("Ada")).await?, 201);
    let token = text(&made["token"]);
    assert_eq!(hex::decode(&token)?.len(), 32);
    let actor = text(&made["guest"]["actor"]);
    assert_eq!(hex::decode(&actor)?.len(), 32);
    assert_eq!(
        made,
        json!({ "guest": { "id": id(&made["guest"]), "name": "Ada", "actor": actor }, "token": token })
    );

    for header in [format!("Bearer {token}"), format!("bearer  {}", token.to_uppercase())] {
        let me = site.api.call("GET", "/me", &[("authorization", &header)], "").await?;
        assert_eq!(ok(me, 200), json!({ "guest": made["guest"], "room": null }));
    }
    let namesake = ok(introduce(&site, json!("Ada")).await?, 201);
    assert_ne!(namesake["guest"]["id"], made["guest"]["id"]);
    assert_ne!(namesake["token"], made["token"]);
    Ok(())
}

#[tokio::test]
async fn a_guest_who_gives_no_name_is_given_one_but_cannot_rename_to_none() -> Result<()> {
    let site = Site::shared().await?;
    let [ada] = site.guests(["Ada"]).await?;
    for blank in [json!(null), json!(""), json!(" \u{3000} ")] {
        let made = ok(introduce(&site, blank.clone()).await?, 201);
        assert!(text(&made["guest"]["name"]).starts_with("Guest "), "{made}");
        let renamed = ada.call("PATCH", "/me", json!({ "name": blank })).await?;
        assert!(refused(renamed, "invalid").contains("name"));
    }
    assert_eq!(ada.get("/me").await?.json()["guest"]["name"], "Ada");
    Ok(())
}

#[tokio::test]
async fn a_name_holds_32_code_points_of_any_script_once_trimmed() -> Result<()> {
    let site = Site::shared().await?;
    let [guest] = site.guests(["Ada"]).await?;
    for letter in ["a", "é", "ж", "م", "拳", "🥊"] {
        let name = letter.repeat(32);
        let padded = json!(format!("\u{feff} {name}\u{a0}\r\n"));
        assert_eq!(ok(introduce(&site, padded.clone()).await?, 201)["guest"]["name"], name);
        let renamed = ok(guest.call("PATCH", "/me", json!({ "name": padded })).await?, 200);
        let me = json!({ "id": guest.id, "name": name, "actor": renamed["guest"]["actor"] });
        assert_eq!(renamed, json!({ "guest": me, "room": null }));

        let long = json!(letter.repeat(33));
        assert!(refused(introduce(&site, long.clone()).await?, "invalid").contains("32"));
        refused(guest.call("PATCH", "/me", json!({ "name": long })).await?, "invalid");
        assert_eq!(guest.get("/me").await?.json(), renamed);
    }
    Ok(())
}

#[tokio::test]
async fn a_control_character_in_a_name_is_refused_by_number() -> Result<()> {
    let site = Site::shared().await?;
    for control in ('\0'..='\u{9f}').filter(|c| c.is_control()) {
        let detail = refused(introduce(&site, json!(format!("a{control}b"))).await?, "invalid");
        assert!(detail.contains(&format!("U+{:04X}", u32::from(control))), "{detail}");
    }
    Ok(())
}

#[tokio::test]
async fn a_name_that_looks_like_code_stays_text_all_the_way_to_the_receipt() -> Result<()> {
    let site = Site::shared().await?;
    for pair in [["'); DROP TABLE guests; --", "<b>\"\\u0000\\</b>"], ["👩‍👩‍👧 e\u{301}", "{NULL,$1}"]]
    {
        let guests = site.guests(pair).await?;
        let room = void_match(&guests).await?;
        assert_eq!(names(&guests[0].room(&room).await?), pair);
        assert_eq!(names(&guests[1].receipt(&room).await?), pair);
    }
    Ok(())
}

#[tokio::test]
async fn every_private_route_needs_a_guests_token_in_the_header() -> Result<()> {
    let site = Site::shared().await?;
    let [guest] = site.guests(["Ada"]).await?;
    let room = id(&guest.invite().await?);
    let token = &guest.token;
    let wrong = [
        String::new(),
        token.clone(),
        format!("Basic {token}"),
        format!("Bearer {}", &token[1..]),
        format!("Bearer {token}0"),
        format!("Bearer {}", "g".repeat(64)),
    ];
    let lobby = [("GET", "/me"), ("PATCH", "/me"), ("GET", "/history"), ("POST", "/queue")];
    let lobby = lobby.into_iter().chain([("POST", "/rooms"), ("POST", "/join")]);
    let routes = (lobby.map(|(method, path)| (method, path.to_owned())))
        .chain(crate::rooms::ROUTES.map(|(method, end)| (method, format!("/rooms/{room}{end}"))));
    for (number, (method, path)) in routes.enumerate() {
        let unknown = format!("Bearer {number:064}");
        for header in wrong.iter().chain([&unknown]) {
            let answer = site.api.call(method, &path, &[("authorization", header)], "").await?;
            assert_eq!(answer.header("www-authenticate"), Some("Bearer"), "{method} {path}");
            assert!(!refused(answer, "unauthenticated").contains(&token[1..]));
        }
    }
    refused(site.api.call("GET", &format!("/me?token={token}"), &[], "").await?, "unauthenticated");
    Ok(())
}

#[tokio::test]
async fn only_a_tokens_hash_is_stored_and_no_token_is_logged() -> Result<()> {
    let site = Site::own(&[]).await?;
    let guests = site.guests(["Ada", "Bo"]).await?;
    let room = resigned_match(&guests).await?;
    for guest in &guests {
        let token = &guest.token;
        guest
            .post(&format!("/rooms/{room}/feedback"), json!({ "text": "Good" }))
            .await?
            .success()?;
        refused(guest.get(&format!("/rooms/{token}")).await?, "not_found");
        refused(guest.post("/join", json!({ "invite": token })).await?, "not_found");
        assert_eq!(guest.connect(UNKNOWN_ID).await?.closed().await?.code, 4404);

        assert_eq!(site.tables_holding(&hex::encode(Sha256::digest(token))).await?, ["guests"]);
        for form in [token.clone(), hex::encode(token)] {
            assert_eq!(site.tables_holding(&form).await?, [""; 0]);
        }
    }

    // Makes the server log a failed request.
    site.sql("ALTER TABLE guests ADD CHECK (name <> 'Cy')").await?;
    assert_eq!(guests[0].call("PATCH", "/me", json!({ "name": "Cy" })).await?.status, 500);
    let log = site.server.stderr();
    assert!(log.contains("guests_name_check"), "{log}");
    assert!(guests.iter().all(|guest| !log.contains(&guest.token)), "{log}");
    Ok(())
}
