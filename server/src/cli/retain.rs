//! `ringside retain`

use std::time::Duration;

use anyhow::Result;
use clap::Args;
use clap::builder::BoolishValueParser;

use super::database::Database;
use super::{parse_duration, print};
use crate::games::Games;
use crate::store::Removed;

#[derive(Args)]
pub struct Retain {
    #[command(flatten)]
    database: Database,
    /// Count what would be deleted, and delete nothing
    #[arg(long, env = "RINGSIDE_DRY_RUN", value_parser = BoolishValueParser::new())]
    dry_run: bool,
    /// Print the counts as a JSON object
    #[arg(long, env = "RINGSIDE_JSON", value_parser = BoolishValueParser::new())]
    json: bool,
    /// Run again after each such interval, as in 1h; a failure still ends the program
    #[arg(long, env = "RINGSIDE_EVERY", value_parser = parse_duration, value_name = "TIME")]
    every: Option<Duration>,
}

impl Retain {
    pub async fn run(self, games: Games) -> Result<()> {
        loop {
            self.run_once(games).await?;
            let Some(interval) = self.every else { return Ok(()) };
            tokio::time::sleep(interval).await;
        }
    }

    async fn run_once(&self, games: Games) -> Result<()> {
        let connected = self.database.open(games).await?;
        let (verb, removed) = match self.dry_run {
            true => ("would delete", connected.store.count_expired().await?),
            false => ("deleted", connected.store.retain().await?),
        };
        if self.json {
            return print(serde_json::to_string(&removed)?);
        }
        let Removed { matches, rooms, guests } = removed;
        print(format_args!("{verb} {matches} matches, {rooms} rooms and {guests} guests"))
    }
}
