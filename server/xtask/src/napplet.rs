//! Builds Crossfire as a napplet.

use anyhow::Result;
use xshell::{Shell, cmd};

pub fn build(shell: &Shell, settings: impl Iterator<Item = String>) -> Result<()> {
    crate::tools::install_node_packages(shell)?;
    Ok(cmd!(shell, "node web-client/napplet/build.js {settings...}").run()?)
}
