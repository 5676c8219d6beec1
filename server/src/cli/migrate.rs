//! `ringside migrate`

use anyhow::Result;
use clap::Args;

use super::database::Database;
use super::print;
use crate::games::Games;

#[derive(Args)]
pub struct Migrate {
    #[command(flatten)]
    database: Database,
}

impl Migrate {
    pub async fn run(self, games: Games) -> Result<()> {
        match self.database.connect(games).await?.store.migrate().await? {
            0 => print("the schema is up to date"),
            applied => print(format_args!("migrations applied: {applied}")),
        }
    }
}
