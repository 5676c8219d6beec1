//! One live room: presence, the input gate, checkpoints and the result.
//!
//! There is no IO here and time is an argument, so tests play whole matches on a virtual clock.

mod arena;
mod close;
mod duel;
mod frames;
mod gate;
mod journal;
mod json;
mod link;
mod live;
mod members;
mod presence;
mod rate;
mod resumption;
mod stencil;
mod switchboard;
mod warning;
pub mod wire;

pub use arena::{ArenaOpening, open_arena};
pub use close::{Close, CloseCode};
pub use duel::{Opening, open};
pub use frames::{FRAME_BYTES_MAX, Hello, Object};
pub use journal::{Append, Beginning, Seated, Write, is_won_by_play};
pub use live::{LiveRoom, Sealed, Transmit};
pub use members::{Member, Roster};
pub use presence::ABSENCE_PER_DROP_MAX;
pub use resumption::Resumption;
pub use switchboard::open_switchboard;
