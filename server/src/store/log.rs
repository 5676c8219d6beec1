//! A live match's log: taking ownership of it, and appending under that fence.

use std::collections::HashSet;
use std::time::Duration;

use ringside_room::{Append, Resumption, Seated};
use tokio_postgres::types::{Json, ToSql};
use uuid::Uuid;

use super::journal::Commit;
use super::{Params, Result, Store, cast};
use crate::token::TokenHash;

/// The right to write a match. It ends when the match does, or when its epoch moves on.
#[derive(Clone, Copy, Debug)]
pub struct Fence {
    pub match_id: Uuid,
    pub epoch: i32,
}

/// A match that is now this node's.
pub struct Claim {
    pub fence: Fence,
    pub rules_hash: String,
    /// Where its log ends.
    pub last_commit: Resumption,
    /// Whether another node had it before.
    pub is_resumed: bool,
    pub setup_left: Duration,
    /// By seat.
    pub token_hashes: Vec<TokenHash>,
}

const OPEN_JOURNAL: &str = "
    INSERT INTO journal_heads SELECT id, $2 FROM nodes WHERE id = $1 FOR KEY SHARE
    ON CONFLICT (node) DO UPDATE SET number = $2 RETURNING true";

/// The journal takes a row only if it follows the one before. A match's log takes one only if its
/// fence holds and it starts where the log ends. The head is locked first, as `bury_node` does.
const APPEND: &str = "
    WITH head AS (
        UPDATE journal_heads SET number = $3 WHERE node = $1 AND number = $2 RETURNING true
    ), trimmed AS (
        DELETE FROM journal WHERE node = $1 AND number < $4 AND EXISTS (TABLE head)
    ), journalled AS (
        INSERT INTO journal SELECT $1, $3, $5::uuid[], $6, $7, $8, $9, $10, $11
        FROM head WHERE cardinality($5) > 0
    ), advanced AS (
        UPDATE live_matches l
        SET tick = due.tick, absences = due.absences, carried = due.carried, interrupted = false
        FROM unnest($12::uuid[], $13::integer[], $14::integer[], $15::bytea[], $16::text[],
                    $17::bytea[], $18::integer[], $19::json[], $20::json[])
            AS due (match_id, epoch, tick, checkpoint, events, carried, from_tick, absences, seated)
        WHERE l.match_id = due.match_id AND l.epoch = due.epoch AND l.tick = due.from_tick
            AND (EXISTS (TABLE head) OR $2 IS NULL)
        RETURNING due.match_id, due.from_tick, due.tick, due.checkpoint, due.events, due.seated
    ), logged AS (
        INSERT INTO match_log
        SELECT match_id, tick, checkpoint, events FROM advanced WHERE tick > from_tick
    )
    SELECT EXISTS (TABLE head), coalesce(array_agg(match_id), '{}'),
        count(seat_players(match_id, seated))
    FROM advanced";

const ALREADY_APPENDED: &str = "
    SELECT coalesce(array_agg(match_id), '{}')
    FROM unnest($1::uuid[], $2::integer[], $3::integer[]) AS due (match_id, epoch, tick)
    JOIN live_matches USING (match_id, epoch, tick)";

impl Store {
    /// Makes `node` the owner of a room's match: one that has not begun or has been let go, and if
    /// it `resumes`, a dead node's. `None` if there is no such match, or `node` has been buried.
    pub async fn claim(&self, room: Uuid, node: Uuid, resumes: bool) -> Result<Option<Claim>> {
        let sql = "SELECT claim.* FROM nodes n, claim_match($1, n.id, $3) claim WHERE n.id = $2";
        Ok(self.query_opt(sql, &[&room, &node, &resumes]).await?.map(|row| Claim {
            fence: Fence { match_id: row.get("id"), epoch: row.get("fence") },
            rules_hash: row.get("rules"),
            last_commit: Resumption {
                checkpoint: row.get("state"),
                absences: row.get::<_, Json<_>>("earlier_absences").0,
                carried: row.get("carried_over"),
                seqs: row.get::<_, Vec<i64>>("seqs").into_iter().map(cast).collect(),
            },
            is_resumed: row.get("is_resumed"),
            setup_left: Duration::from_secs_f64(row.get("seconds_left")),
            token_hashes: TokenHash::from_column(row.get("token_hashes")),
        }))
    }

