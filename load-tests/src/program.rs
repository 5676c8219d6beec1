//! How this package's programs end.

use std::process::ExitCode;

use anyhow::{Result, bail};
use tokio::signal::unix::{SignalKind, signal};

const DOES_NOT_HOLD: u8 = 1;
const COULD_NOT_RUN: u8 = 2;

/// Takes whether all that the program checked holds, and prints why it could not run.
pub fn exit_code(program: &str, holds: Result<bool>) -> ExitCode {
    match holds {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::from(DOES_NOT_HOLD),
        Err(error) => {
            eprintln!("{program}: {error:#}");
            ExitCode::from(COULD_NOT_RUN)
        }
    }
}

/// Runs `work` on a new runtime. A signal drops it, which stops its servers and deletes their data.
pub fn until_signalled<T>(work: impl Future<Output = Result<T>>) -> Result<T> {
    tokio::runtime::Runtime::new()?.block_on(async {
        let mut interrupt = signal(SignalKind::interrupt())?;
        let mut terminate = signal(SignalKind::terminate())?;
        tokio::select! {
            outcome = work => outcome,
            _ = interrupt.recv() => bail!("interrupted"),
            _ = terminate.recv() => bail!("terminated"),
        }
    })
}
