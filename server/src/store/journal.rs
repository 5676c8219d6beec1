//! What this node has committed to its journal, and when a match's entries move on to its own log.
//!
//! A row costs Postgres far more than its bytes, so most appends share one row of the journal.
//! Every few seconds a match writes all of its entries again, as one row of `match_log`.

use std::collections::HashSet;

use foldhash::HashMap;
use ringside_engine::Tick;
use ringside_room::Append;
use ringside_room::wire::Absence;
use uuid::Uuid;

use super::Fence;

/// Ten seconds of play. It bounds the journal, and so the work of burying a node.
const ENTRIES_MAX: usize = 20;
/// For a longer one, writing its bytes twice would cost more than a row.
const ENTRY_BYTES_MAX: usize = 2048;
/// Bounds the memory that a match's entries take.
const EVENT_BYTES_MAX: usize = 8192;

#[derive(Default)]
pub struct Journal {
    /// The last number given to a write, whatever came of it.
    number: i64,
    /// The number that the database's head has, if that is certain.
    head: Option<i64>,
    /// When the head was last set afresh. Entries from before may be lost, or their node buried.
    opened: i64,
    /// The newest row that may still be there.
    newest_row: Option<i64>,
    /// By match, for those whose fence a row of their own has tested.
    tails: HashMap<Uuid, Tail>,
}

/// A match's entries since its last row.
struct Tail {
    epoch: i32,
    /// The write that stored that row.
    since: i64,
    from_tick: Tick,
    tick: Tick,
    absences: Vec<Absence>,
    checkpoint: Vec<u8>,
    carried: Vec<u8>,
    /// Of each entry, without the brackets.
    events: Vec<Box<str>>,
    event_bytes: usize,
}

/// One write.
#[derive(Default)]
pub struct Commit<'a> {
    pub number: i64,
    /// Rows before this are of no more use.
    pub oldest_needed: i64,
    pub entries: Vec<&'a (Fence, Append)>,
    /// Rows of `match_log`: each an append, after its match's entries.
    pub merged: Vec<(Fence, Append)>,
}

impl Journal {
    /// Returns the head, which is uncertain from now until [`Self::record`], and a number to set it
    /// to if it already was. After any failure, each match therefore tests its own fence again.
    pub fn take_head(&mut self) -> (Option<i64>, i64) {
        self.number += 1;
        if self.head.is_none() {
            self.opened = self.number;
        }
        (self.head.take(), self.number)
    }

    pub fn plan<'a>(&mut self, batch: &'a [(Fence, Append)]) -> Commit<'a> {
        self.number += 1;
        let (mut entries, mut merged) = (Vec::with_capacity(batch.len()), Vec::new());
        for due @ (fence, append) in batch {
            match self.tail(*fence) {
                Some(tail) if tail.since > self.opened && tail.takes(append) => entries.push(due),
                Some(tail) => merged.push((*fence, tail.merge(append.clone()))),
                None => merged.push(due.clone()),
            }
        }
        let needed = self.tails.values().filter(|tail| !tail.events.is_empty());
        let oldest_needed = needed.map(|tail| tail.since).min().unwrap_or(self.number);
        Commit { number: self.number, oldest_needed, entries, merged }
    }

    /// Call once a write has committed. It had no head while the node had no lease.
    pub fn record(&mut self, commit: &Commit, has_head: bool, fenced: &HashSet<Uuid>) {
        self.head = has_head.then_some(commit.number);
        self.newest_row.take_if(|newest| has_head && *newest < commit.oldest_needed);
        for (fence, append) in &commit.entries {
            self.newest_row = Some(commit.number);
            if let Some(tail) = self.tails.get_mut(&fence.match_id) {
                tail.push(append);
            }
        }
        for (fence, row) in commit.merged.iter().filter(|it| !fenced.contains(&it.0.match_id)) {
            let tail = Tail {
                epoch: fence.epoch,
                since: commit.number,
                from_tick: row.tick,
                tick: row.tick,
                absences: row.absences.clone(),
                checkpoint: row.checkpoint.clone(),
                carried: row.carried.clone(),
                events: Vec::new(),
                event_bytes: 0,
            };
            self.tails.insert(fence.match_id, tail);
        }
    }

    /// All that a match has played since its last row: its entries, and then `last`.
    pub fn unlogged(&self, fence: Fence, last: Option<Append>) -> Option<Append> {
        let Some(tail) = self.tail(fence).filter(|tail| !tail.events.is_empty()) else {
            return last;
        };
        Some(tail.merge(last.unwrap_or_else(|| Append {
            from_tick: tail.tick,
            tick: tail.tick,
            checkpoint: tail.checkpoint.clone(),
            events: "[]".to_owned(),
            seated: Vec::new(),
            absences: tail.absences.clone(),
            carried: tail.carried.clone(),
        })))
    }

    /// Call when a match has ended, or is another node's.
    pub fn forget(&mut self, fence: Fence) {
        if self.tails.get(&fence.match_id).is_some_and(|tail| tail.epoch <= fence.epoch) {
            self.tails.remove(&fence.match_id);
        }
    }

    pub fn has_spent_rows(&self) -> bool {
        self.newest_row.is_some() && self.tails.is_empty()
    }

    fn tail(&self, fence: Fence) -> Option<&Tail> {
        self.tails.get(&fence.match_id).filter(|tail| tail.epoch == fence.epoch)
    }
}

