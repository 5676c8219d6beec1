//! Prepares the machine for a run: cores, file descriptors and the server's binary.

use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use nix::sched::{CpuSet, sched_getaffinity, sched_setaffinity};
use nix::sys::resource::{Resource, getrlimit, setrlimit};
use nix::unistd::Pid;

use crate::Launch;

const THIS_THREAD: Pid = Pid::from_raw(0);
/// For HTTP connections and files.
const SPARE_DESCRIPTORS: u64 = 1500;

pub struct Cores {
    /// Empty when nothing is pinned.
    pub server: Vec<usize>,
    generator: Vec<usize>,
}

impl Cores {
    /// Divides the cores that this process may use.
    pub fn divide(for_server: usize) -> Result<Self> {
        let allowed = sched_getaffinity(THIS_THREAD)?;
        let mut server: Vec<_> =
            (0..CpuSet::count()).filter(|&core| allowed.is_set(core) == Ok(true)).collect();
        ensure!(
            for_server < server.len(),
            "--server-cores {for_server} leaves none of the {} cores for the players",
            server.len()
        );
        Ok(Self { generator: server.split_off(for_server), server })
    }

    pub fn pin_generator(&self) -> Result<()> {
        let mut cores = CpuSet::new();
        self.generator.iter().try_for_each(|&core| cores.set(core))?;
        Ok(sched_setaffinity(THIS_THREAD, &cores)?)
    }

    /// Postgres inherits the server's cores.
    pub fn pin_server(&self, launch: Launch) -> Launch {
        launch.under(self.server_wrapper())
    }

    /// The words that start a program on the server's cores, to end with this one at the latest.
    ///
    /// Linux shares a core out by session. In the generator's, the program would get half as much
    /// as each of Postgres's processes, so it has its own.
    pub fn server_wrapper(&self) -> Vec<String> {
        if self.server.is_empty() {
            return Vec::new();
        }
        let cores: Vec<_> = self.server.iter().map(usize::to_string).collect();
        let words = format!("setsid setpriv --pdeathsig KILL taskset -c {}", cores.join(","));
        words.split(' ').map(str::to_owned).collect()
    }
}

pub fn allow_sockets(fights: u32) -> Result<()> {
    let (_, allowed) = getrlimit(Resource::RLIMIT_NOFILE)?;
    let needed = 2 * u64::from(fights) + SPARE_DESCRIPTORS;
    ensure!(
        needed <= allowed,
        "{fights} fights need {needed} open files; `ulimit -Hn` is {allowed}"
    );
    Ok(setrlimit(Resource::RLIMIT_NOFILE, allowed, allowed)?)
}

pub fn build_server() -> Result<PathBuf> {
    let output = Command::new(env!("CARGO"))
        .args(["build", "--release", "--package", "ringside", "--bin", "ringside"])
        .arg("--message-format=json-render-diagnostics")
        .current_dir(env!("CARGO_MANIFEST_DIR"))
        .stderr(std::process::Stdio::inherit())
        .output()
        .context("cannot run cargo to build the server; give --server")?;
    ensure!(output.status.success(), "the server did not build");
    (serde_json::Deserializer::from_slice(&output.stdout).into_iter::<serde_json::Value>())
        .find_map(|message| Some(message.ok()?["executable"].as_str()?.into()))
        .context("cargo named no binary")
}
