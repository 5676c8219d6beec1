//! `ringside feedback`

use anyhow::Result;
use clap::Args;

use super::database::Database;
use super::print;
use crate::games::Games;

#[derive(Args)]
pub struct Feedback {
    #[command(flatten)]
    database: Database,
}

impl Feedback {
    pub async fn run(self, games: Games) -> Result<()> {
        self.database.open(games).await?.store.each_feedback(|line| print(line)).await
    }
}
