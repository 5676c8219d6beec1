//! Packs an ended match's events into a row of `packed_logs`, and unpacks them.

use std::ops::Range;

use bitstream_io::{BigEndian, BitRead, BitReader, BitWrite, BitWriter};
use indexmap::IndexSet;
use ringside_engine::{Event, Seat, Tick};
use serde_json::value::RawValue;
use tokio_postgres::Row;
use tokio_postgres::types::ToSql;

use super::{Result, StoreError, cast};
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
        if seat >= self.seqs.len() {
            self.seqs.resize(seat + 1, 0);
        }
        &mut self.seqs[seat]
    }
}

/// A row of `packed_logs`, but for its key.
pub(super) struct Packed<'a> {
    event_count: i32,
    widths: Vec<i16>,
    events: Vec<u8>,
    inputs: String,
    checkpoint_ticks: Vec<i32>,
    checkpoints: Vec<&'a [u8]>,
}

impl<'a> Packed<'a> {
    pub fn new(log: &EventLog, checkpoints: impl Iterator<Item = (Tick, &'a [u8])>) -> Self {
        let mut totals = Totals::default();
        let numbers = Vec::from_iter(log.events.iter().map(|&Event { tick, seat, seq, input }| {
            let tick_gap = tick - std::mem::replace(&mut totals.tick, tick);
            let seq_gap = seq - std::mem::replace(totals.seq(seat), seq);
            [tick_gap.into(), seat.into(), seq_gap, input.into()]
        }));
        let widths: [u32; 4] = std::array::from_fn(|field| {
            let largest: u64 = numbers.iter().map(|event| event[field]).max().unwrap_or(0);
            largest.max(1).ilog2() + 1
        });
        let mut bits = BitWriter::endian(Vec::new(), BigEndian);
        for event in &numbers {
            for (&number, width) in event.iter().zip(widths) {
                bits.write_unsigned_var(width, number).expect("the widest fits");
            }
        }
        bits.byte_align().expect("a vector takes any bytes");
        let (checkpoint_ticks, checkpoints) =
            checkpoints.map(|(tick, checkpoint)| (cast::<_, i32>(tick), checkpoint)).unzip();
        Self {
            event_count: cast(numbers.len()),
            widths: widths.map(cast).into(),
            events: bits.into_writer(),
            inputs: Vec::from_iter(log.inputs.iter().map(|input| input.get())).join("\n"),
            checkpoint_ticks,
            checkpoints,
        }
    }

    pub fn params(&self) -> [&(dyn ToSql + Sync); 6] {
        let Self { event_count, widths, events, inputs, checkpoint_ticks, checkpoints } = self;
        [event_count, widths, events, inputs, checkpoint_ticks, checkpoints]
    }
}

/// Reads a row that has the event columns of `packed_logs`.
pub(super) fn read(row: &Row) -> Result<EventLog> {
    Ok(EventLog { inputs: parse(inputs(row))?, events: events(row, Tick::MAX)? })
}

/// As [`read`], for the events of these ticks and the inputs that they use.
pub(super) fn read_ticks(row: &Row, wanted: Range<Tick>) -> Result<EventLog> {
    let mut events = events(row, wanted.end)?;
    events.retain(|event| event.tick >= wanted.start);
    let mut used = IndexSet::new();
    for event in &mut events {
        event.input = cast(used.insert_full(event.input).0);
    }
    let inputs = Vec::from_iter(inputs(row));
    Ok(EventLog { inputs: parse(used.iter().map(|&line| inputs[line as usize]))?, events })
}

fn events(row: &Row, before: Tick) -> Result<Vec<Event<u32>>> {
    let widths: Vec<i16> = row.get("widths");
    let [tick_bits, seat_bits, seq_bits, input_bits] = [0, 1, 2, 3].map(|it| cast(widths[it]));
    let mut bits = BitReader::endian(row.get::<_, &[u8]>("events"), BigEndian);
    let mut totals = Totals::default();
    let mut next = || -> std::io::Result<_> {
        totals.tick += bits.read_unsigned_var::<Tick>(tick_bits)?;
        let (tick, seat) = (totals.tick, bits.read_unsigned_var(seat_bits)?);
        let seq = totals.seq(seat);
        *seq += bits.read_unsigned_var::<u64>(seq_bits)?;
        Ok(Event { tick, seat, seq: *seq, input: bits.read_unsigned_var(input_bits)? })
    };
    let count = cast(row.get::<_, i32>("event_count"));
    let mut events = Vec::with_capacity(count);
    for _ in 0..count {
        let event = next().map_err(|error| StoreError::Data(format!("a sealed log: {error}")))?;
        if event.tick >= before {
            break;
        }
        events.push(event);
    }
    Ok(events)
}

fn inputs(row: &Row) -> impl Iterator<Item = &str> {
    row.get::<_, &str>("inputs").lines()
}

fn parse<'a>(inputs: impl Iterator<Item = &'a str>) -> serde_json::Result<Vec<Box<RawValue>>> {
    inputs.map(serde_json::from_str).collect()
}
