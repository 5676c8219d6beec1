//! The committed WebAssembly module, through `boxing-rules.js` in Node.

use std::collections::BTreeSet;
use std::io::{BufWriter, Write};
use std::process::{Child, Command, Stdio};

use ringside_boxing::{Fight, Level, Setup};
use ringside_engine::{Game, Simulation};
use serde_json::json;

use crate::properties::events;
use crate::sparring::{CADENCES, Style, cross_throwers, play};

const FIGHTS: u64 = 200;

fn node(script: &str) -> Child {
    Command::new("node")
        .arg(format!("{}/tests/boxing/{script}", env!("CARGO_MANIFEST_DIR")))
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .expect("these tests need Node on the PATH")
}

fn printed(node: Child) -> String {
    let output = node.wait_with_output().unwrap();
    let printed = String::from_utf8(output.stdout).unwrap();
    assert!(output.status.success(), "if the rules changed, run `cargo xtask wasm`\n{printed}");
    printed
}

fn styles(seed: u64) -> [Style; 2] {
    let bot = Style::Bot(Level::ALL[seed as usize % 3]);
    let mut styles = match seed % 20 {
        _ if seed == 0 => [Style::IDLE; 2],
        0 => [cross_throwers(&CADENCES)[seed as usize / 5]; 2],
        1..=2 => [bot; 2],
        3..=4 => [bot, Style::Random],
        5..=8 => [bot, Style::Beginner],
        9..=11 => [Style::Random; 2],
        _ => [Style::Random, Style::Beginner],
    };
    styles.rotate_left(seed as usize % 2);
    styles
}

/// Writes the lines that `agreement.mjs` reads.
fn write_fight(out: &mut impl Write, seed: u64) -> std::io::Result<Fight> {
    let styles = styles(seed);
    let mut simulation = Simulation::<Fight>::new(&Setup {});
    let mut log = Vec::new();
    let mut states = serde_json::to_string(simulation.state())?;
    let fight = play(styles, seed, |controls, fight| {
        let due = events(&simulation, controls);
        simulation.step(&due);
        log.extend(due);
        states.push('\t');
        states += &serde_json::to_string(fight).unwrap();
    });
    let levels = styles.map(|style| if let Style::Bot(level) = style { Some(level) } else { None });
    let header = json!({"seed": seed, "levels": levels, "events": log, "result": fight.finish()});
    writeln!(out, "{header}\t{states}")?;
    Ok(fight)
}

#[test]
fn whole_fights_agree_tick_by_tick_between_native_and_node() {
    let mut node = node("agreement.mjs");
    let mut pipe = BufWriter::new(node.stdin.take().unwrap());
    // A broken pipe means that Node has found a difference, which its exit status reports.
    let fights: Vec<_> = (0..FIGHTS).map_while(|seed| write_fight(&mut pipe, seed).ok()).collect();
    drop(pipe);

    let ticks: u32 = fights.iter().map(|fight| fight.tick).sum();
    assert_eq!(printed(node), format!("{FIGHTS} fights, {ticks} ticks\n"));
    let results = fights.iter().filter_map(Fight::finish);
    let kinds: BTreeSet<_> = results.map(|result| (result.reason, result.winner)).collect();
    assert_eq!(kinds.len(), 6, "a knockout and a decision for each seat and neither: {kinds:?}");
}

#[test]
fn the_module_refuses_bad_arguments_and_stays_usable() {
    assert!(printed(node("arguments.mjs")).ends_with(" refused\n"));
}
