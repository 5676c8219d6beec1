//! Slow, broken and new links, and what they cost.

use ringside_crossfire::{ArenaHost, Guest, Phase};
use ringside_engine::Host;

use crate::network::{Network, actor, bytes_per_second_under_fire, longest_name};
use crate::rewind::facing;

fn keyframes(updates: &[String]) -> usize {
    updates.iter().filter(|update| update.starts_with(r#"{"type":"keyframe""#)).count()
}

/// Guest 1 stops, and then everybody agrees where it is.
#[track_caller]
fn check_settles(network: &mut Network) {
    network.hold(1, 0, 0, false);
    network.run(1200);
    let at = network.player(1).body.at;
    assert_eq!([network.drawn(0, 1).at(), network.drawn(1, 1).at()], [at; 2]);
}

/// Guest 1's key reaches the host within a one-way trip and a few batches.
#[track_caller]
fn check_responds(network: &mut Network) {
    let at = network.player(1).body.at;
    network.hold(1, 25, 0, false);
    network.until(300, |network| network.player(1).body.at.y < at.y);
    check_settles(network);
}

fn walking() -> Network {
    let mut network = facing(150, 20);
    network.hold(1, 9, 0, false);
    network.run(300);
    network
}

#[test]
fn eight_players_firing_under_the_longest_names_cost_a_guest_under_6_kb_a_second() {
    let (bytes, network) = bytes_per_second_under_fire(&longest_name(), 15);
    assert_eq!(network.clients[0].view.phase, Phase::Playing);
    assert!(network.arena().players.iter().flatten().all(|player| player.body.shots > 40));
    assert!(bytes < 5500, "{bytes} bytes a second");
}

#[test]
fn a_host_sends_twenty_updates_a_second_and_one_is_a_keyframe() {
    let mut network = Network::of(2, 0, 150, 20);
    network.updates.clear();
    network.run(10_000);
    assert_eq!((network.updates.len(), keyframes(&network.updates)), (200, 10));
}

#[test]
fn a_guest_sends_about_twenty_messages_a_second_at_any_refresh_rate() {
    for frames_per_second in [30, 60, 75, 144, 1000] {
        let mut network = Network::of(2, 0, 150, 20);
        network.clients[0].frames_per_second = frames_per_second;
        network.clients[0].bot.guest.set_name("A name that the server ignores");
        network.clients[0].sent.clear();
        network.run(10_000);
        let sent = network.clients[0].sent.len();
        assert!((150..=210).contains(&sent), "{sent} at {frames_per_second} Hz");
    }
}

#[test]
fn a_late_joiner_sees_the_round_as_it_stands_in_its_first_update() {
    let mut network = Network::brawl(0, "Bot");
    network.run(10_020);
    network.join(7, "Late");
    assert_eq!(network.frame(7).phase, Phase::Connecting);
    network.until(170, |network| !network.clients[7].view.awaiting_keyframe);
    network.is_send_in_flight = true;
    network.run(200);
    let facts = |viewer: usize| {
        let view = &network.clients[viewer].view;
        let players = view.players.iter().map(|it| (it.name.clone(), it.health, it.score));
        (players.collect::<Vec<_>>(), view.feed.iter().map(|hit| hit.id).collect::<Vec<_>>())
    };
    assert_eq!(facts(7), facts(0));
    assert!(!facts(7).1.is_empty());
}

#[test]
fn deltas_keep_a_guest_in_step_with_the_host() {
    let mut network = Network::brawl(5, "Bot");
    network.run(2000);
    let mut follower = Guest::new("an onlooker");
    let mut followed = 0;
    for _ in 0..300 {
        let sent = network.updates.len();
        network.until(60, |network| network.updates.len() > sent);
        let now_us = u64::from(network.arena().tick) * 50_000 / 3;
        for update in &network.updates[std::mem::replace(&mut followed, sent + 1)..] {
            follower.receive(update, now_us).unwrap();
        }
        let view = follower.frame(now_us, Default::default());
        let statuses = network.arena().players.iter().flatten().map(|it| it.status);
        let drawn = view.players.iter().map(|it| (it.health, it.score, it.life));
        assert!(drawn.eq(statuses.map(|it| (it.health, it.score, it.life))));
        let mut flying = network.arena().bullets.iter().map(|it| [it.shot.owner, it.shot.number]);
        assert!(view.bullets.iter().all(|drawn| flying.any(|id| id == drawn.id.to_be_bytes())));
    }
}

#[test]
fn a_guest_that_misses_an_update_waits_for_a_keyframe_and_keeps_moving() {
    let mut network = walking();
    network.clients[1].loses_updates = true;
    network.run(60);
    network.clients[1].loses_updates = false;
    network.until(200, |network| network.clients[1].view.awaiting_keyframe);
    let y = network.drawn(1, 1).y;
    network.until(1000, |network| !network.clients[1].view.awaiting_keyframe);
    assert!(network.drawn(1, 1).y > y);
    check_settles(&mut network);
    assert_eq!(network.clients[1].bot.guest.corrections(), 0);
}

#[test]
fn after_a_slow_send_one_delta_covers_the_gap() {
    let mut network = walking();
    network.is_send_in_flight = true;
    network.run(400);
    network.is_send_in_flight = false;
    network.updates.clear();
    network.run(40);
    assert_eq!((network.updates.len(), keyframes(&network.updates)), (1, 0));
    for _ in 0..30 {
        assert!(!network.frame(0).awaiting_keyframe);
    }
    check_settles(&mut network);
}

#[test]
fn a_guests_send_that_stalls_for_a_quarter_second_needs_no_correction() {
    let mut network = walking();
    network.clients[1].is_send_in_flight = true;
    network.run(250);
    network.clients[1].is_send_in_flight = false;
    network.run(2000);
    check_settles(&mut network);
    assert_eq!(network.clients[1].bot.guest.corrections(), 0);
}

#[test]
fn a_long_stall_leaves_no_backlog_and_no_oversized_batch() {
    let mut network = walking();
    network.hold(1, 32, 1023, false);
    network.clients[1].is_send_in_flight = true;
    network.run(5000);
    network.clients[1].is_send_in_flight = false;
    network.run(1500);
    assert!(network.clients[1].sent.iter().all(|message| message.len() < 1024));
    check_responds(&mut network);
}

#[test]
fn batches_lost_in_a_reconnect_are_corrected_and_wedge_nothing() {
    for outage_ms in [100, 6000] {
        let mut network = walking();
        (network.clients[1].loses_requests, network.clients[1].loses_updates) = (true, true);
        network.run(outage_ms);
        (network.clients[1].loses_requests, network.clients[1].loses_updates) = (false, false);
        network.host.join(1, &actor(1), "Back");
        check_settles(&mut network);
        assert!(network.clients[1].bot.guest.corrections() > 0);
        check_responds(&mut network);
    }
}

#[test]
fn a_reloaded_guest_carries_on_from_the_acknowledged_seq() {
    let mut network = walking();
    network.join(1, "Reloaded");
    network.run(200);
    check_responds(&mut network);
    assert_eq!(network.clients[1].bot.guest.corrections(), 0);
}

#[test]
fn the_protocol_pages_examples_mean_what_it_says() {
    let page = include_str!("../../../../../docs/crossfire-protocol.md");
    let examples: Vec<_> = page.lines().filter(|line| line.starts_with(r#"{"type""#)).collect();
    let [input, profile, keyframe, delta] = examples[..] else { panic!("{examples:?}") };
    let (mut host, mut guest) = (ArenaHost::in_tab(0), Guest::new(&"a".repeat(64)));
    [input, profile].iter().for_each(|request| host.receive(0, request).unwrap());
    [keyframe, delta].iter().for_each(|update| guest.receive(update, 0).unwrap());
    // This guest never made the step that the delta shows, so the move is eased in.
    let view =
        (1..=30).map(|frame| guest.frame(frame * 16_000, Default::default())).last().unwrap();
    let me = view.own_player().unwrap();
    assert_eq!((&*me.name, me.x, me.y, me.protection_ms), ("Red", 3718, 1500, 0));
}
