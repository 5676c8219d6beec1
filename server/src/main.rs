//! The `ringside` program, and the games that it hosts.

use std::process::ExitCode;

use ringside::Registration;
use ringside_boxing::{Definitions, Fight};

fn main() -> ExitCode {
    let boxing = include_bytes!("../../web-client/public/boxing/boxing.wasm");
    ringside::run(vec![Registration::new::<Fight>(boxing).documenting::<Definitions>()])
}
