//! A match's events, for any game, with each distinct input held once.

use foldhash::HashMap;
use ringside_engine::{Event, Seat, Tick};
use serde_json::value::RawValue;
use sha2::{Digest, Sha256};

use super::canonical::canonical;

/// What an event usually takes in JSON beside its input, with a little to spare.
const EVENT_BYTES: usize = 48;

#[derive(Default)]
pub struct EventLog {
    /// In RFC 8785 form.
    pub inputs: Vec<Box<RawValue>>,
    /// Each `input` is an index into `inputs`.
    pub events: Vec<Event<u32>>,
}

impl EventLog {
    /// Takes events whose inputs are JSON in any layout.
    pub fn collect<'a>(
        events: impl IntoIterator<Item = Event<&'a RawValue>>,
    ) -> serde_json::Result<Self> {
        let mut log = Self::default();
        let mut indexes = HashMap::default();
        for Event { tick, seat, seq, input } in events {
            let next_index = u32::try_from(indexes.len()).expect("inputs are fewer than bytes");
            let index = *indexes.entry(input.get()).or_insert(next_index);
            if index == next_index {
                log.inputs.push(canonical(input.get())?);
            }
            log.events.push(Event { tick, seat, seq, input: index });
        }
        Ok(log)
    }

    /// Takes the `events` of consecutive appends.
    pub fn from_appends<'a>(appends: impl Iterator<Item = &'a str>) -> serde_json::Result<Self> {
        let mut events: Vec<(Tick, Seat, u64, &RawValue)> = Vec::new();
        for append in appends {
            events.append(&mut serde_json::from_str(append)?);
        }
        let events = events.into_iter();
        Self::collect(events.map(|(tick, seat, seq, input)| Event { tick, seat, seq, input }))
    }

    /// Appends a replay's `inputs` array, in RFC 8785 form.
    pub fn write_json(&self, json: &mut String) {
        let mut number = itoa::Buffer::new();
        let input_bytes = |event: &Event<u32>| self.inputs[event.input as usize].get().len();
        json.reserve(self.events.iter().map(|event| input_bytes(event) + EVENT_BYTES).sum());
        json.push('[');
        for (place, event) in self.events.iter().enumerate() {
            json.push_str(if place == 0 { r#"{"input":"# } else { r#",{"input":"# });
            json.push_str(self.inputs[event.input as usize].get());
            json.push_str(r#","seat":"#);
            json.push_str(number.format(event.seat));
            json.push_str(r#","seq":"#);
            json.push_str(number.format(event.seq));
            json.push_str(r#","tick":"#);
            json.push_str(number.format(event.tick));
            json.push('}');
        }
        json.push(']');
    }

    /// A receipt's `inputsHash`.
    pub fn hash(&self) -> String {
        let mut json = String::new();
        self.write_json(&mut json);
        hex::encode(Sha256::digest(json))
    }
}
