//! Prints the balance tables of docs/boxing-rules.md.
#![allow(dead_code, reason = "the tests use more of the modules shared with them")]

#[path = "../tests/boxing/bout.rs"]
mod bout;
#[path = "../tests/boxing/situations.rs"]
mod situations;
#[path = "../tests/boxing/sparring.rs"]
mod sparring;

use ringside_boxing::{Level, Strike};
use situations::situations;
use sparring::{Record, Style, cross_throwers, habits, play, series};

const PAIRING_FIGHTS: u32 = 1000;
const HABIT_FIGHTS: u32 = 100;

fn main() {
    print_pairings();
    print_habits();
    print_situations();
    print_idle_knockouts();
}

fn print_header(columns: &[&str]) {
    println!("\n| {} |\n|{}", columns.join(" | "), "---|".repeat(columns.len()));
}

fn print_pairings() {
    let name = |style| match style {
        Style::Bot(level) => format!("{level:?}"),
        _ => format!("{style:?}"),
    };
    let bots @ [easy, normal, hard] = Level::ALL.map(Style::Bot);
    let even = bots.map(|bot| (bot, bot));
    let beginner = bots.map(|bot| (Style::Beginner, bot));
    print_header(&["Pairing", "Won", "Drawn", "Lost", "Knockouts", "Mean length"]);
    for (style, rival) in [&even[..], &[(normal, easy), (hard, normal)], &beginner].concat() {
        let Record { wins, draws, losses, knockouts, ticks } = series(style, rival, PAIRING_FIGHTS);
        let (style, rival, seconds) = (name(style), name(rival), ticks / PAIRING_FIGHTS / 20);
        println!("| {style} v {rival} | {wins} | {draws} | {losses} | {knockouts} | {seconds} s |");
    }
}

fn print_habits() {
    print_header(&["Style", "Variants", "Wins of the best variant"]);
    for (name, styles) in habits(&Vec::from_iter(1..=40)) {
        let wins = |&style| series(style, Style::Bot(Level::Normal), HABIT_FIGHTS).wins;
        let most = styles.iter().map(wins).max().expect("a family has a style");
        println!("| {name} | {} | {most} |", styles.len());
    }
}

fn print_situations() {
    print_header(&["Situation", "Jab", "Cross", "Hook", "Uppercut"]);
    for situation in situations() {
        let gains = Strike::ALL.map(|strike| situation.gain(strike).to_string());
        println!("| {} | {} |", situation.name, gains.join(" | "));
    }
}

fn print_idle_knockouts() {
    let styles = cross_throwers(&Vec::from_iter(1..=20));
    let mut times_ms = Vec::new();
    for &style in &styles {
        for seed in 0..20 {
            times_ms.push((play([style, Style::IDLE], seed, |_, _| {}).tick - 60) * 50);
        }
    }
    times_ms.sort_unstable();
    let (ways, quickest, slowest) = (styles.len(), times_ms[0], times_ms[times_ms.len() - 1]);
    println!("\n{ways} ways to throw crosses at an idle fighter: {quickest} to {slowest} ms");
}
