//! Ends a match: one statement turns its log into a signed receipt and frees its seats.

use std::time::Duration;

use chrono::{DateTime, Utc};
use ringside_engine::abi::Start;
use ringside_engine::{MatchResult, Outcome, Tick, VoidReason};
use ringside_room::wire::Absence;
use ringside_room::{Append, Sealed};
use serde_json::value::RawValue;
use tokio::task::block_in_place;
use tokio_postgres::Row;
use tokio_postgres::types::Json;

use super::log::seated;
use super::rooms::Verdict;
use super::sealed_log::Packed;
use super::{Fence, Params, Result, Store, StoreError, cast};
use crate::record::{EventLog, FORMAT, Match, MatchPlayer, Rules, Signer};

/// A sealed match keeps its first checkpoint in each such stretch of play.
const CHECKPOINT_SECONDS: u32 = 30;
/// Packing more than this takes milliseconds, which would hold up other requests.
const SHORT_LOG_BYTES_MAX: usize = 256 << 10;

pub struct Ending {
    pub fence: Fence,
    pub rules_hash: String,
    /// What happened after the last commit.
    pub last: Option<Append>,
    pub result: MatchResult,
    /// Whether an attempt to seal it may have committed.
    may_be_stored: bool,
}

impl Ending {
    pub fn new(
        fence: Fence,
        rules_hash: String,
        last: Option<Append>,
        result: MatchResult,
    ) -> Self {
        Self { fence, rules_hash, last, result, may_be_stored: false }
    }
}

/// What a receipt is stamped and signed with. Its key is in the archive.
pub struct Notary {
    signer: Signer,
    retention: Duration,
}

/// A seat that was shut out may have waited 8 s for a takeover, and then been away for 15 s.
const READ: &str = "
    SELECT tick, absences, date_part('epoch', shut_out_at) AS shut_out_at,
        shut_out_at > now() - interval '23 seconds' AS shut_out,
        room_id, game, setup, CASE WHEN id <> room_id THEN round END AS round,
        date_trunc('milliseconds', started_at) AS started_at,
        date_trunc('milliseconds', now()) AS ended_at,
        (SELECT coalesce(json_agg(json_build_object('seat', seat, 'name', name)), '[]')
         FROM match_players WHERE match_id = $1) AS players,
        ticks, checkpoints, events
    FROM live_matches, matches, (
        SELECT coalesce(array_agg(tick), '{}') AS ticks,
            coalesce(array_agg(checkpoint), '{}') AS checkpoints,
            coalesce(array_agg(events), '{}') AS events
        FROM match_log WHERE match_id = $1
    ) log
    WHERE match_id = $1 AND epoch = $2 AND id = $1";
const WRITE: &str = "
    SELECT * FROM end_match($1, $2, $3, $4, $5, $6, $7, ($1, $10, $11, $12, $13, $14, $15),
        $8, $9::text::room_status)";
const STORED: &str = "
    SELECT r.version, c.document
    FROM receipts c JOIN matches m ON m.id = c.match_id JOIN rooms r ON r.id = m.room_id
    WHERE c.match_id = $1";

impl Store {
    pub async fn notary(&self, signer: Signer, retention: Duration) -> Result<Notary> {
        self.archive_key(&signer.public_key()).await?;
        Ok(Notary { signer, retention })
    }

    /// Returns the match's one result, or `None` if the match was no longer ours to end.
    /// Safe to repeat after an unknown outcome.
    pub async fn seal(&self, ending: &mut Ending, notary: &Notary) -> Result<Option<Sealed>> {
        let rules = self.rules(&ending.rules_hash).await?;
        let Fence { match_id, epoch } = ending.fence;
        let stored = loop {
            match self.query_opt(READ, &[&match_id, &epoch]).await? {
                Some(live) => {
                    let sealed = self.seal_as_read(&live, ending, &rules, notary).await;
                    ending.may_be_stored |= sealed.is_err();
                    if let Some(stored) = sealed? {
                        break Some(stored);
                    }
                }
                None if ending.may_be_stored => break self.query_opt(STORED, &[&match_id]).await?,
                None => break None,
            }
        };
        self.journal.lock().forget(ending.fence);
        Ok(stored.map(|row| {
            let Json(Verdict { result, final_state }) = row.get("document");
            Sealed { version: row.get("version"), result, state: final_state }
        }))
    }

