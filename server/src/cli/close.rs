//! `ringside close`

use std::time::{Duration, Instant};

use anyhow::{Result, bail, ensure};
use clap::Args;
use ringside_room::wire::Status;
use uuid::Uuid;

use super::database::Database;
use super::{parse_id, print};
use crate::games::Games;

/// Outlasts a dead server's lease.
const WAIT_MAX: Duration = Duration::from_secs(12);
const POLL_PERIOD: Duration = Duration::from_millis(100);

#[derive(Args)]
pub struct Close {
    /// The id of a waiting or playing room
    #[arg(value_name = "ROOM", value_parser = parse_id)]
    id: Uuid,
    #[command(flatten)]
    database: Database,
}

impl Close {
    /// A match is ended by its server, which has its last inputs, the signing key and the retention.
    pub async fn run(self, games: Games) -> Result<()> {
        let connected = self.database.open(games).await?;
        let started = Instant::now();
        loop {
            match connected.store.close_room(self.id).await? {
                Status::Void => return print("the room has ended, and any match in play is void"),
                Status::Cancelled => return print("the room is cancelled; it had no match"),
                Status::Finished => bail!("the room had already ended, and its result stands"),
                Status::Waiting | Status::Playing => {}
            }
            ensure!(
                started.elapsed() < WAIT_MAX,
                "no server has answered; the room will be closed once one is running"
            );
            tokio::time::sleep(POLL_PERIOD).await;
        }
    }
}
