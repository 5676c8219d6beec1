//! Runs the programs that check a replay, and reads their reports.

use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::Duration;

use ringside_load::{Guest, Launch, Server};
use tokio::io::AsyncWriteExt;
use tokio::process::Command;

pub const BINARY: &str = env!("CARGO_BIN_EXE_ringside");
/// It only bounds a failure.
const RUN_TIME_MAX: Duration = Duration::from_secs(300);

pub struct Report {
    pub code: Option<i32>,
    /// Standard output, then standard error.
    pub text: String,
}

impl Report {
    #[track_caller]
    pub fn says(&self, code: i32, phrases: &[&str]) {
        assert_eq!(self.code, Some(code), "expected {phrases:?}, got:\n{}", self.text);
        for phrase in phrases {
            assert!(self.text.contains(phrase), "{phrase:?} is not in:\n{}", self.text);
        }
    }
}

pub fn project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

pub fn ringside() -> Launch {
    Server::at(BINARY)
}

/// A command that none of the developer's own settings reach.
pub fn command(program: impl AsRef<Path>) -> Command {
    let mut command = Command::new(program.as_ref());
    command.env_clear().env("PATH", std::env::var_os("PATH").unwrap()).kill_on_drop(true);
    command
}

pub async fn run(command: &mut Command, input: &[u8]) -> Report {
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let program = command.as_std().get_program().to_owned();
    let mut child = command.spawn().unwrap_or_else(|error| panic!("{program:?}: {error}"));
    let mut stdin = child.stdin.take().unwrap();
    // A program may well end without reading it all.
    let feed = async move { drop(stdin.write_all(input).await) };
    let ending = async { tokio::join!(feed, child.wait_with_output()).1.unwrap() };
    let output = tokio::time::timeout(RUN_TIME_MAX, ending).await.expect("it ends");
    let text = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    Report { code: output.status.code(), text }
}

/// `ringside verify -`, with this on standard input.
pub async fn verify(replay: impl AsRef<[u8]>, flags: &[&str]) -> Report {
    run(command(BINARY).args(["verify", "-"]).args(flags), replay.as_ref()).await
}

/// The manual's Node script, which shares no code with the server.
pub async fn check_in_node(guest: &Guest, room: &str) -> Report {
    let mut node = command("node");
    node.arg(project("docs/examples/check-replay.js")).args([&guest.api.origin(), room]);
    run(node.env("RINGSIDE_TOKEN", &guest.token), b"").await
}
