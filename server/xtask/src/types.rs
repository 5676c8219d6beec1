//! Generates the web client's types from the server's own description of its API.

use anyhow::{Result, ensure};
use xshell::{Shell, cmd};

const TYPES: &str = "web-client/public/wire.d.ts";

pub fn write(shell: &Shell) -> Result<()> {
    crate::tools::install_node_packages(shell)?;
    Ok(shell.write_file(TYPES, generate(shell)?)?)
}

pub fn check(shell: &Shell) -> Result<()> {
    ensure!(
        shell.read_file(TYPES)? == generate(shell)?,
        "{TYPES} is stale; run `cargo xtask types`"
    );
    Ok(())
}

fn generate(shell: &Shell) -> Result<String> {
    let description = cmd!(shell, "cargo run --quiet -- openapi").read()?;
    Ok(cmd!(shell, "node web-client/tools/wire-types.js").stdin(description).read()? + "\n")
}
