//! Plays a seat in the background, as a browser would, and keeps all that it is sent.

use std::time::Duration;

use anyhow::{Context, Result};
use ringside_load::{Closed, PATIENCE, Socket};
use serde_json::{Value, json};
use tokio::sync::watch;
use tokio::task::JoinHandle;
use tokio::time::{MissedTickBehavior, interval, timeout};

use super::tick;

/// Dropping it cuts the connection.
pub struct Corner {
    controls: watch::Sender<Value>,
    seen: watch::Receiver<Seen>,
    task: JoinHandle<Socket>,
    /// How many snapshots [`Self::until`] has gone past.
    read: usize,
}

#[derive(Default)]
struct Seen {
    snapshots: Vec<Value>,
    closed: Option<Closed>,
}

impl Corner {
    pub fn new(mut socket: Socket) -> Self {
        let (controls, mut pressed) = watch::channel(json!({}));
        let (record, seen) = watch::channel(Seen::default());
        let task = tokio::spawn(async move {
            let mut heartbeat = interval(Duration::from_millis(100));
            heartbeat.set_missed_tick_behavior(MissedTickBehavior::Skip);
            loop {
                tokio::select! {
                    text = socket.text() => match text {
                        Ok(text) => record.send_modify(|seen| {
                            seen.snapshots.push(serde_json::from_str(&text).unwrap());
                        }),
                        Err(closed) => break record.send_modify(|seen| seen.closed = Some(closed)),
                    },
                    _ = heartbeat.tick() => {
                        let fields = pressed.borrow().clone();
                        // If the socket has ended, the next read says how.
                        let _ = socket.input(fields).await;
                    }
                    Err(_) = pressed.changed() => break,
                }
            }
            socket
        });
        Self { controls, seen, task, read: 0 }
    }

    /// Sends these fields with every heartbeat from now on.
    pub fn press(&self, fields: Value) {
        self.controls.send_replace(fields);
    }

    pub fn snapshots(&self) -> Vec<Value> {
        self.seen.borrow().snapshots.clone()
    }

    /// The first snapshot that is `wanted`, after the one that this last returned.
    pub async fn until(&mut self, wanted: impl Fn(&Value) -> bool) -> Result<Value> {
        let read = &mut self.read;
        let search = self.seen.wait_for(|seen| {
            *read += seen.snapshots[*read..].iter().take_while(|s| !wanted(s)).count();
            *read < seen.snapshots.len()
        });
        let _ = timeout(PATIENCE, search).await;
        let seen = self.seen.borrow();
        let found = seen.snapshots.get(self.read).with_context(|| {
            format!("no such snapshot up to {}; {:?}", json!(seen.snapshots.last()), seen.closed)
        })?;
        self.read += 1;
        Ok(found.clone())
    }

    /// Waits until the fight is `ticks` beyond the newest snapshot.
    pub async fn play(&mut self, ticks: u64) -> Result<Value> {
        let target = self.seen.borrow().snapshots.last().map_or(0, tick) + ticks;
        self.until(|snapshot| tick(snapshot) >= target).await
    }

    pub async fn closed(&mut self) -> Result<Closed> {
        let closed = timeout(PATIENCE, self.seen.wait_for(|seen| seen.closed.is_some()));
        Ok(closed.await.context("the socket stayed open")??.closed.clone().unwrap())
    }

    /// Stops playing, and leaves the socket open.
    pub async fn into_socket(self) -> Result<Socket> {
        drop(self.controls);
        Ok(self.task.await?)
    }
}
