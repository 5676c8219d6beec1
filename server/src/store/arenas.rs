//! Arenas: the list, membership, and the node that hosts each.

use ringside_engine::{Seat, VoidReason};
use ringside_room::wire::{Hosting, Room, Status};
use ringside_room::{Beginning, Member, Roster};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tokio_postgres::Row;
use tokio_postgres::types::Json;
use uuid::Uuid;

use super::rooms::show_after;
use super::{Fence, Params, Result, Store, Terms, cast};
use crate::token::TokenHash;

/// An arena as anyone may see it.
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ListedRoom {
    id: Uuid,
    title: String,
    host: Hosting,
    /// Null when the server hosts.
    host_actor: Option<String>,
    occupancy: Seat,
    capacity: Seat,
}

/// An arena's members as of one version of its room.
pub struct Membership {
    pub room: Uuid,
    pub version: i64,
    pub roster: Roster,
    /// In the order of the roster's members.
    pub token_hashes: Vec<TokenHash>,
}

/// A member's place, and what shows whether their arena has changed.
pub struct Renewed {
    pub seat: Seat,
    pub version: i64,
    pub rules_hash: String,
}

/// It skips a locked seat, since it holds many and could deadlock. It also skips a guest who is due
/// a visit, which is what keeps retention from taking them for idle.
const RENEW_SEATS: &str = "
    UPDATE seats s SET renewed_at = now()
    FROM unnest($1::bytea[], $2::uuid[]) WITH ORDINALITY AS asked (token_hash, room, place), LATERAL (
        SELECT seat FROM seats
        WHERE room_id = asked.room AND active AND guest_id = (
            SELECT id FROM guests
            WHERE token_hash = asked.token_hash AND seen_at > now() - interval '1 hour'
        )
        FOR NO KEY UPDATE SKIP LOCKED
    ) own, LATERAL (SELECT version, rules_hash FROM rooms WHERE id = asked.room LIMIT 1) r
    WHERE s.room_id = asked.room AND s.seat = own.seat
    RETURNING asked.place, s.seat, r.version, r.rules_hash,
        set_config('synchronous_commit', 'off', true)";

const LIST: &str = r#"
    SELECT coalesce(json_agg(listed), '[]') FROM (
        SELECT id, title, host, host_actor AS "hostActor", capacity,
            (SELECT count(*) FROM seats WHERE room_id = a.id) AS occupancy
        FROM open_arenas a WHERE game = $1 ORDER BY opened_at LIMIT 1000
    ) listed"#;

/// An arena outlives its node: once that has died or drained, the next hello takes it over.
/// A round in play is left to a node that has its rules, if there is one.
const CLAIM: &str = "
    UPDATE rooms r SET owner = $2, rules_hash = $3
    WHERE id = $1 AND kind = 'arena' AND status = 'playing' AND EXISTS (SELECT FROM nodes WHERE id = $2)
        AND (coalesce(owner, $2) = $2 OR owner IS DISTINCT FROM (host_of(r)).id)
        AND (rules_hash = $3 OR (live_match(r)).match_id IS NULL
            OR rules_hash = ANY ((host_of(r)).rules_hashes) IS NOT TRUE)
    RETURNING id";

const CHANGED_MEMBERSHIPS: &str = "
    SELECT known.id, r.version, to_json(r.status) AS status, r.owner = $3 AS is_ours,
        coalesce(m.members, '[]') AS members, coalesce(m.token_hashes, '{}') AS token_hashes
    FROM unnest($1::uuid[], $2::bigint[]) AS known (id, version)
    LEFT JOIN rooms r ON r.id = known.id
    CROSS JOIN LATERAL (
        SELECT array_agg(g.token_hash) AS token_hashes, json_agg(json_build_object(
            'place', s.seat, 'guest_id', g.id, 'actor', actor(g.id), 'name', s.name
        )) AS members
        FROM seats s JOIN guests g ON g.id = s.guest_id WHERE s.room_id = r.id AND s.active
    ) m
    WHERE (r.version, r.owner) IS DISTINCT FROM (known.version, $3)";

impl Store {
    pub async fn arenas(&self, game: &str) -> Result<Vec<ListedRoom>> {
        Ok(self.query_one(LIST, &[&game]).await?.get::<_, Json<_>>(0).0)
    }

