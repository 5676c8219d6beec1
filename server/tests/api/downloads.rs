//! Reading long logs: what it may cost the server, and what it leaves for others.

use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;

use crate::support::*;

/// Asks for a replay and reads only its status.
async fn begin_download(guest: &Guest, room: &str) -> Result<(String, TcpStream)> {
    let Guest { api: Api { address, .. }, token, .. } = guest;
    let mut connection = TcpStream::connect(address).await?;
    let request = format!(
        "GET /api/multiplayer/rooms/{room}/replay HTTP/1.1\r\n\
         Host: {address}\r\nAuthorization: Bearer {token}\r\n\r\n"
    );
    connection.write_all(request.as_bytes()).await?;
    let mut line = [0; "HTTP/1.1 200".len()];
    connection.read_exact(&mut line).await?;
    Ok((String::from_utf8(line[9..].to_vec())?, connection))
}

#[tokio::test]
async fn unread_long_replays_fill_a_bounded_memory_and_shut_out_no_short_one() -> Result<()> {
    let site = Site::own(&[]).await?;
    let guests = site.guests(["Ada", "Bo"]).await?;
    let (short, long) = (void_match(&guests).await?, void_match(&guests).await?);
    // A thousand events of 100 KB: two such replays fit in 256 MiB.
    site.sql(&format!(
        "DELETE FROM packed_logs WHERE match_id = '{long}';
         INSERT INTO packed_logs VALUES ('{long}', 1000, '{{2, 2, 2, 2}}',
            decode(repeat('00', 1000), 'hex'), to_json(repeat('x', 100000)), '{{}}', '{{}}')"
    ))
    .await?;

    let unread =
        [begin_download(&guests[0], &long).await?, begin_download(&guests[0], &long).await?];
    assert_eq!(unread.each_ref().map(|(status, _)| status), ["200"; 2]);
    let detail = refused(guests[1].get(&format!("/rooms/{long}/replay")).await?, "at_capacity");
    assert!(detail.contains("long replays"), "{detail}");
    assert_eq!(id(&guests[1].replay(&short).await?["match"]), short);

    drop(unread);
    eventually("there is room again", async || {
        Ok(begin_download(&guests[1], &long).await?.0 == "200")
    })
    .await
}

#[tokio::test]
async fn reads_that_wait_for_postgres_hold_one_connection_and_the_lobby_goes_on() -> Result<()> {
    let site = Site::own(&[]).await?;
    let guests = site.guests(["Ada", "Bo"]).await?;
    let room = void_match(&guests).await?;
    let holder = site.database.another_session().await?;
    holder.client.batch_execute("BEGIN; LOCK packed_logs").await?;

    let paths = ["replay", "state?tick=0"].map(|end| format!("/rooms/{room}/{end}"));
    let reads = (0..20).map(|number| guests[number % 2].get(&paths[number / 10]));
    let (answers, ()) = tokio::try_join!(futures_util::future::try_join_all(reads), async {
        site.blocked(1).await?;
        let [newcomer] = site.guests(["Cy"]).await?;
        assert_eq!(newcomer.queue().await?["status"], "waiting");
        assert_eq!(
            site.count(
                "pg_locks WHERE relation = 'packed_logs'::regclass AND NOT granted
            AND database = (SELECT oid FROM pg_database WHERE datname = current_database())"
            )
            .await?,
            1
        );
        Ok(holder.client.batch_execute("COMMIT").await?)
    })?;
    // On a slow machine the first may have run out of time.
    assert!(answers.iter().filter(|answer| answer.status != 200).count() <= 1, "{answers:?}");
    Ok(())
}