impl Tail {
    /// An entry holds only play. What else has changed belongs in the match's own rows.
    fn takes(&self, append: &Append) -> bool {
        self.events.len() < ENTRIES_MAX
            && append.events.len() < ENTRY_BYTES_MAX
            && self.event_bytes + append.events.len() < EVENT_BYTES_MAX
            && (append.from_tick == self.tick && append.tick > self.tick && self.tick > 0)
            && append.seated.is_empty()
            && append.absences == self.absences
    }

    fn push(&mut self, append: &Append) {
        self.tick = append.tick;
        self.checkpoint.clone_from(&append.checkpoint);
        self.carried.clone_from(&append.carried);
        self.event_bytes += append.events.len();
        self.events.push(elements(&append.events).into());
    }

    fn merge(&self, append: Append) -> Append {
        if self.events.is_empty() || append.from_tick != self.tick {
            return append;
        }
        let parts = self.events.iter().map(Box::as_ref).chain([elements(&append.events)]);
        let events = Vec::from_iter(parts.filter(|part| !part.is_empty())).join(",");
        Append { from_tick: self.from_tick, events: ["[", &events, "]"].concat(), ..append }
    }
}

fn elements(array: &str) -> &str {
    &array[1..array.len() - 1]
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Appends events of these sizes, and returns how many went into each row of the match's log.
    fn rows(sizes: &[usize]) -> Vec<usize> {
        let (mut journal, mut rows) = (Journal::default(), Vec::new());
        for (from_tick, size) in (0..).zip(sizes) {
            let append = Append {
                from_tick,
                tick: from_tick + 1,
                checkpoint: Vec::new(),
                events: format!("[{}]", "1".repeat(size - 2)),
                seated: Vec::new(),
                absences: Vec::new(),
                carried: Vec::new(),
            };
            let batch = [(Fence { match_id: Uuid::nil(), epoch: 1 }, append)];
            journal.take_head();
            let commit = journal.plan(&batch);
            rows.extend(commit.merged.iter().map(|(_, row)| row.events.split(',').count()));
            journal.record(&commit, true, &HashSet::new());
        }
        rows
    }

    #[test]
    fn entries_are_merged_when_they_are_many_or_large_and_a_long_append_is_never_one() {
        assert_eq!(rows(&[300; 43]), [1, 21, 21]);
        assert_eq!(rows(&[1000; 19]), [1, 9, 9]);
        assert_eq!(rows(&[300, 300, 2048, 2048, 2047]), [1, 2, 1]);
    }
}
