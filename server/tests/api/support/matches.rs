//! The quickest ways to a match that has ended.

use super::{Bout, Guest, Result, Site};

pub type Pair = [Guest; 2];

/// Needs no socket. Seat 0 calls it off.
pub async fn void_match(guests: &Pair) -> Result<String> {
    let room = Bout::arrange(guests).await?;
    guests[0].leave(&room).await?;
    Ok(room)
}

/// Seat 0 jabs, and resigns.
pub async fn resigned_match(guests: &Pair) -> Result<String> {
    Bout::between(guests.clone()).await?.jab_and_resign().await
}

/// Keeps a fight going with neither seat doing anything, and returns its room.
pub fn unanswered(Bout { room, sockets, .. }: Bout) -> String {
    for mut socket in sockets {
        tokio::spawn(async move { socket.idle().await });
    }
    room
}

/// Copies every row of an ended match, under new ids and with this much time left.
pub async fn copy_match(
    site: &Site,
    room: &str,
    copies: u32,
    time_left: &str,
) -> Result<Vec<String>> {
    let new_ids = format!("SELECT gen_random_uuid()::text FROM generate_series(1, {copies})");
    let rows = site.database.client.query(&new_ids, &[]).await?;
    let ids: Vec<String> = rows.iter().map(|row| row.get(0)).collect();
    let tables = [("rooms", "id"), ("seats", "room_id"), ("matches", "id")].into_iter();
    let tables =
        tables.chain(["match_players", "receipts", "packed_logs"].map(|t| (t, "match_id")));
    let inserts = tables.map(|(table, key)| {
        format!(
            "INSERT INTO {table} SELECT copy.*
             FROM {table} t, unnest('{{{}}}'::uuid[]) new_id, jsonb_populate_record(t, jsonb_build_object(
                'id', new_id, 'room_id', new_id, 'match_id', new_id,
                'expires_at', now() + interval '{time_left}'
             )) copy
             WHERE t.{key} = '{room}';",
            ids.join(",")
        )
    });
    site.sql(&inserts.collect::<String>()).await?;
    Ok(ids)
}
