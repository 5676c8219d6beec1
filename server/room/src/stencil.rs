//! Formats a duel's snapshots. All but the seat, the state and the ack is kept as finished JSON.

use std::cell::RefCell;
use std::ops::Range;

use bytes::{Bytes, BytesMut};
use serde::Serialize;

use crate::json::with_json;
use crate::wire::{Room, Snapshot};

/// The fields that are filled in, in the order of [`Snapshot`], each with its value when blank. No
/// player's name can pass for one, because a quotation mark inside a string is escaped.
const HOLES: [(&str, &str); 3] = [("\"seat\":", "null"), ("\"state\":", "null"), ("\"ack\":", "0")];
/// Holds the snapshots of all the rooms that beat before any is sent.
const SHEET_BYTES: usize = 64 * 1024;

thread_local! {
    /// Snapshots are cut from this. It stays in the cache, where new memory would not be.
    static SHEET: RefCell<BytesMut> = RefCell::new(BytesMut::with_capacity(SHEET_BYTES));
}

pub(crate) struct Stencil {
    text: String,
    /// The parts of `text` around the holes.
    parts: [Range<u32>; 4],
    signals: Signals,
    /// Boxed, because it is read only when something in it changes.
    room: Box<Room>,
}

/// The fields of a [`Snapshot`] that stay the same for as long as play goes on.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Signals {
    pub connected: [bool; 2],
    pub waiting: bool,
    pub has_started: bool,
    pub grace: Option<u32>,
    pub settling: bool,
}

impl Stencil {
    pub fn new(room: Room) -> Self {
        Self {
            text: String::new(),
            parts: Default::default(),
            signals: Signals::default(),
            room: Box::new(Room { seat: None, state: None, ..room }),
        }
    }

    pub fn text(&self) -> &[u8] {
        self.text.as_bytes()
    }

    pub fn room_mut(&mut self) -> &mut Room {
        self.text.clear();
        &mut self.room
    }

    /// Each seat's snapshot. The state is serialized once.
    pub fn print(
        &mut self,
        signals: Signals,
        state: &impl Serialize,
        acks: [u64; 2],
    ) -> [Bytes; 2] {
        if self.text.is_empty() || signals != self.signals {
            self.cut(signals);
        }
        let text = self.text.as_bytes();
        let [head, before_state, before_ack, tail] =
            self.parts.each_ref().map(|part| &text[part.start as usize..part.end as usize]);
        let print = |sheet: &mut BytesMut, state: &[u8]| {
            // It starts afresh once all that was cut from it has been sent.
            let _ = sheet.try_reclaim(SHEET_BYTES);
            [(b"0", acks[0]), (b"1", acks[1])].map(|(seat, ack)| {
                let mut digits = itoa::Buffer::new();
                let ack = digits.format(ack).as_bytes();
                for part in [head, seat, before_state, state, before_ack, ack, tail] {
                    sheet.extend_from_slice(part);
                }
                sheet.split().freeze()
            })
        };
        with_json(state, |state| SHEET.with_borrow_mut(|sheet| print(sheet, state)))
    }

    fn cut(&mut self, signals: Signals) {
        let Signals { connected, waiting, has_started, grace, settling } = signals;
        let blank = Snapshot {
            tag: "state",
            room: Room::clone(&self.room),
            ack: 0,
            connected: connected.into(),
            waiting,
            has_started,
            grace,
            settling,
        };
        self.text = serde_json::to_string(&blank).expect("a snapshot serializes");
        self.text.shrink_to_fit();
        self.signals = signals;
        let mut start = 0;
        for (part, (key, blank)) in self.parts.iter_mut().zip(HOLES) {
            let found = self.text[start..].find(&[key, blank].concat());
            let end = start + found.expect("a snapshot has each hole") + key.len();
            *part = start as u32..end as u32;
            start = end + blank.len();
        }
        self.parts[HOLES.len()] = start as u32..self.text.len() as u32;
    }
}
