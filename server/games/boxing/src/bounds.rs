//! Refuses numbers that no fight can hold, since JavaScript callers pass states in.

use serde::de::{Deserialize, Deserializer, Error};

use crate::exchange::RING_WIDTH;
use crate::fighter::{HEALTH_MAX, STAMINA_MAX};

pub(crate) fn x<'de, D: Deserializer<'de>>(source: D) -> Result<i16, D::Error> {
    up_to("x", RING_WIDTH, source)
}

pub(crate) fn health<'de, D: Deserializer<'de>>(source: D) -> Result<u8, D::Error> {
    up_to("health", HEALTH_MAX, source)
}

pub(crate) fn stamina<'de, D: Deserializer<'de>>(source: D) -> Result<u8, D::Error> {
    up_to("stamina", STAMINA_MAX, source)
}

fn up_to<'de, D, T>(name: &str, max: T, source: D) -> Result<T, D::Error>
where
    D: Deserializer<'de>,
    T: Deserialize<'de> + Copy + Into<i32>,
{
    let value = T::deserialize(source)?;
    let (number, max) = (value.into(), max.into());
    if (0..=max).contains(&number) {
        Ok(value)
    } else {
        Err(Error::custom(format_args!("{name} must be from 0 to {max}, not {number}")))
    }
}
