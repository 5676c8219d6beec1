//! Parses the frames that a client sends.

use std::{fmt, marker::PhantomData};

use arrayvec::ArrayString;
use memchr::memchr_iter;
use ringside_engine::Input;
use serde::de::{DeserializeOwned, MapAccess, Visitor, value::MapAccessDeserializer};
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;
use serde_json::{Value, json};

use crate::{Close, CloseCode};

pub const FRAME_BYTES_MAX: usize = 1024;
const REPEAT_BYTES_MAX: usize = 124;
/// The largest integer that JavaScript holds exactly.
const SEQ_MAX: u64 = (1 << 53) - 1;

/// A socket's first frame.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Hello {
    #[serde(rename = "type")]
    _tag: HelloTag,
    pub room: String,
    pub token: String,
}

pub(crate) struct InputFrame<I> {
    pub seq: u64,
    pub input: I,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, bound = "I: DeserializeOwned")]
struct InputFields<'a, I> {
    #[serde(rename = "type")]
    _tag: InputTag,
    #[serde(borrow)]
    seq: &'a RawValue,
    input: Object<I>,
}

/// Parses one seat's input frames. Most repeat the one before but for their `seq`, and those are
/// only compared with it.
pub(crate) struct InputParser<I> {
    /// The last frame without its `seq`, if that fits. It is fetched into the cache with its room.
    text: ArrayString<REPEAT_BYTES_MAX>,
    /// Where the `seq` was, and what the frame held.
    last: Option<(usize, I)>,
}

/// What a member of a peer-hosted arena wants passed on.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct SignalFrame {
    #[serde(rename = "type")]
    _tag: SignalTag,
    pub to: String,
    pub data: Box<RawValue>,
}

#[derive(Deserialize)]
#[serde(variant_identifier, rename_all = "lowercase")]
enum SignalTag {
    Signal,
}

#[derive(Deserialize)]
#[serde(variant_identifier, rename_all = "lowercase")]
enum HelloTag {
    Hello,
}

#[derive(Deserialize)]
#[serde(variant_identifier, rename_all = "lowercase")]
enum InputTag {
    Input,
}

impl Hello {
    /// # Errors
    /// With the close that the frame deserves.
    pub fn parse(frame: &str) -> Result<Self, Close> {
        parse(frame, "the first frame must be a hello")
    }
}

impl<I: Input> InputParser<I> {
    pub fn new() -> Self {
        Self { text: ArrayString::new(), last: None }
    }

    pub fn parse(&mut self, text: &str) -> Result<InputFrame<I>, Close> {
        check_size(text)?;
        if let Some(frame) = self.as_repeat(text) {
            return Ok(frame);
        }
        let context = "bad input frame";
        let InputFields::<I> { seq: digits, input: Object(input), .. } = parse(text, context)?;
        let bad_seq = || format!("{context}: seq must be an integer from 1 to 2^53 - 1");
        let seq = seq(digits.get()).ok_or_else(|| CloseCode::Malformed.because(bad_seq()))?;
        // serde also takes `{"jab": null}` for `"jab"`. Only a third object can be such a disguise.
        if memchr_iter(b'{', text.as_bytes()).nth(2).is_some()
            && parse::<Value>(text, context)?["input"] != json!(input)
        {
            return Err(CloseCode::Malformed.because("the input has an object where a string goes"));
        }
        let start = digits.get().as_ptr().addr() - text.as_ptr().addr();
        self.text.clear();
        let mut parts = [&text[..start], &text[start + digits.get().len()..]].into_iter();
        let fits = parts.all(|part| self.text.try_push_str(part).is_ok());
        self.last = fits.then_some((start, input));
        Ok(InputFrame { seq, input })
    }

    fn as_repeat(&self, text: &str) -> Option<InputFrame<I>> {
        let (start, input) = self.last?;
        let (before, after) = self.text.split_at(start);
        Some(InputFrame { seq: seq(text.strip_prefix(before)?.strip_suffix(after)?)?, input })
    }
}

fn seq(digits: &str) -> Option<u64> {
    let seq = digits.parse().ok().filter(|&seq| seq <= SEQ_MAX);
    seq.filter(|_| !digits.starts_with(['0', '+']))
}

impl SignalFrame {
    pub fn parse(frame: &str) -> Result<Self, Close> {
        parse(frame, "bad signal frame")
    }
}

pub(crate) fn check_size(frame: &str) -> Result<(), Close> {
    if frame.len() > FRAME_BYTES_MAX {
        return Err(CloseCode::Malformed.because("a frame holds at most 1 KiB"));
    }
    Ok(())
}

fn parse<'a, T: Deserialize<'a>>(frame: &'a str, context: &str) -> Result<T, Close> {
    check_size(frame)?;
    match serde_json::from_str(frame) {
        Ok(Object(value)) => Ok(value),
        Err(error) => Err(CloseCode::Malformed.because(format!("{context}: {error}"))),
    }
}

/// Accepts only a JSON object: on its own, serde would also fill a struct from an array.
pub struct Object<T>(pub T);

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Object<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Fields<T>(PhantomData<T>);

        impl<'de, T: Deserialize<'de>> Visitor<'de> for Fields<T> {
            type Value = T;

            fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
                formatter.write_str("an object")
            }

            fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<T, A::Error> {
                T::deserialize(MapAccessDeserializer::new(map))
            }
        }

        deserializer.deserialize_map(Fields(PhantomData)).map(Self)
    }
}