    pub async fn open_arena(
        &self,
        mover: TokenHash,
        terms: &Terms,
        title: &str,
        host: Hosting,
    ) -> Result<Room> {
        let sql = show_after!("open_arena(guest, ($2, $3, $4, $5, $6), $7, $8)");
        self.open(sql, mover, terms, &[&title, &(host == Hosting::Peer)]).await
    }

    pub async fn join_arena(&self, mover: TokenHash, room: Uuid) -> Result<Room> {
        self.show(show_after!("join_arena(guest, $2)"), &[&&mover.0[..], &room]).await
    }

    /// Returns whether the guest has an active seat there.
    pub async fn renew_seat(&self, guest: Uuid, room: Uuid) -> Result<bool> {
        // The next renewal comes in two seconds, so this one is not worth a disk flush.
        let sql = "SELECT renew_seat($1, $2), set_config('synchronous_commit', 'off', true)";
        Ok(self.query_one(sql, &[&guest, &room]).await?.get(0))
    }

    /// Renews many at once, and answers for each in turn; `None` where it did not.
    pub async fn renew_seats(&self, asked: &[(TokenHash, Uuid)]) -> Result<Vec<Option<Renewed>>> {
        let (hashes, rooms): (Vec<_>, Vec<Uuid>) =
            asked.iter().map(|(hash, room)| (&hash.0[..], *room)).unzip();
        let mut renewed: Vec<_> = asked.iter().map(|_| None).collect();
        for row in self.query(RENEW_SEATS, &[&hashes, &rooms]).await? {
            renewed[cast::<i64, usize>(row.get("place")) - 1] = Some(Renewed {
                seat: cast::<i16, _>(row.get("seat")),
                version: row.get("version"),
                rules_hash: row.get("rules_hash"),
            });
        }
        Ok(renewed)
    }

    /// Makes `node` the arena's owner. False if it has ended or is a live node's, or `node` has been buried.
    pub async fn claim_arena(&self, room: Uuid, node: Uuid, rules_hash: &str) -> Result<bool> {
        Ok(self.query_opt(CLAIM, &[&room, &node, &rules_hash]).await?.is_some())
    }

    /// Of the arenas that `node` knows at these versions, those that have changed or are not its own.
    pub async fn changed_memberships(
        &self,
        node: Uuid,
        known: Vec<(Uuid, i64)>,
    ) -> Result<Vec<Membership>> {
        let (rooms, versions): (Vec<_>, Vec<_>) = known.into_iter().unzip();
        let rows = self.query(CHANGED_MEMBERSHIPS, &[&rooms, &versions, &node]).await?;
        Ok(rows.iter().map(read_membership).collect())
    }

    /// Returns false if the arena is no longer `node`'s. Safe to repeat after an unknown outcome.
    pub async fn begin_round(
        &self,
        (room, node): (Uuid, Uuid),
        Fence { match_id, epoch }: Fence,
        rules_hash: &str,
        Beginning { setup, initial, checkpoint, seated }: &Beginning,
    ) -> Result<bool> {
        let sql = "SELECT begin_round($1, id, $3, $4, $5, $6, $7, $8, $9) FROM nodes WHERE id = $2";
        let params: Params = &[
            &room,
            &node,
            &match_id,
            &epoch,
            &rules_hash,
            &Json(setup),
            &Json(initial),
            checkpoint,
            &Json(seated),
        ];
        Ok(self.query_opt(sql, params).await?.is_some_and(|row| row.get(0)))
    }
}

fn read_membership(row: &Row) -> Membership {
    let status = row.get::<_, Option<Json<Status>>>("status").map(|status| status.0);
    let ended = match (status, row.get("is_ours")) {
        (Some(Status::Playing), Some(true)) => None,
        (Some(Status::Playing), _) => Some(VoidReason::ServerRestart),
        (Some(Status::Void), _) => Some(VoidReason::Closed),
        _ => Some(VoidReason::BothAbsent),
    };
    Membership {
        room: row.get("id"),
        version: row.get::<_, Option<i64>>("version").unwrap_or(i64::MAX),
        roster: Roster { members: row.get::<_, Json<Vec<Member>>>("members").0, ended },
        token_hashes: TokenHash::from_column(row.get("token_hashes")),
    }
}
