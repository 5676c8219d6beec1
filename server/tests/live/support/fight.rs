//! A fight whose two seats are played in the background.

use anyhow::Result;
use ringside_load::{Api, Bout, Guest};
use serde_json::{Value, json};

use super::{Corner, check_ending, check_record, win};

pub struct Fight {
    pub room: String,
    pub guests: [Guest; 2],
    pub corners: [Corner; 2],
}

/// Two new guests who are both Ready, and their room.
pub async fn arrange(api: &Api) -> Result<([Guest; 2], String)> {
    let guests = [Guest::create(api, "Left").await?, Guest::create(api, "Right").await?];
    let room = Bout::arrange(&guests).await?;
    Ok((guests, room))
}

impl Fight {
    pub async fn start(api: &Api) -> Result<Self> {
        let Bout { room, guests, sockets } = Bout::start(api).await?;
        Ok(Self { room, guests, corners: sockets.map(Corner::new) })
    }

    /// Seat 0 walks in throwing crosses, which ends in a knockout.
    pub fn attack(&self) {
        self.corners[0].press(json!({"move": 1, "strike": "cross"}));
    }

    /// Both punch the air, which makes events and decides nothing.
    pub fn shadow_box(&self) {
        self.corners.iter().for_each(|corner| corner.press(json!({"strike": "jab"})));
    }

    /// Waits for the fight to end in `result`, checks its record, and returns its replay.
    pub async fn ends_in(&mut self, result: &Value) -> Result<Value> {
        for corner in &mut self.corners {
            check_ending(&corner.closed().await?, result);
        }
        let replay = self.replay().await?;
        assert_eq!(&replay["match"]["result"], result);
        Ok(replay)
    }

    /// The replay, checked against every snapshot that it covers.
    pub async fn replay(&self) -> Result<Value> {
        let replay = self.guests[0].replay(&self.room).await?;
        check_record(&replay, self.corners.iter().flat_map(Corner::snapshots));
        Ok(replay)
    }

    /// Checks that the fight is running and has never paused, and ends it. Returns its replay.
    pub async fn check_unharmed(mut self) -> Result<Value> {
        self.corners[0].play(10).await?;
        self.guests[0].leave(&self.room).await?;
        let replay = self.ends_in(&win(1, "resigned")).await?;
        assert_eq!(replay["match"]["absences"], json!([]));
        Ok(replay)
    }
}
