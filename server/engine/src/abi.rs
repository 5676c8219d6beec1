//! The JSON calls that every rules module answers, natively and as WebAssembly.
//!
//! Archived modules answer these for good, so a call's shape never changes; new calls may be added.

use std::sync::Mutex;

use serde::{Deserialize, Serialize, de::Error as _};
use serde_json::value::{RawValue, to_raw_value};

use crate::simulation::is_seat_count;
use crate::{Event, Game, Input, MatchResult, Seat, Simulation, Tick};

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub enum Request<'a> {
    /// Answers a [`Description`].
    Describe {},
    /// Answers the setup of a new match.
    Setup { seed: u32 },
    /// Answers the state one tick on, given an input per seat. A finished state stays as it is.
    Step {
        #[serde(borrow)]
        state: &'a RawValue,
        inputs: &'a RawValue,
    },
    /// Answers the state's result, or null.
    Finish { state: &'a RawValue },
    /// Answers a [`Replayed`].
    Replay(Replay<'a>),
    /// Answers what [`Game::query`] does.
    Query(&'a RawValue),
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Replay<'a> {
    #[serde(borrow)]
    pub from: Start<'a>,
    /// The inputs that `events` refer to. A match repeats few, so each is parsed once.
    pub inputs: Vec<&'a RawValue>,
    /// Tick, seat, and index into `inputs`.
    pub events: Vec<(Tick, Seat, u32)>,
    pub until: Tick,
    /// Whether to answer with every state on the way.
    pub trace: bool,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Start<'a> {
    Setup(#[serde(borrow)] &'a RawValue),
    Checkpoint(Vec<u8>),
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Replayed {
    pub state: Box<RawValue>,
    pub result: Option<MatchResult>,
    pub checkpoint: Vec<u8>,
    /// The starting state and each one after it, when asked for.
    pub trace: Vec<Box<RawValue>>,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Description {
    pub game: String,
    pub ticks_per_second: u32,
    pub seats: Seat,
    /// The input with nothing pressed.
    pub neutral: Box<RawValue>,
    /// Digests of the engine's sources and the game's.
    pub sources: String,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Answer<T> {
    Ok(T),
    Error(String),
}

/// Answers one JSON [`Request`] with one JSON [`Answer`].
pub fn answer<G: Game>(request: &[u8]) -> Vec<u8> {
    let answer = match serde_json::from_slice(request).and_then(dispatch::<G>) {
        Ok(value) => Answer::Ok(value),
        Err(error) => Answer::Error(error.to_string()),
    };
    serde_json::to_vec(&answer).expect("an answer serializes")
}

fn dispatch<G: Game>(request: Request) -> serde_json::Result<Box<RawValue>> {
    match request {
        Request::Describe {} => to_raw_value(&Description {
            game: G::NAME.to_owned(),
            ticks_per_second: G::TICKS_PER_SECOND,
            seats: G::SEATS,
            neutral: to_raw_value(&G::Input::NEUTRAL)?,
            sources: format!("{}:{}", crate::source_digest!(), G::SOURCES),
        }),
        Request::Setup { seed } => to_raw_value(&G::setup(seed)),
        Request::Step { state, inputs } => {
            let mut state: G = parse(state)?;
            let inputs: Vec<G::Input> = parse(inputs)?;
            if !is_seat_count::<G>(inputs.len()) {
                return Err(serde_json::Error::invalid_length(inputs.len(), &"an input per seat"));
            }
            if state.finish().is_none() {
                state.step(&inputs);
            }
            to_raw_value(&state)
        }
        Request::Finish { state } => to_raw_value(&parse::<G>(state)?.finish()),
        Request::Replay(request) => to_raw_value(&replay::<G>(request)?),
        Request::Query(request) => RawValue::from_string(G::query(request.get())?),
    }
}

fn replay<G: Game>(request: Replay) -> serde_json::Result<Replayed> {
    let mut simulation = match request.from {
        Start::Setup(setup) => Simulation::<G>::new(&parse(setup)?),
        Start::Checkpoint(bytes) => {
            Simulation::restore(&bytes).map_err(serde_json::Error::custom)?
        }
    };
    let inputs: Vec<G::Input> = request.inputs.into_iter().map(parse).collect::<Result<_, _>>()?;
    let events = request.events.into_iter().map(|(tick, seat, index)| {
        let input = *inputs.get(index as usize)?;
        Some(Event { tick, seat, seq: 0, input })
    });
    let events: Vec<_> = events
        .collect::<Option<_>>()
        .ok_or_else(|| serde_json::Error::custom("an event's index is past the inputs"))?;

    let mut trace = Vec::new();
    let mut visit = |state: &G| {
        if request.trace {
            trace.push(to_raw_value(state).expect("a game's state serializes"));
        }
    };
    visit(simulation.state());
    simulation.replay(&events, request.until, visit).map_err(serde_json::Error::custom)?;
    Ok(Replayed {
        state: to_raw_value(simulation.state())?,
        result: simulation.state().finish(),
        checkpoint: simulation.checkpoint(),
        trace,
    })
}

fn parse<T: serde::de::DeserializeOwned>(json: &RawValue) -> serde_json::Result<T> {
    serde_json::from_str(json.get())
}

/// Holds the request, then its answer.
static BUFFER: Mutex<Vec<u8>> = Mutex::new(Vec::new());

#[doc(hidden)]
pub fn buffer(length: usize) -> *mut u8 {
    let mut buffer = BUFFER.lock().expect("a module has one thread");
    buffer.resize(length, 0);
    buffer.as_mut_ptr()
}

#[doc(hidden)]
pub fn call<G: Game>() -> usize {
    let mut buffer = BUFFER.lock().expect("a module has one thread");
    *buffer = answer::<G>(&buffer);
    buffer.len()
}

/// Gives a game's WebAssembly build its two exports.
///
/// A host writes a request at `ringside_buffer(length)`, calls `ringside_call()`, which returns the
/// answer's length, and reads the answer at `ringside_buffer(that length)`.
#[macro_export]
macro_rules! export_rules {
    ($game:ty) => {
        #[cfg(target_arch = "wasm32")]
        #[allow(unsafe_code, reason = "exporting a symbol by name counts as unsafe")]
        mod exports {
            use super::*;

            #[unsafe(no_mangle)]
            extern "C" fn ringside_buffer(length: usize) -> *mut u8 {
                $crate::abi::buffer(length)
            }

            #[unsafe(no_mangle)]
            extern "C" fn ringside_call() -> usize {
                $crate::abi::call::<$game>()
            }
        }
    };
}
