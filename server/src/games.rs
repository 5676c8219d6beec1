//! The games that this program hosts, with their types erased.

use std::time::Instant;

use anyhow::{Result, ensure};
use ringside_engine::{Game, ReplayError, Seat, abi};
use ringside_room::{LiveRoom, Opening};
use schemars::{JsonSchema, Schema, SchemaGenerator};

use crate::record::{Rules, rules_hash};

type Open = fn(Instant, Opening) -> Result<Box<dyn LiveRoom>, ReplayError>;

/// A game, as [`run`](crate::run) takes it.
pub struct Registration {
    pub(crate) name: &'static str,
    pub(crate) seats: Seat,
    pub(crate) wasm: &'static [u8],
    pub(crate) rules_hash: String,
    pub(crate) rules: Rules,
    pub(crate) open: Open,
    pub(crate) schemas: Vec<fn(&mut SchemaGenerator) -> Schema>,
}

impl Registration {
    /// `wasm` is `G` built as WebAssembly: the module that receipts will name.
    pub fn new<G: Game>(wasm: &'static [u8]) -> Self {
        Self {
            name: G::NAME,
            seats: G::SEATS,
            wasm,
            rules_hash: rules_hash(wasm),
            rules: Rules::Native(abi::answer::<G>),
            open: ringside_room::open::<G>,
            schemas: Vec::new(),
        }
        .documenting::<G>()
        .documenting::<G::Input>()
    }

    /// Adds a type of the game's to the API description.
    #[must_use]
    pub fn documenting<T: JsonSchema>(mut self) -> Self {
        self.schemas.push(SchemaGenerator::subschema_for::<T>);
        self
    }

    /// The native rules stand in for the module, so they must come from the same sources.
    pub(crate) fn check_module(&self) -> Result<()> {
        ensure!(
            Rules::load(self.wasm)?.describe()?.sources == self.rules.describe()?.sources,
            "the {} module was built from other sources than this program; run `cargo xtask wasm`",
            self.name
        );
        Ok(())
    }
}

/// Every registered game. They last as long as the program.
#[derive(Clone, Copy)]
pub(crate) struct Games(pub &'static [Registration]);

impl Games {
    pub fn named(self, name: &str) -> Option<&'static Registration> {
        self.0.iter().find(|game| game.name == name)
    }

    pub fn with_hash(self, rules_hash: &str) -> Option<&'static Registration> {
        self.0.iter().find(|game| game.rules_hash == rules_hash)
    }
}
