//! What a player reads back from the event store: events, states, replays, history and feedback.

use std::io::Read;

use ringside_boxing::Fight;
use ringside_engine::Simulation;
use ringside_load::STORED_EVENTS;

use crate::support::*;

const SEQ_MAX: u64 = (1 << 53) - 1;
/// A sealed match's second checkpoint is its log's first from tick 600 on, so it comes before this.
const AFTER_SECOND_KEPT_CHECKPOINT: u64 = 830;

fn tick(snapshot: &Value) -> u64 {
    snapshot["room"]["state"]["tick"].as_u64().unwrap()
}

/// Both seats send seeded controls up to this tick. Punches are too rare for a knockout.
async fn spar(bout: &mut Bout, until_tick: u64) -> Result<()> {
    let seats = bout.sockets.iter_mut().zip(0..).map(async |(socket, seat)| {
        let mut dice = fastrand::Rng::with_seed(until_tick + seat);
        while tick(&socket.snapshot().await?) < until_tick {
            let guard = ["none", "high", "low"][dice.usize(..3)];
            let strike = (dice.u8(..30) == 0).then_some("jab");
            let slip = dice.u8(..20) == 0;
            socket.input(json!({ "move": dice.i8(-1..=1), "guard": guard, "strike": strike, "slip": slip })).await?;
        }
        anyhow::Ok(())
    });
    futures_util::future::try_join_all(seats).await.map(drop)
}

/// The state at every tick, worked out here from the replay alone.
fn simulate(replay: &Value) -> Result<Vec<Value>> {
    let mut fight =
        Simulation::<Fight>::new(&serde_json::from_value(replay["match"]["setup"].clone())?);
    let mut states = vec![json!(fight.state())];
    let events: Vec<_> = serde_json::from_value(replay["inputs"].clone())?;
    let ticks = serde_json::from_value(replay["match"]["ticks"].clone())?;
    fight.replay(&events, ticks, |state| states.push(json!(state)))?;
    Ok(states)
}

async fn match_events(site: &Site, room: &str) -> Result<Vec<Value>> {
    let row = site.database.client.query_one(STORED_EVENTS, &[&room]).await?;
    Ok(serde_json::from_value(row.get(0))?)
}

async fn state_at(guest: &Guest, room: &str, tick: impl std::fmt::Display) -> Result<Answer> {
    guest.get(&format!("/rooms/{room}/state?tick={tick}")).await
}

#[tokio::test]
async fn a_state_at_any_tick_equals_re_simulation_live_and_sealed() -> Result<()> {
    let site = Site::shared().await?;
    let mut bout = Bout::start(&site.api).await?;
    spar(&mut bout, AFTER_SECOND_KEPT_CHECKPOINT).await?;
    let guests = bout.guests.clone();
    let room = unanswered(bout);
    let reader = |tick: u64| &guests[tick as usize % 2];

    let committed = guests[0].room(&room).await?["state"]["tick"].as_u64().unwrap();
    let mut live = Vec::new();
    for tick in [0, 1].into_iter().chain(95..=120).chain([committed - 1, committed]) {
        live.push((tick, ok(state_at(reader(tick), &room, tick).await?, 200)["state"].take()));
    }
    refused(state_at(&guests[0], &room, committed + 5000).await?, "invalid");

    guests[0].leave(&room).await?;
    let replay = guests[1].replay(&room).await?;
    let states = simulate(&replay)?;
    let last = states.len() as u64 - 1;
    assert_eq!(
        (&states[0], states.last().unwrap()),
        (&replay["initial"], &replay["match"]["finalState"])
    );
    for (tick, state) in live {
        assert_eq!(state, states[tick as usize], "live, at tick {tick}");
    }

    let kept = format!("SELECT checkpoint_ticks[2] FROM packed_logs WHERE match_id = '{room}'");
    let kept = site.database.client.query_one(&kept, &[]).await?.try_get::<_, i32>(0)? as u64;
    for tick in [0, 1, 101, 300, last - 1, last].into_iter().chain(kept - 3..=kept + 3) {
        let sealed = ok(state_at(reader(tick), &room, tick).await?, 200);
        assert_eq!(sealed["state"], states[tick as usize], "sealed, at tick {tick}");
    }
    let beyond = refused(state_at(&guests[0], &room, last + 1).await?, "invalid");
    assert!(beyond.contains(&last.to_string()), "{beyond}");
    Ok(())
}

#[tokio::test]
async fn a_tick_that_is_no_tick_is_refused() -> Result<()> {
    let site = Site::shared().await?;
    let guests = site.guests(["Ada", "Bo"]).await?;
    let room = void_match(&guests).await?;
    let initial = guests[0].replay(&room).await?["initial"].take();
    assert_eq!(ok(state_at(&guests[0], &room, 0).await?, 200), json!({ "state": initial }));
    for tick in ["1", "-1", "0.5", "", "last", "2147483648", "4294967296", "0&tick=0"] {
        assert!(refused(state_at(&guests[0], &room, tick).await?, "invalid").contains("tick"));
    }
    let missing = guests[0].get(&format!("/rooms/{room}/state")).await?;
    assert!(refused(missing, "invalid").contains("tick"));
    Ok(())
}

