//! The promises that Postgres itself keeps, whatever a program asks of it.

use tokio_postgres::error::SqlState;

use crate::support::*;

async fn check_refused(site: &Site, sql: &str, state: SqlState) {
    let error = site.database.client.batch_execute(sql).await.expect_err(sql);
    assert_eq!(error.code(), Some(&state), "{sql}: {error:?}");
}

#[tokio::test]
async fn sql_cannot_seat_a_guest_twice_or_overfill_a_room() -> Result<()> {
    let site = Site::shared().await?;
    let [ada, bo, cy] = site.guests(["Ada", "Bo", "Cy"]).await?;
    let (room, _) = (id(&ada.invite().await?), bo.invite().await?);
    let seat = |guest: &Guest, seat: i16, capacity: i16| {
        format!(
            "INSERT INTO seats (room_id, seat, capacity, guest_id, name)
             VALUES ('{room}', {seat}, {capacity}, '{}', 'Extra')",
            guest.id
        )
    };
    let widen = format!("UPDATE rooms SET capacity = 3 WHERE id = '{room}'");
    for (sql, state) in [
        (seat(&ada, 1, 2), SqlState::UNIQUE_VIOLATION),
        (seat(&bo, 1, 2), SqlState::UNIQUE_VIOLATION),
        (seat(&cy, 0, 2), SqlState::UNIQUE_VIOLATION),
        (seat(&cy, 2, 2), SqlState::CHECK_VIOLATION),
        (seat(&cy, -1, 2), SqlState::CHECK_VIOLATION),
        (seat(&cy, 2, 3), SqlState::FOREIGN_KEY_VIOLATION),
        (widen, SqlState::FOREIGN_KEY_VIOLATION),
    ] {
        check_refused(&site, &sql, state).await;
    }
    site.sql(&seat(&cy, 1, 2)).await
}

#[tokio::test]
async fn sql_cannot_add_a_second_result_or_change_a_match() -> Result<()> {
    let site = Site::shared().await?;
    let guests = site.guests(["Ada", "Bo"]).await?;
    let ended = resigned_match(&guests).await?;
    let replay = guests[0].replay(&ended).await?;
    let live = unanswered(Bout::between(guests.clone()).await?);

    for (table, room) in [("receipts", &ended), ("packed_logs", &ended), ("match_log", &live)] {
        let copy = format!("INSERT INTO {table} SELECT * FROM {table} WHERE match_id = '{room}'");
        check_refused(&site, &copy, SqlState::UNIQUE_VIOLATION).await;
    }
    for sql in [
        format!("UPDATE receipts SET document = '{{}}' WHERE match_id = '{ended}'"),
        format!("UPDATE receipts SET expires_at = 'infinity' WHERE match_id = '{ended}'"),
        format!("UPDATE packed_logs SET events = '' WHERE match_id = '{ended}'"),
        format!("UPDATE match_players SET name = 'Cy' WHERE match_id = '{ended}'"),
        format!("UPDATE matches SET initial = '{{}}' WHERE id = '{ended}'"),
        format!("UPDATE match_log SET events = '[]' WHERE match_id = '{live}'"),
        format!(
            "INSERT INTO receipts VALUES ('{ended}', now(), '{{}}')
             ON CONFLICT (match_id) DO UPDATE SET document = excluded.document"
        ),
    ] {
        check_refused(&site, &sql, SqlState::RESTRICT_VIOLATION).await;
    }
    let through_the_view = format!("UPDATE match_events SET seq = 9 WHERE match_id = '{ended}'");
    check_refused(&site, &through_the_view, SqlState::OBJECT_NOT_IN_PREREQUISITE_STATE).await;
    assert_eq!(guests[0].replay(&ended).await?, replay);
    Ok(())
}
