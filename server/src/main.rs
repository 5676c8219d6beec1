//! The `ringside` program, and the games that it hosts.

use std::process::ExitCode;

use ringside::Registration;
use ringside_boxing::{Definitions, Fight};
use ringside_crossfire::{ArenaHost, View};

fn main() -> ExitCode {
    let boxing = include_bytes!("../../web-client/public/boxing/boxing.wasm");
    let crossfire = include_bytes!("../../web-client/public/crossfire/crossfire.wasm");
    ringside::run(vec![
        Registration::duel::<Fight>(boxing).documenting::<Definitions>(),
        Registration::arena::<ArenaHost>(crossfire)
            .documenting::<ringside_crossfire::Definitions>()
            .documenting::<View>(),
    ])
}
