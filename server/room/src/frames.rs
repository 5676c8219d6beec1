//! Parses the frames that a client sends.

use std::{fmt, marker::PhantomData};

use serde::de::{DeserializeOwned, Error, MapAccess, Visitor, value::MapAccessDeserializer};
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::value::RawValue;
use serde_json::{Value, json};

use crate::{Close, CloseCode};

pub const FRAME_BYTES_MAX: usize = 1024;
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

#[derive(Deserialize)]
#[serde(deny_unknown_fields, bound = "I: DeserializeOwned")]
pub(crate) struct InputFrame<I> {
    #[serde(rename = "type")]
    _tag: InputTag,
    #[serde(deserialize_with = "seq")]
    pub seq: u64,
    pub input: Object<I>,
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

impl<I: Serialize + DeserializeOwned> InputFrame<I> {
    pub fn parse(text: &str) -> Result<Self, Close> {
        let context = "bad input frame";
        let frame: Self = parse(text, context)?;
        // serde also takes `{"jab": null}` for `"jab"`. Only a third object can be such a disguise.
        if text.matches('{').count() > 2
            && parse::<Value>(text, context)?["input"] != json!(frame.input.0)
        {
            return Err(CloseCode::Malformed.because("the input has an object where a string goes"));
        }
        Ok(frame)
    }
}

fn seq<'de, D: Deserializer<'de>>(deserializer: D) -> Result<u64, D::Error> {
    let seq = u64::deserialize(deserializer).ok().filter(|seq| (1..=SEQ_MAX).contains(seq));
    seq.ok_or_else(|| D::Error::custom("seq must be an integer from 1 to 2^53 - 1"))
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

fn parse<T: DeserializeOwned>(frame: &str, context: &str) -> Result<T, Close> {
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
