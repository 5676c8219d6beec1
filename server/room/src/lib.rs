//! One live room: presence, the input gate, checkpoints and the result.
//!
//! There is no IO here and time is an argument, so tests play whole matches on a virtual clock.

mod close;
mod frames;
mod gate;
mod journal;
mod live;
mod presence;
pub mod wire;

pub use close::{Close, CloseCode};
pub use frames::{FRAME_BYTES_MAX, Hello, Object};
pub use journal::{Append, Write};
pub use live::{LiveRoom, Opening, Sealed, Transmit, open};