    /// `None` if the match has changed since `live` was read.
    async fn seal_as_read(
        &self,
        live: &Row,
        ending: &Ending,
        rules: &Rules,
        notary: &Notary,
    ) -> Result<Option<Row>> {
        let logged_tick: i32 = live.get("tick");
        let mut result = ending.result.clone();
        if result.reason == MatchResult::FORFEIT && live.get("shut_out") {
            result = MatchResult::void(VoidReason::ServerRestart);
        }
        let mut rest = self.journal.lock().unlogged(ending.fence, ending.last.clone());
        // The log has lost commits, as after a restore, so it cannot show how the result came about.
        if rest.take_if(|rest| rest.from_tick != cast::<_, Tick>(logged_tick)).is_some() {
            result = MatchResult::void(VoidReason::InternalError);
        }
        let stretches = stretches(live, rest.as_ref());
        let end =
            stretches.last().ok_or_else(|| StoreError::Data("the log is empty".to_owned()))?;
        let spacing = CHECKPOINT_SECONDS * rules.describe()?.ticks_per_second;
        let pack = || pack(&stretches, spacing);
        let is_short = live.raw_size_bytes() <= SHORT_LOG_BYTES_MAX;
        let (inputs_hash, log) = if is_short { pack() } else { block_in_place(pack) }?;

        let Json::<Vec<MatchPlayer>>(mut players) = live.get("players");
        let Json::<Vec<Absence>>(mut absences) = live.get("absences");
        if let Some(rest) = &rest {
            let seated = rest.seated.iter();
            players.extend(seated.map(|it| MatchPlayer { seat: it.seat, name: it.name.clone() }));
            absences.clone_from(&rest.absences);
        }
        players.sort_unstable_by_key(|player| player.seat);
        let ended_at: DateTime<Utc> = live.get("ended_at");
        let mut receipt = Match {
            format: FORMAT,
            id: ending.fence.match_id,
            room: live.get("room_id"),
            round: live.get::<_, Option<i32>>("round").map(cast),
            game: live.get("game"),
            rules_hash: ending.rules_hash.clone(),
            setup: live.get::<_, Json<Box<RawValue>>>("setup").0,
            players,
            absences,
            result,
            ticks: end.tick,
            final_state: rules.start(Start::Checkpoint(end.checkpoint.to_vec()))?.state,
            inputs_hash,
            started_at: live.get("started_at"),
            ended_at,
            expires_at: ended_at + notary.retention,
            signature: None,
        };
        notary.signer.sign(&mut receipt);

        let params: Params = &[
            &receipt.id,
            &ending.fence.epoch,
            &logged_tick,
            &live.get::<_, f64>("shut_out_at"),
            &rest.as_ref().and_then(seated),
            &receipt.expires_at,
            &Json(&receipt),
            &receipt.room,
            &if receipt.result.outcome == Outcome::Void { "void" } else { "finished" },
        ];
        self.query_opt(WRITE, &[params, &log.params()].concat()).await
    }
}

/// A checkpoint, and the events that lead to it from the one before.
struct Stretch<'a> {
    tick: Tick,
    checkpoint: &'a [u8],
    events: &'a str,
}

fn stretches<'a>(live: &'a Row, rest: Option<&'a Append>) -> Vec<Stretch<'a>> {
    let mut stretches: Vec<_> = (live.get::<_, Vec<i32>>("ticks").into_iter())
        .zip(live.get::<_, Vec<&[u8]>>("checkpoints"))
        .zip(live.get::<_, Vec<&str>>("events"))
        .map(|((tick, checkpoint), events)| Stretch { tick: cast(tick), checkpoint, events })
        .collect();
    stretches.sort_unstable_by_key(|stretch| stretch.tick);
    stretches.extend(rest.map(|Append { tick, checkpoint, events, .. }| Stretch {
        tick: *tick,
        checkpoint,
        events,
    }));
    stretches
}

/// Returns the receipt's `inputsHash` too.
fn pack<'a>(stretches: &[Stretch<'a>], spacing: Tick) -> serde_json::Result<(String, Packed<'a>)> {
    let log = EventLog::from_appends(stretches.iter().map(|stretch| stretch.events))?;
    let spans = stretches.chunk_by(|a, b| a.tick / spacing == b.tick / spacing);
    Ok((log.hash(), Packed::new(&log, spans.map(|span| (span[0].tick, span[0].checkpoint)))))
}
