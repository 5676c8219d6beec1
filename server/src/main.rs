//! The `ringside` program, and the games that it hosts.

use std::process::ExitCode;

use ringside::Registration;
use ringside_boxing::{Definitions, Fight};
use ringside_crossfire::{ArenaHost, View};
use rust_embed::Embed;

#[derive(Embed)]
#[folder = "web-client/public/boxing"]
struct BoxingPage;

#[derive(Embed)]
#[folder = "web-client/public/crossfire"]
struct CrossfirePage;

fn main() -> ExitCode {
    let boxing = include_bytes!("../../web-client/public/boxing/boxing.wasm");
    let crossfire = include_bytes!("../../web-client/public/crossfire/crossfire.wasm");
    ringside::run(vec![
        Registration::duel::<Fight>(boxing).page::<BoxingPage>().documenting::<Definitions>(),
        Registration::arena::<ArenaHost>(crossfire)
            .page::<CrossfirePage>()
            .documenting::<ringside_crossfire::Definitions>()
            .documenting::<View>(),
    ])
}
