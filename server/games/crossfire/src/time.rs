//! Time between ticks, which a display needs and the rules do not.

use ringside_engine::Tick;

pub(crate) const SECOND_TICKS: Tick = 60;

/// A time or a duration, in 256ths of a tick.
pub(crate) type Moment = i64;
pub(crate) const TICK: Moment = 256;
pub(crate) const SECOND: Moment = ticks(SECOND_TICKS);

pub(crate) const fn ticks(count: Tick) -> Moment {
    count as Moment * TICK
}

pub(crate) fn from_micros(micros: u64) -> Moment {
    (u128::from(micros) * SECOND as u128 / 1_000_000) as Moment
}

/// A negative duration counts as none.
pub(crate) fn to_millis(duration: Moment) -> u32 {
    (duration.saturating_mul(1000) / SECOND).clamp(0, u32::MAX.into()) as u32
}
