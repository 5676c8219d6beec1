//! Prints the figures in docs/crossfire-protocol.md: bandwidth, stored events and the host's time.

#[allow(dead_code, reason = "the tests use more of it")]
#[path = "../tests/crossfire/network.rs"]
mod network;

use std::time::Instant;

use network::{Network, actor, bytes_per_second_under_fire, longest_name};
use ringside_crossfire::ArenaHost;
use ringside_engine::Host;

const SECONDS: u64 = 30;

fn main() {
    println!("| Arena | Down, B/s | Up, B/s | Events/s | Host, µs/tick |\n|---|---|---|---|---|");
    report("8 firing, longest names", &bytes_per_second_under_fire(&longest_name(), SECONDS).1);
    report("8 firing, 8-letter names", &bytes_per_second_under_fire("Somebody", SECONDS).1);
    for (title, guests, are_bots) in
        [("8 bots", 8, true), ("2 bots", 2, true), ("8 idle", 8, false)]
    {
        let mut network = Network::new(ArenaHost::new(1), 150, 20);
        for place in 0..guests {
            network.join(place, "Somebody");
            network.clients[place].controls.take_if(|_| are_bots);
        }
        network.run(SECONDS * 1000);
        report(title, &network);
    }
}

fn report(title: &str, network: &Network) {
    assert!(!network.is_decided(), "the round lasts for the whole measurement");
    let rate =
        |messages: &[String]| messages.iter().map(String::len).sum::<usize>() as u64 / SECONDS;
    let (down, up) = (rate(&network.updates), rate(&network.clients[0].sent));
    let events = network.events().len() as u64 / SECONDS;
    let micros = (0..50).map(|_| host_micros(network)).fold(f64::MAX, f64::min);
    println!("| {title} | {down} | {up} | {events} | {micros:.1} |");
}

/// Gives a new host the same guests' messages, and times all its work: reading, ticking and writing.
fn host_micros(network: &Network) -> f64 {
    let (mut host, mut record) = (ArenaHost::new(1), Vec::new());
    for (place, player) in network.clients[0].view.players.iter().enumerate() {
        host.join(place as u16, &actor(place), &player.name);
    }
    let (ticks, began) = (SECONDS as usize * 60, Instant::now());
    for tick in 0..ticks {
        for (place, client) in network.clients.iter().enumerate() {
            if let Some(request) = client.sent.get(tick / 3).filter(|_| tick % 3 == place % 3) {
                host.receive(place as u16, request).expect("a guest's message is well formed");
            }
        }
        host.tick(&mut record);
        record.clear();
        std::hint::black_box(host.take_update());
    }
    began.elapsed().as_secs_f64() * 1e6 / ticks as f64
}
