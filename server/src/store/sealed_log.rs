//! Packs an ended match's events into the columns of `sealed_logs`, and unpacks them.

use std::ops::Range;

use indexmap::IndexSet;
use ringside_engine::{Event, Seat, Tick};
use serde_json::value::RawValue;
use tokio_postgres::Row;
use tokio_postgres::types::{FromSql, ToSql, Type};
use uuid::Uuid;

use super::{Params, Result, Store, StoreError, cast};
use crate::record::EventLog;

const ARRAY_HEADER_BYTES: usize = 20;
const LENGTH_BYTES: usize = 4;

/// The running totals that gaps are measured from.
#[derive(Default)]
struct Totals {
    tick: Tick,
    seqs: Vec<u64>,
}

impl Totals {
    fn seq(&mut self, seat: Seat) -> &mut u64 {
        let seat = usize::from(seat);
        if seat >= self.seqs.len() {
            self.seqs.resize(seat + 1, 0);
        }
        &mut self.seqs[seat]
    }
}

/// A row of `sealed_logs`, but for its key.
pub(super) struct Packed<'a> {
    tick_gaps: Vec<i32>,
    seats: Vec<i16>,
    seq_gaps: Vec<i64>,
    input_indexes: Vec<i32>,
    inputs: Vec<Box<str>>,
    checkpoint_ticks: Vec<i32>,
    checkpoints: Vec<&'a [u8]>,
}

impl<'a> Packed<'a> {
    pub fn new(log: EventLog, checkpoints: impl Iterator<Item = (Tick, &'a [u8])>) -> Self {
        let mut totals = Totals::default();
        let (tick_gaps, seats, seq_gaps, input_indexes) = (log.events.iter())
            .map(|&Event { tick, seat, seq, input }| -> (i32, i16, i64, i32) {
                let tick_gap = tick - std::mem::replace(&mut totals.tick, tick);
                let seq_gap = seq - std::mem::replace(totals.seq(seat), seq);
                (cast(tick_gap), cast(seat), cast(seq_gap), cast(input))
            })
            .collect();
        let inputs = log.inputs.into_iter().map(Box::from).collect();
        let (checkpoint_ticks, checkpoints) =
            checkpoints.map(|(tick, checkpoint)| (cast::<_, i32>(tick), checkpoint)).unzip();
        Self { tick_gaps, seats, seq_gaps, input_indexes, inputs, checkpoint_ticks, checkpoints }
    }

    pub fn params(&self) -> [&(dyn ToSql + Sync); 7] {
        [
            &self.tick_gaps,
            &self.seats,
            &self.seq_gaps,
            &self.input_indexes,
            &self.inputs,
            &self.checkpoint_ticks,
            &self.checkpoints,
        ]
    }
}

/// Reads a row that has the event columns of `sealed_logs`.
pub(super) fn read(row: &Row) -> Result<EventLog> {
    let columns = (integers(row, "tick_gaps").map(Tick::from_be_bytes))
        .zip(integers(row, "seats").map(u16::from_be_bytes))
        .zip(integers(row, "seq_gaps").map(u64::from_be_bytes))
        .zip(integers(row, "input_indexes").map(u32::from_be_bytes));
    let mut totals = Totals::default();
    let events = columns
        .map(|(((tick_gap, seat), seq_gap), input)| {
            totals.tick += tick_gap;
            let tick = totals.tick;
            let seq = totals.seq(seat);
            *seq += seq_gap;
            Event { tick, seat, seq: *seq, input }
        })
        .collect();
    Ok(EventLog { inputs: parse(row.get::<_, Vec<&str>>("inputs"))?, events })
}

/// Reads an array in place, since decoding it to a `Vec` checks and copies one element at a time.
fn integers<const BYTES: usize>(row: &Row, column: &str) -> impl Iterator<Item = [u8; BYTES]> {
    let elements = row.get::<_, Elements<BYTES>>(column).0.chunks_exact(LENGTH_BYTES + BYTES);
    elements.map(|element| *element.last_chunk().expect("it ends with its value"))
}

/// The elements of an array of integers in Postgres's binary form: each a length and a value.
struct Elements<'a, const BYTES: usize>(&'a [u8]);

impl<'a, const BYTES: usize> FromSql<'a> for Elements<'a, BYTES> {
    fn from_sql(
        _: &Type,
        array: &'a [u8],
    ) -> std::result::Result<Self, Box<dyn std::error::Error + Sync + Send>> {
        // The header begins with the number of dimensions, and whether any element is null.
        match array {
            [0, 0, 0, 0, ..] => Ok(Self(&[])),
            [0, 0, 0, 1, 0, 0, 0, 0, ..] => Ok(Self(&array[ARRAY_HEADER_BYTES..])),
            _ => Err("the array is nested or has a null".into()),
        }
    }

    fn accepts(array: &Type) -> bool {
        matches!(
            (array, BYTES),
            (&Type::INT2_ARRAY, 2) | (&Type::INT4_ARRAY, 4) | (&Type::INT8_ARRAY, 8)
        )
    }
}

impl Store {
    /// Reads only the events of these ticks, with no `seq`, and only the inputs that they use.
    pub(super) async fn sealed_events(
        &self,
        match_id: Uuid,
        tick_gaps: &[i32],
        wanted: Range<Tick>,
    ) -> Result<EventLog> {
        let ticks = tick_gaps.iter().scan(0, |tick, &gap| {
            *tick += cast::<_, Tick>(gap);
            Some(*tick)
        });
        let ticks: Vec<_> = ticks.take_while(|&tick| tick < wanted.end).collect();
        let first = ticks.partition_point(|&tick| tick < wanted.start);

        let sql = "SELECT seats[$2:$3], input_indexes[$2:$3], inputs FROM sealed_logs
            WHERE match_id = $1";
        let params: Params = &[&match_id, &cast::<_, i32>(first + 1), &cast::<_, i32>(ticks.len())];
        // The row never changes, but retention may just have deleted it.
        let row = self.query_opt(sql, params).await?.ok_or_else(StoreError::no_such_room)?;
        let (seats, indexes, inputs): (Vec<i16>, Vec<i32>, Vec<&str>) =
            (row.get(0), row.get(1), row.get(2));
        let mut used = IndexSet::new();
        let events = (ticks[first..].iter().zip(seats).zip(indexes))
            .map(|((&tick, seat), index)| {
                let (input, _) = used.insert_full(cast::<_, usize>(index));
                Event { tick, seat: cast(seat), seq: 0, input: cast(input) }
            })
            .collect();
        Ok(EventLog { inputs: parse(used.iter().map(|&index| inputs[index]))?, events })
    }
}

fn parse<'a>(inputs: impl IntoIterator<Item = &'a str>) -> serde_json::Result<Vec<Box<RawValue>>> {
    inputs.into_iter().map(serde_json::from_str).collect()
}
