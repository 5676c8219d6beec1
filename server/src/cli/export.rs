//! `ringside export`

use anyhow::Result;
use clap::Args;
use uuid::Uuid;

use super::database::Database;
use super::{parse_id, print};
use crate::games::Games;

#[derive(Args)]
pub struct Export {
    /// The id of a match that has ended
    #[arg(value_name = "MATCH", value_parser = parse_id)]
    id: Uuid,
    #[command(flatten)]
    database: Database,
}

impl Export {
    pub async fn run(self, games: Games) -> Result<()> {
        print(self.database.open(games).await?.store.export(self.id).await?)
    }
}