#[tokio::test]
async fn match_events_has_the_same_rows_live_sealed_and_in_the_replay() -> Result<()> {
    let site = Site::shared().await?;
    let mut bout = Bout::start(&site.api).await?;
    spar(&mut bout, 20).await?;
    bout.sockets[1].seq = SEQ_MAX - 1000;
    spar(&mut bout, 50).await?;
    for socket in &mut bout.sockets {
        socket.seq = SEQ_MAX - 1;
        socket.input(json!({ "strike": "uppercut" })).await?;
    }
    let guests = bout.guests.clone();
    let room = unanswered(bout);

    let uppercuts =
        format!("match_events WHERE match_id = '{room}' AND input->>'strike' = 'uppercut'");
    eventually("both are committed", async || Ok(site.count(&uppercuts).await? == 2)).await?;
    let live = match_events(&site, &room).await?;
    assert!(live.len() > 4 && live.last().unwrap()["seq"] == SEQ_MAX, "{live:?}");
    for end in ["receipt", "replay"] {
        refused(guests[0].get(&format!("/rooms/{room}/{end}")).await?, "wrong_status");
    }
    assert_eq!(guests[0].get("/history").await?.json(), json!({ "matches": [], "next": null }));

    guests[0].leave(&room).await?;
    assert_eq!(match_events(&site, &room).await?, live);
    assert_eq!(guests[1].replay(&room).await?["inputs"], json!(live));
    assert_eq!(site.count(&format!("match_log WHERE match_id = '{room}'")).await?, 0);
    Ok(())
}

#[tokio::test]
async fn a_log_reads_the_same_packed_and_in_an_earlier_releases_arrays() -> Result<()> {
    let site = Site::shared().await?;
    let mut bout = Bout::start(&site.api).await?;
    bout.sockets[1].seq = SEQ_MAX - 1000;
    spar(&mut bout, 30).await?;
    let guests = bout.guests.clone();
    let played = unanswered(bout);
    guests[0].leave(&played).await?;

    for (room, last_tick) in [(played, 30), (void_match(&guests).await?, 0)] {
        let read = async || {
            let state = ok(state_at(&guests[0], &room, last_tick).await?, 200);
            let replay = guests[1].replay(&room).await?;
            assert_eq!(replay["inputs"], json!(match_events(&site, &room).await?));
            anyhow::Ok((state, replay))
        };
        let packed = read().await?;
        site.sql(&format!(
            "INSERT INTO sealed_logs SELECT * FROM sealed_logs WHERE match_id = '{room}';
             DELETE FROM packed_logs WHERE match_id = '{room}'"
        ))
        .await?;
        assert_eq!(site.count(&format!("array_logs WHERE match_id = '{room}'")).await?, 1);
        assert_eq!(read().await?, packed);
    }
    Ok(())
}

#[tokio::test]
async fn both_players_read_one_receipt_in_the_room_the_replay_and_their_history() -> Result<()> {
    let site = Site::shared().await?;
    let guests = site.guests(["Ada", "Bo"]).await?;
    let room = resigned_match(&guests).await?;
    let receipt = ok(guests[0].get(&format!("/rooms/{room}/receipt")).await?, 200)["match"].take();
    for field in ["format", "setup", "absences", "ticks", "inputsHash", "signature"] {
        assert!(receipt.get(field).is_some(), "{field} is missing from {receipt}");
    }
    assert_eq!((id(&receipt), &receipt["game"]), (room.clone(), &json!("boxing")));
    let [started, ended, expires] = ["startedAt", "endedAt", "expiresAt"]
        .map(|field| chrono::DateTime::parse_from_rfc3339(&text(&receipt[field])).unwrap());
    assert!(started < ended);
    assert_eq!(expires - ended, chrono::TimeDelta::days(30));

    for guest in &guests {
        assert_eq!(ok(guest.get(&format!("/rooms/{room}/replay")).await?, 200)["match"], receipt);
        assert_eq!(
            ok(guest.get("/history").await?, 200),
            json!({ "matches": [receipt], "next": null })
        );
        let archived = guest.room(&room).await?;
        for (ours, its) in
            [("result", "result"), ("state", "finalState"), ("rulesHash", "rulesHash")]
        {
            assert_eq!(archived[ours], receipt[its]);
        }
    }
    Ok(())
}

