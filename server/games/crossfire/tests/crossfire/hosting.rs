//! An arena's life: members, rounds, results and names.

use ringside_crossfire::{ArenaHost, Phase, View};
use ringside_engine::{Host, MatchResult, Outcome, Record, VoidReason};

use crate::network::{Network, actor};

fn view(network: &Network) -> &View {
    &network.clients[0].view
}

/// A bot beats a guest who stands still. The round has been decided, and nothing more.
fn decided(host: ArenaHost) -> Network {
    let mut network = Network::new(host, 0, 0);
    network.join(0, "Still");
    network.join(1, "Hunter");
    network.clients[1].controls = None;
    network.until(200_000, Network::is_decided);
    network
}

#[test]
fn a_lone_player_moves_about_outside_any_round() {
    let mut network = Network::of(1, 0, 50, 0);
    let start = network.player(0).body.at;
    network.hold(0, 1, 0, true);
    network.run(500);
    assert_eq!((view(&network).phase, view(&network).round), (Phase::Alone, 0));
    assert_ne!(network.player(0).body.at, start);
    assert!(network.record.is_empty());
}

#[test]
fn a_lone_player_outlasts_the_time_limit() {
    let (mut host, mut record) = (ArenaHost::new(0), Vec::new());
    host.join(0, &actor(0), "Patient");
    (0..54_010).for_each(|_| host.tick(&mut record));
    assert!(record.is_empty() && host.simulation().state().players[0].is_some());
    assert_eq!(host.simulation().state().tick, 10);
}

#[test]
fn the_second_member_starts_a_round_and_the_third_joins_it() {
    let mut network = Network::of(1, 0, 50, 0);
    for place in [1, 2] {
        network.join(place, "Late");
        network.run(200);
    }
    use Record::{Applied, Began, Seated};
    assert!(matches!(
        network.record[..],
        [
            Began(_),
            Seated { seat: 0, place: 0 },
            Seated { seat: 1, place: 1 },
            Applied(_),
            Applied(_),
            Seated { seat: 2, place: 2 },
            Applied(_)
        ]
    ));
    assert_eq!((view(&network).phase, view(&network).players.len()), (Phase::Playing, 3));
}

#[test]
fn a_new_link_keeps_its_seat_and_a_return_after_leaving_gets_a_fresh_one() {
    let mut network = Network::of(2, 0, 50, 0);
    network.join(1, "Reloaded");
    network.run(200);
    assert_eq!(network.drawn(0, 1).seat, 1);
    network.host.leave(1);
    network.join(1, "Returned");
    network.run(200);
    assert_eq!((network.drawn(0, 1).seat, &*network.drawn(0, 1).name), (2, "Returned"));
}

#[test]
fn past_a_thousand_seats_a_joiner_waits_for_the_next_round() {
    let mut network = Network::of(2, 0, 0, 0);
    for visitor in 2..1000 {
        network.host.join(2, &actor(1000 + visitor), "Visitor");
        network.host.tick(&mut network.record);
    }
    network.join(2, "Waiting");
    network.run(200);
    let waiting = &network.clients[2].view;
    assert_eq!((network.arena().seats, waiting.me, waiting.players.len()), (1000, None, 2));
    network.host.suspend();
    network.host.announce(&MatchResult::void(VoidReason::Closed));
    network.run(5200);
    assert_eq!(network.clients[2].view.me, Some(2));
}

#[test]
fn nothing_shows_a_result_before_it_is_announced() {
    let mut network = decided(ArenaHost::new(1));
    assert_eq!(network.player(1).status.score, 7);
    // A reload and a newcomer both draw keyframes.
    network.join(0, "Still");
    network.join(2, "Newcomer");
    network.run(3000);
    for client in &network.clients {
        let view = &client.view;
        assert_eq!((view.phase, &view.result), (Phase::Stopped, &None));
        assert_eq!((view.players[1].score, view.players[0].health), (6, 1));
    }
    assert!(network.is_decided(), "a stopped round records nothing more");
    assert!(!network.updates.iter().any(|update| update.contains("winner")));

    network.host.announce(&MatchResult::win(1, "eliminations"));
    network.run(100);
    let result = view(&network).result.as_ref().unwrap();
    assert_eq!((result.winner, &*result.winner_name), (Some(1), "Hunter"));
    assert_eq!(network.drawn(0, 1).score, 7);
}

