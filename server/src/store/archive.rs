//! What is kept for good, so that any receipt can be checked: rules modules and public keys.

use std::collections::HashMap;

use parking_lot::Mutex;

use super::{Refusal, Result, Store};
use crate::record::Rules;

/// Archived modules that have been compiled, by hash. There is one per release of a game.
#[derive(Default)]
pub(super) struct Modules(Mutex<HashMap<String, Rules>>);

impl Store {
    /// Archives this program's modules. Call it before any match can name them.
    pub async fn archive_rules(&self) -> Result<()> {
        let sql = "INSERT INTO rules_modules VALUES ($1, $2, $3) ON CONFLICT DO NOTHING";
        for game in self.games.0 {
            self.query(sql, &[&game.rules_hash, &game.name, &game.wasm]).await?;
        }
        Ok(())
    }

    pub async fn rules_module(&self, hash: &str) -> Result<Vec<u8>> {
        if let Some(game) = self.games.with_hash(hash) {
            return Ok(game.wasm.to_vec());
        }
        let row =
            self.query_opt("SELECT wasm FROM rules_modules WHERE hash = $1", &[&hash]).await?;
        Ok(row.ok_or_else(|| Refusal::NotFound.because("no such rules module"))?.get(0))
    }

    /// The rules with this hash, and never any others.
    pub(super) async fn rules(&self, hash: &str) -> Result<Rules> {
        if let Some(game) = self.games.with_hash(hash) {
            return Ok(game.rules.clone());
        }
        if let Some(rules) = self.modules.0.lock().get(hash) {
            return Ok(rules.clone());
        }
        let rules = Rules::load(&self.rules_module(hash).await?)?;
        self.modules.0.lock().insert(hash.to_owned(), rules.clone());
        Ok(rules)
    }

    pub(super) async fn archive_key(&self, public_key: &str) -> Result<()> {
        let sql = "INSERT INTO signing_keys VALUES ($1) ON CONFLICT DO NOTHING";
        self.query(sql, &[&public_key]).await.map(drop)
    }

    pub async fn public_keys(&self) -> Result<Vec<String>> {
        let rows = self.query("SELECT public_key FROM signing_keys ORDER BY 1", &[]).await?;
        Ok(rows.iter().map(|row| row.get(0)).collect())
    }
}
