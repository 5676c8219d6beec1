//! Freezes a server's private Postgres.

use anyhow::Result;
use nix::sys::signal::kill;
use nix::unistd::Pid;
use ringside_load::{Server, Signal};

/// A Postgres whose connections stay open and get no answer, until this is dropped.
pub struct Frozen(Vec<Pid>);

impl Frozen {
    pub async fn new(server: &Server) -> Result<Self> {
        let database = server.database().await?;
        let mut frozen = Self(vec![server.postgres_pid()?]);
        kill(frozen.0[0], Signal::SIGSTOP)?;
        let sql = "SELECT pid FROM pg_stat_activity WHERE application_name = 'ringside'";
        frozen.0.extend(database.query(sql, &[]).await?.iter().map(|r| Pid::from_raw(r.get(0))));
        frozen.signal(Signal::SIGSTOP);
        Ok(frozen)
    }

    fn signal(&self, signal: Signal) {
        for &pid in &self.0 {
            // A session may have ended since it was listed.
            let _ = kill(pid, signal);
        }
    }
}

impl Drop for Frozen {
    fn drop(&mut self) {
        self.signal(Signal::SIGCONT);
    }
}
