//! Builds the committed rules modules.

use anyhow::{Context, Result};
use xshell::{Shell, cmd};

const GAMES: [&str; 2] = ["boxing", "crossfire"];
const TARGET: &str = "wasm32-unknown-unknown";

pub fn build(shell: &Shell) -> Result<()> {
    cmd!(shell, "cargo fetch").run()?;
    // Panic messages hold source paths, which would make the bytes depend on the machine.
    let cargo_home = shell.var("CARGO_HOME").context("run this through `cargo xtask`")?;
    let mut remaps = Vec::new();
    for registry in shell.read_dir(format!("{cargo_home}/registry/src"))? {
        remaps.push(format!("--remap-path-prefix={}=crates", registry.display()));
    }
    for game in GAMES {
        cmd!(shell, "cargo rustc --package ringside-{game} --crate-type cdylib --profile rules")
            .args(["--target", TARGET, "--target-dir", "target"])
            .env("CARGO_ENCODED_RUSTFLAGS", remaps.join("\x1f"))
            .run()
            .with_context(|| {
                format!("if the target is missing, run `rustup target add {TARGET}`")
            })?;
        let module =
            shell.read_binary_file(format!("target/{TARGET}/rules/ringside_{game}.wasm"))?;
        shell.write_file(format!("web-client/public/{game}/{game}.wasm"), module)?;
    }
    Ok(())
}
