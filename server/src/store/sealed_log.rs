//! Packs an ended match's events into the columns of `sealed_logs`, and unpacks them.

use deadpool_postgres::Transaction;
use ringside_engine::{Event, Seat, Tick};
use serde_json::value::RawValue;
use tokio_postgres::Row;
use uuid::Uuid;

use super::{Params, Result, cast, query};
use crate::record::EventLog;

/// The running totals that gaps are measured from.
#[derive(Default)]
struct Totals {
    tick: Tick,
    seqs: Vec<u64>,
}

impl Totals {
    fn seq(&mut self, seat: Seat) -> &mut u64 {
        let seat = usize::from(seat);
        self.seqs.resize(self.seqs.len().max(seat + 1), 0);
        &mut self.seqs[seat]
    }
}

pub(super) async fn insert(
    transaction: &Transaction<'_>,
    match_id: Uuid,
    log: &EventLog,
    (checkpoint_ticks, checkpoints): (Vec<Tick>, Vec<&[u8]>),
) -> Result<()> {
    let mut totals = Totals::default();
    let (tick_gaps, seats, seq_gaps, indexes): (Vec<i32>, Vec<i16>, Vec<i64>, Vec<i32>) =
        (log.events.iter())
            .map(|&Event { tick, seat, seq, input }| -> (i32, i16, i64, i32) {
                let tick_gap = tick - std::mem::replace(&mut totals.tick, tick);
                let seq_gap = seq - std::mem::replace(totals.seq(seat), seq);
                (cast(tick_gap), cast(seat), cast(seq_gap), cast(input))
            })
            .collect();
    let inputs: Vec<_> = log.inputs.iter().map(|input| input.get()).collect();
    let ticks: Vec<i32> = checkpoint_ticks.into_iter().map(cast).collect();

    let sql = "INSERT INTO sealed_logs VALUES ($1, $2, $3, $4, $5, $6, $7, $8)";
    let params: Params =
        &[&match_id, &tick_gaps, &seats, &seq_gaps, &indexes, &inputs, &ticks, &checkpoints];
    query(transaction, sql, params).await.map(drop)
}

/// Reads a row that has the event columns of `sealed_logs`.
pub(super) fn read(row: &Row) -> Result<EventLog> {
    let seats: Vec<i16> = row.get("seats");
    let seq_gaps: Vec<i64> = row.get("seq_gaps");
    let indexes: Vec<i32> = row.get("input_indexes");
    let mut totals = Totals::default();
    let events = (row.get::<_, Vec<i32>>("tick_gaps").into_iter().enumerate())
        .map(|(place, tick_gap)| {
            let seat = cast(seats[place]);
            totals.tick += cast::<_, Tick>(tick_gap);
            *totals.seq(seat) += cast::<_, u64>(seq_gaps[place]);
            Event { tick: totals.tick, seat, seq: *totals.seq(seat), input: cast(indexes[place]) }
        })
        .collect();
    let inputs = row.get::<_, Vec<String>>("inputs").into_iter().map(RawValue::from_string);
    Ok(EventLog { inputs: inputs.collect::<serde_json::Result<_>>()?, events })
}