#[tokio::test]
async fn a_replay_is_gzipped_only_when_asked() -> Result<()> {
    let site = Site::shared().await?;
    let guests = site.guests(["Ada", "Bo"]).await?;
    let path = format!("/rooms/{}/replay", resigned_match(&guests).await?);
    let bearer = format!("Bearer {}", guests[0].token);
    let download = async |encodings| {
        site.api
            .call("GET", &path, &[("authorization", &bearer), ("accept-encoding", encodings)], "")
            .await
    };
    let plain = guests[0].get(&path).await?.success()?;
    assert_eq!(plain.header("content-encoding"), None);
    for encodings in ["identity", "gzip;q=0", "br, GZip ; Q=0.0"] {
        assert_eq!(download(encodings).await?.body, plain.body);
    }
    let packed = download("br, gzip, deflate").await?;
    assert_eq!(packed.header("content-encoding"), Some("gzip"));
    let mut unpacked = Vec::new();
    flate2::read::GzDecoder::new(&packed.body[..]).read_to_end(&mut unpacked)?;
    assert_eq!(unpacked, plain.body);
    assert!(packed.body.len() < plain.body.len());
    Ok(())
}

#[tokio::test]
async fn history_pages_newest_first_with_no_gap_or_repeat_as_it_grows() -> Result<()> {
    let site = Site::shared().await?;
    let [veteran] = site.guests(["Veteran"]).await?;
    let play = async || {
        let [opponent] = site.guests(["Opponent"]).await?;
        void_match(&[opponent, veteran.clone()]).await
    };
    let page = async |query: &str| {
        let page = ok(veteran.get(&format!("/history?{query}")).await?, 200);
        let ids: Vec<_> = page["matches"].as_array().unwrap().iter().map(id).collect();
        anyhow::Ok((ids, page["next"].as_str().map(str::to_owned)))
    };
    let mut played = Vec::new();
    for _ in 0..22 {
        played.insert(0, play().await?);
    }

    let (first, next) = page("cursor=").await?;
    assert_eq!(first, played[..20]);
    played.insert(0, play().await?);
    let cursor = next.unwrap();
    assert_eq!(page(&format!("cursor={cursor}")).await?, (played[21..].to_vec(), None));
    assert_eq!(page("limit=23").await?, (played, None));

    let [other] = site.guests(["Other"]).await?;
    assert_eq!(other.get(&format!("/history?cursor={cursor}")).await?.json()["matches"], json!([]));
    let far = format!("cursor={}.{UNKNOWN_ID}", i64::MAX);
    for query in ["cursor=x", "cursor=1.x", "cursor=%00", &far, "limit=0", "limit=101"] {
        let detail = refused(other.get(&format!("/history?{query}")).await?, "invalid");
        assert!(detail.contains(query.split('=').next().unwrap()), "{detail}");
    }
    Ok(())
}

#[tokio::test]
async fn feedback_holds_2000_code_points_and_reaches_only_the_operator() -> Result<()> {
    let site = Site::own(&[]).await?;
    let guests = site.guests(["Ada", "Bo"]).await?;
    let room = Bout::arrange(&guests).await?;
    let path = format!("/rooms/{room}/feedback");
    refused(guests[0].post(&path, json!({ "text": "Too soon" })).await?, "wrong_status");
    guests[0].leave(&room).await?;
    assert_eq!(printed(site.run(&["feedback"]).await?), "");

    let (longest, lines) = ("🥊".repeat(2000), "Zed's \"hook\"\r\n\tعربي \\n");
    for (seat, body) in [
        (0, json!({ "text": "First thoughts", "social": true })),
        (0, json!({ "text": format!("\n {longest}\r\n") })),
        (1, json!({ "text": lines, "social": true })),
    ] {
        let answer = guests[seat].post(&path, body).await?;
        assert_eq!((answer.status, answer.body.len()), (204, 0));
    }
    for (body, cause) in [
        (json!({ "text": "a".repeat(2001) }), "2000"),
        (json!({ "text": "a\0b" }), "U+0000"),
        (json!({ "text": "\u{1b}[2J" }), "U+001B"),
        (json!({ "text": " \n" }), "text"),
        (json!({ "social": true }), "text"),
        (json!({ "text": "Fine", "social": "yes" }), "social"),
    ] {
        assert!(refused(guests[1].post(&path, body).await?, "invalid").contains(cause), "{cause}");
    }

    let output = printed(site.run(&["feedback"]).await?);
    let written: Vec<Value> = output.lines().map(serde_json::from_str).collect::<Result<_, _>>()?;
    let written =
        written.iter().map(|line| ["match", "name", "text", "social"].map(|key| &line[key]));
    let expected = json!([[room, "Ada", longest, false], [room, "Bo", lines, true]]);
    assert_eq!(json!(written.collect::<Vec<_>>()), expected);
    for path in [format!("/rooms/{room}"), format!("/rooms/{room}/replay"), "/history".to_owned()] {
        assert!(!ok(guests[0].get(&path).await?, 200).to_string().contains("Zed"));
    }
    Ok(())
}