#[test]
fn a_suspended_round_stands_still_and_can_be_announced_void() {
    let mut network = Network::of(2, 0, 50, 0);
    network.hold(0, 1, 0, true);
    network.host.suspend();
    let stopped = network.arena().clone();
    network.run(500);
    network.host.announce(&MatchResult::void(VoidReason::StorageUnavailable));
    network.run(200);
    let result = view(&network).result.as_ref().unwrap();
    assert_eq!((result.outcome, &*result.reason), (Outcome::Void, "storage_unavailable"));
    assert_eq!(*network.arena(), stopped);
}

#[test]
fn five_seconds_after_the_announcement_comes_a_round_or_free_play() {
    for (stays, phase, round) in [(true, Phase::Playing, 2), (false, Phase::Alone, 1)] {
        let mut network = Network::of(2, 0, 0, 0);
        network.host.suspend();
        network.run(2000);
        network.host.announce(&MatchResult::draw("time_limit"));
        if !stays {
            network.host.leave(1);
        }
        network.run(2000);
        assert!(view(&network).restart_ms.unwrap().abs_diff(3000) < 40);
        assert_eq!(network.until(4000, |network| network.arena().tick == 1), 3000);
        network.run(100);
        assert_eq!((view(&network).phase, view(&network).round), (phase, round));
    }
}

#[test]
fn a_host_in_a_tab_announces_by_itself_and_the_winners_name_outlasts_it() {
    let mut network = decided(ArenaHost::in_tab(1));
    network.run(100);
    assert_eq!(view(&network).feed.last().map(|hit| (hit.by, hit.victim)), Some((1, 0)));
    network.host.leave(1);
    network.run(100);
    assert_eq!(view(&network).result.as_ref().unwrap().winner_name, "Hunter");
    assert_eq!(view(&network).players.len(), 1);
}

#[test]
fn only_a_host_in_a_tab_takes_names_from_guests_and_then_as_short_plain_text() {
    let offered = format!("  <b>Zoë\u{202e}\n{}", "x".repeat(99));
    let plain = format!("<b>Zoë{}", "x".repeat(26));
    for (host, name) in [(ArenaHost::in_tab(0), &*plain), (ArenaHost::new(0), "Guest")] {
        let mut network = Network::new(host, 50, 0);
        network.join(0, "");
        network.clients[0].bot.guest.set_name(&offered);
        network.run(300);
        assert_eq!(network.drawn(0, 0).name, name);
        network.host.rename(0, "Renamed");
        network.clients[0].bot.guest.set_name("Renamed");
        network.run(1100);
        assert_eq!(network.drawn(0, 0).name, "Renamed");
    }
}

#[test]
fn a_guest_on_a_slow_display_still_gives_its_name() {
    let mut guest = ringside_crossfire::Guest::new(&crate::network::actor(0));
    guest.set_name("Slow");
    let mut host = ArenaHost::in_tab(1);
    host.join(0, &crate::network::actor(0), "");
    let mut view = ringside_crossfire::View::default();
    for frame in 1..=60 {
        let now_us = frame * 100_000;
        (0..6).for_each(|_| host.tick(&mut Vec::new()));
        guest.receive(&host.take_update().unwrap(), now_us).unwrap();
        view = guest.frame(now_us, ringside_crossfire::Command::default());
        if let Some(message) = guest.take_message(now_us) {
            host.receive(0, &message).unwrap();
        }
    }
    assert_eq!(view.players[0].name, "Slow");
}