    /// Commits one append each for many of `node`'s matches in one transaction, and returns the
    /// matches that are fenced and so do not hold theirs. Safe to repeat after an unknown outcome,
    /// but not to call twice at once.
    pub async fn append(&self, node: Uuid, batch: &[(Fence, Append)]) -> Result<HashSet<Uuid>> {
        loop {
            let (head, number) = self.journal.lock().take_head();
            let head = match head {
                Some(head) => Some(head),
                None => self.query_opt(OPEN_JOURNAL, &[&node, &number]).await?.map(|_| number),
            };
            let commit = self.journal.lock().plan(batch);
            let (has_head, fenced) = self.write(node, head, &commit).await?;
            if has_head || head.is_none() {
                self.journal.lock().record(&commit, has_head, &fenced);
                return Ok(fenced);
            }
        }
    }

    /// Moves a match's entries to its own log. One that is neither appended to nor sealed would keep
    /// the journal from being trimmed. After an unknown outcome, repeat it before sealing.
    pub async fn set_aside(&self, fence: Fence) -> Result<()> {
        let rest = self.journal.lock().unlogged(fence, None);
        if let Some(rest) = rest {
            let commit = Commit { merged: vec![(fence, rest)], ..Commit::default() };
            self.write(Uuid::nil(), None, &commit).await?;
        }
        self.journal.lock().forget(fence);
        Ok(())
    }

    /// Returns whether the journal had that head, and the matches that are fenced. Nothing is
    /// written if it had another; with none given, only the matches' own rows are.
    async fn write(
        &self,
        node: Uuid,
        head: Option<i64>,
        Commit { number, oldest_needed, entries, merged }: &Commit<'_>,
    ) -> Result<(bool, HashSet<Uuid>)> {
        let (entries, rows) = (Columns::of(entries.iter().copied()), Columns::of(merged.iter()));
        let (absences, seated): (Vec<_>, Vec<_>) =
            merged.iter().map(|(_, row)| (Json(&row.absences), seated(row))).unzip();
        let before: Params = &[&node, &head, number, oldest_needed];
        let after: Params = &[&absences, &seated];
        let params = [before, &entries.params(), &rows.params(), after].concat();
        let row = self.query_one(APPEND, &params).await?;

        let mut held: HashSet<Uuid> = row.get::<_, Vec<_>>(1).into_iter().collect();
        if held.len() < merged.len() {
            let row = self.query_one(ALREADY_APPENDED, &rows.params()[..3]).await?;
            held.extend(row.get::<_, Vec<Uuid>>(0));
        }
        Ok((row.get(0), rows.ids.into_iter().filter(|id| !held.contains(id)).collect()))
    }

    /// Whether an empty [`Self::append`] would delete rows that no match needs any more.
    pub fn has_spent_journal(&self) -> bool {
        self.journal.lock().has_spent_rows()
    }
}

/// What an entry of the journal and a row of the log have in common.
struct Columns<'a> {
    ids: Vec<Uuid>,
    epochs: Vec<i32>,
    ticks: Vec<i32>,
    checkpoints: Vec<&'a [u8]>,
    events: Vec<&'a str>,
    carried: Vec<&'a [u8]>,
    from_ticks: Vec<i32>,
}

impl<'a> Columns<'a> {
    fn of(appends: impl Iterator<Item = &'a (Fence, Append)>) -> Self {
        let (ids, epochs, ticks, checkpoints, events, carried, from_ticks) = appends
            .map(|(fence, Append { from_tick, tick, checkpoint, events, carried, .. })| {
                let [from, to] = [*from_tick, *tick].map(cast::<_, i32>);
                (fence.match_id, fence.epoch, to, &checkpoint[..], &events[..], &carried[..], from)
            })
            .collect();
        Self { ids, epochs, ticks, checkpoints, events, carried, from_ticks }
    }

    fn params(&self) -> [&(dyn ToSql + Sync); 7] {
        let Self { ids, epochs, ticks, checkpoints, events, carried, from_ticks } = self;
        [ids, epochs, ticks, checkpoints, events, carried, from_ticks]
    }
}

/// The argument of `seat_players`, which is not called with a null.
pub(super) fn seated(append: &Append) -> Option<Json<&[Seated]>> {
    (!append.seated.is_empty()).then_some(Json(&append.seated))
}
