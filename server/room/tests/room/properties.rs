//! What must hold of every match, under random frames, drops, stalls and commit delays.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use ringside_boxing::{Controls, Fight, Footwork, Guard, Phase, Setup, Strike};
use ringside_engine::{Game, Seat, Simulation};
use ringside_room::CloseCode;
use serde_json::{Value, json};

use crate::ring::*;

#[derive(Clone, Debug)]
enum Happening {
    Frame(Seat, Controls),
    StaleFrame(Seat, Controls),
    Garbage(Seat),
    Drop(Seat),
    Connect(Seat),
    Beats(u64),
    Stall(u64),
    Commit,
}

/// Leans towards walking in and punching, so that many fights reach a knockout.
fn frame() -> impl Strategy<Value = (Seat, Controls)> {
    let guard = prop_oneof![8 => Just(Guard::None), 1 => Just(Guard::High), 1 => Just(Guard::Low)];
    let strike = prop::option::of(prop::sample::select(&Strike::ALL[..]));
    (0..2_u16, 0..8_usize, guard, strike, prop::bool::weighted(0.05)).prop_map(
        |(seat, way, guard, strike, slip)| {
            let ways = [Footwork::Right, Footwork::Left, Footwork::Still];
            let footwork = *ways.get(way).unwrap_or(&ways[usize::from(seat)]);
            (seat, Controls { footwork, guard, strike, slip })
        },
    )
}

fn happening() -> impl Strategy<Value = Happening> {
    prop_oneof![
        400 => frame().prop_map(|(seat, input)| Happening::Frame(seat, input)),
        20 => frame().prop_map(|(seat, input)| Happening::StaleFrame(seat, input)),
        1 => (0..2_u16).prop_map(Happening::Garbage),
        3 => (0..2_u16).prop_map(Happening::Drop),
        30 => (0..2_u16).prop_map(Happening::Connect),
        300 => (1..10_u64).prop_map(Happening::Beats),
        5 => (0..2050_u64).prop_map(Happening::Stall),
        40 => Just(Happening::Commit),
    ]
}

/// Plays until the happenings or the match run out, and commits the result.
fn play(happenings: Vec<Happening>) -> Ring {
    let mut ring = Ring::started();
    ring.is_storage_away = true;
    for happening in happenings {
        match happening {
            Happening::Frame(seat, input) => drop(ring.send(seat, input)),
            Happening::StaleFrame(seat, input) => ring.send_as(seat, 1, input),
            Happening::Garbage(seat) => ring.send_text(seat, "garbage"),
            Happening::Drop(seat) => ring.disconnect(seat),
            Happening::Connect(seat) => ring.connect(seat),
            Happening::Beats(beats) => ring.run(beats * BEAT_MS),
            Happening::Stall(ms) => ring.stall(ms),
            Happening::Commit if ring.decision().is_some() => break,
            Happening::Commit if ring.in_flight.is_some() => ring.commit(),
            Happening::Commit => {}
        }
        check_nothing_is_given_away(&mut ring);
    }
    ring.room.handle_leave(0);
    ring.connect(1);
    while ring.decision().is_none() {
        if ring.in_flight.is_some() {
            ring.commit();
        }
        ring.beat();
    }
    check_nothing_is_given_away(&mut ring);
    ring.commit();
    ring
}

fn check_nothing_is_given_away(ring: &mut Ring) {
    for snapshot in ring.clients.iter_mut().flat_map(|client| client.snapshots.drain(..)) {
        let room = &snapshot["room"];
        assert_eq!((&room["result"], &room["status"]), (&Value::Null, &json!("playing")));
        let shown: Fight = serde_json::from_value(room["state"].clone()).unwrap();
        assert_eq!(shown, state_at(shown.tick));
        assert_ne!(shown.phase, Phase::Over);
    }
}

fn check_log(ring: &Ring) {
    let mut checkpoint = Simulation::<Fight>::new(&Setup {}).checkpoint();
    for append in &ring.log {
        let mut replayed = Simulation::<Fight>::restore(&checkpoint).unwrap();
        assert_eq!(replayed.state().tick, append.from_tick, "the log has a gap");
        let events = events_of(append);
        assert!(events.iter().all(|event| (append.from_tick..append.tick).contains(&event.tick)));
        let check = |state: &Fight| assert_eq!(*state, state_at(state.tick));
        replayed.replay(&events, append.tick, check).unwrap();
        checkpoint = replayed.checkpoint();
        assert_eq!(checkpoint, append.checkpoint);
    }
    assert_eq!(ring.committed_tick(), ring.tick());

    let events: Vec<_> = ring.log.iter().flat_map(events_of).collect();
    assert!(events.is_sorted_by(|a, b| (a.tick, a.seat) < (b.tick, b.seat)));
    for seat in 0..2 {
        let own = events.iter().filter(|event| event.seat == seat);
        let rises = own.is_sorted_by(|a, b| a.seq < b.seq || (a.seq, NEUTRAL) == (b.seq, b.input));
        assert!(rises, "only an expiry repeats a seq");
    }
}

#[test]
fn the_log_replays_to_every_live_state_and_no_result_shows_before_its_commit() {
    let config = ProptestConfig {
        cases: 40,
        rng_seed: RngSeed::Fixed(20),
        failure_persistence: None,
        ..ProptestConfig::default()
    };
    let knockouts = std::cell::Cell::new(0);
    proptest!(config, |(happenings in prop::collection::vec(happening(), 0..1500))| {
        let mut ring = play(happenings);
        check_log(&ring);
        let last = ring.client(1).snapshots.pop().unwrap();
        prop_assert_eq!(ring.close_code(1), Some(CloseCode::MatchOver));
        if let Some(result) = state_at(ring.tick()).finish() {
            prop_assert_eq!(&last["room"]["result"], &json!(result));
            knockouts.set(knockouts.get() + 1);
        }
    });
    assert!(knockouts.get() >= 5, "only {} fights reached a deciding tick", knockouts.get());
}
