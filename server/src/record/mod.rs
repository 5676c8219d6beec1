//! The record of a match: its events, its receipt and its rules. No database here.

mod canonical;
mod event_log;
mod receipt;
mod rules;
mod signing;
mod strict_json;
mod verify;

pub use event_log::EventLog;
pub use receipt::{FORMAT, Match, MatchPlayer, Replay};
pub use rules::{Rules, RulesError, rules_hash};
pub use signing::{Signature, Signer};
pub use verify::{Claimed, Proof};
