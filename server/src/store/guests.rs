//! Guests and their presence.

use schemars::JsonSchema;
use serde::Serialize;
use sha2::{Digest, Sha256};
use uuid::Uuid;

use super::{Result, Store};
use crate::token::TokenHash;

#[derive(Serialize, JsonSchema)]
pub struct Guest {
    pub id: Uuid,
    pub name: String,
    /// How the other members of an arena know the guest: 64 hex digits.
    pub actor: String,
}

impl Guest {
    /// The schema's `actor` gives the same, but costs Postgres more than finding the guest.
    fn new(id: Uuid, name: String) -> Self {
        Self { id, name, actor: hex::encode(Sha256::digest(id)) }
    }
}

/// A guest who has just shown their token.
pub struct Visit {
    pub guest: Guest,
    pub token_hash: TokenHash,
    pub was_away: bool,
}

impl Store {
    pub async fn create_guest(&self, token_hash: TokenHash, name: String) -> Result<Guest> {
        let sql =
            "INSERT INTO guests (id, token_hash, name) VALUES (ordered_id(), $1, $2) RETURNING id";
        Ok(Guest::new(self.query_one(sql, &[&&token_hash.0[..], &name]).await?.get(0), name))
    }

    /// Finds a token's guest, and marks them present.
    pub async fn visit(&self, token_hash: TokenHash) -> Result<Option<Visit>> {
        let sql = "SELECT id, name, was_away FROM visit($1)";
        Ok(self.query_opt(sql, &[&&token_hash.0[..]]).await?.map(|row| Visit {
            guest: Guest::new(row.get(0), row.get(1)),
            token_hash,
            was_away: row.get(2),
        }))
    }

    pub async fn rename_guest(&self, guest: Uuid, name: &str) -> Result<()> {
        self.query("SELECT rename_guest($1, $2)", &[&guest, &name]).await.map(drop)
    }
}
