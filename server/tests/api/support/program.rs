//! Runs the binary with exactly the arguments and variables that a test gives it.

use std::process::{Output, Stdio};

use anyhow::Context;
use tokio::io::{AsyncBufReadExt, BufReader, Lines};
use tokio::process::{Child, ChildStdout, Command};
use tokio::time::timeout;

use super::{Api, PATIENCE, Result};

pub const BINARY: &str = env!("CARGO_BIN_EXE_ringside");

/// Its home and its port are its own, so no default reaches the developer's data or server.
pub fn ringside(home: &tempfile::TempDir) -> Command {
    let mut command = Command::new(BINARY);
    command.env_clear().env("PATH", std::env::var_os("PATH").unwrap_or_default());
    command.env("HOME", home.path()).env("RINGSIDE_LISTEN", "127.0.0.1:0");
    command.current_dir(home.path()).stdin(Stdio::null()).kill_on_drop(true);
    command
}

/// Checks that a command succeeded, and returns its standard output.
#[track_caller]
pub fn printed(output: Output) -> String {
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap()
}

/// Checks that a command failed in good order, and returns its standard error.
#[track_caller]
pub fn failed(output: Output) -> String {
    assert!(matches!(output.status.code(), Some(1 | 2)), "{output:?}");
    assert!(output.stdout.is_empty(), "{output:?}");
    String::from_utf8(output.stderr).unwrap()
}

/// A command that goes on until it is stopped. Dropping it kills it.
pub struct Running {
    pub process: Child,
    lines: Lines<BufReader<ChildStdout>>,
}

impl Running {
    pub fn start(command: &mut Command) -> Result<Self> {
        let mut process = command.stdout(Stdio::piped()).spawn()?;
        let lines = BufReader::new(process.stdout.take().unwrap()).lines();
        Ok(Self { process, lines })
    }

    pub async fn line(&mut self) -> Result<String> {
        timeout(PATIENCE, self.lines.next_line()).await??.context("the command ended")
    }

    pub async fn listening(&mut self) -> Result<Api> {
        let line = self.line().await?;
        let address = line.strip_prefix("listening on http://").context(line.clone())?;
        Ok(Api::new(address.parse()?))
    }
}
