//! Development chores, run as `cargo xtask TASK`.

mod wasm;

use std::path::Path;

use anyhow::{Result, bail};
use xshell::Shell;

fn main() -> Result<()> {
    let shell = Shell::new()?;
    shell.change_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").canonicalize()?);
    match std::env::args().nth(1).as_deref() {
        Some("wasm") => wasm::build(&shell),
        _ => bail!("usage: cargo xtask wasm"),
    }
}
