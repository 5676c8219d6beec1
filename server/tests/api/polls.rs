//! Long polls on `/me`.

use std::time::{Duration, Instant};

use tokio::time::timeout;

use crate::support::*;

/// Returns the room that a poll answers with when `change` happens while it waits.
async fn poll_across<T>(guest: &Guest, change: impl Future<Output = Result<T>>) -> Result<Value> {
    let since = guest.current_room().await?["version"].as_i64().unwrap_or(0);
    let path = format!("/me?wait=25&since={since}");
    let mut poll = std::pin::pin!(guest.get(&path));
    assert!(timeout(Duration::from_millis(300), &mut poll).await.is_err(), "it did not wait");
    change.await?;
    let answer = timeout(Duration::from_secs(20), poll).await.expect("the change ends the wait")?;
    Ok(ok(answer, 200)["room"].take())
}

#[tokio::test]
async fn a_poll_answers_each_change_of_room_whichever_server_made_it() -> Result<()> {
    let site = Site::own(&[]).await?;
    let other = site.sibling(&[]).await?;
    let ([ada], [bo]) = (site.guests(["Ada"]).await?, other.guests(["Bo"]).await?);

    let opened = poll_across(&ada, ada.invite()).await?;
    let (room, invite) = (id(&opened), text(&opened["invite"]));
    let joined = poll_across(&ada, bo.join(&invite)).await?;
    assert_eq!(names(&joined), ["Ada", "Bo"]);
    let renamed = poll_across(&ada, bo.call("PATCH", "/me", json!({ "name": "Cy" }))).await?;
    assert_eq!(names(&renamed), ["Ada", "Cy"]);
    let ready = poll_across(&ada, bo.ready(&room)).await?;
    assert_eq!(ready["players"][1]["ready"], true);
    let playing = poll_across(&bo, ada.ready(&room)).await?;
    assert_eq!(playing["status"], "playing");
    assert_eq!(poll_across(&ada, bo.leave(&room)).await?, Value::Null);

    let versions = [opened, joined, renamed, ready, playing].map(|room| room["version"].as_i64());
    assert!(versions.is_sorted_by(|a, b| a < b), "{versions:?}");
    Ok(())
}

#[tokio::test]
async fn a_poll_waits_out_its_time_unless_it_is_behind() -> Result<()> {
    let site = Site::shared().await?;
    let [guest] = site.guests(["Ada"]).await?;
    let version = guest.invite().await?["version"].as_i64().unwrap();
    for query in [format!("wait=1&since={version}"), "wait=1".to_owned()] {
        let started = Instant::now();
        let me = ok(guest.get(&format!("/me?{query}")).await?, 200);
        assert!(started.elapsed() >= Duration::from_secs(1));
        assert_eq!(me["room"]["version"], version);
    }
    for since in [0, version - 1, version + 1] {
        let path = format!("/me?wait=9999&since={since}");
        let me = ok(timeout(Duration::from_secs(20), guest.get(&path)).await??, 200);
        assert_eq!(me["room"]["version"], version);
    }
    for (query, field) in [("wait=soon", "wait"), ("wait=-1", "wait"), ("since=x", "since")] {
        assert!(refused(guest.get(&format!("/me?{query}")).await?, "invalid").contains(field));
    }
    Ok(())
}

#[tokio::test]
async fn waiting_polls_do_not_keep_others_from_the_database() -> Result<()> {
    let site = Site::shared().await?;
    let [ada, bo] = site.guests(["Ada", "Bo"]).await?;
    let polls = futures_util::future::try_join_all((0..40).map(|_| ada.get("/me?wait=25&since=0")));
    let mut polls = std::pin::pin!(polls);
    assert!(timeout(Duration::from_millis(500), &mut polls).await.is_err());
    let room = ada.join(&text(&bo.invite().await?["invite"])).await?;
    for answer in polls.await? {
        assert_eq!(ok(answer, 200)["room"]["id"], room["id"]);
    }
    Ok(())
}
