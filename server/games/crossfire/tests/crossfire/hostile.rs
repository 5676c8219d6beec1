//! Neither side trusts the other's messages.

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use ringside_crossfire::{ArenaHost, Bot, Dice, Guest};
use ringside_engine::Host;
use serde_json::{Value, json};

use crate::network::{Network, actor};

fn pick<'a, T>(dice: &mut Dice, options: &'a [T]) -> &'a T {
    &options[dice.between(0, options.len() as i32 - 1) as usize]
}

fn mutate_bytes(dice: &mut Dice, bytes: &mut Vec<u8>) {
    let at = dice.between(0, bytes.len() as i32 - 1) as usize;
    match dice.between(0, 5) {
        0 => bytes.truncate(at),
        // The largest varints of 16 and 32 bits.
        1 => _ = bytes.splice(at..=at, [0xff, 0xff, 0x03]),
        2 => _ = bytes.splice(at..=at, [0xff, 0xff, 0xff, 0xff, 0x0f]),
        _ => bytes[at] = (dice.bits() >> 24) as u8,
    }
}

/// Replaces one value, at any depth.
fn mutate_value(dice: &mut Dice, value: &mut Value) {
    let mut children: Vec<_> = match value {
        Value::Array(items) => items.iter_mut().collect(),
        Value::Object(fields) => fields.values_mut().collect(),
        _ => Vec::new(),
    };
    if !children.is_empty() && dice.between(0, 9) > 0 {
        let child = dice.between(0, children.len() as i32 - 1) as usize;
        return mutate_value(dice, children[child]);
    }
    let long = "\u{202e}\n é".repeat(99);
    let odd =
        json!([null, 0, -1, 33, 255, 1024, u32::MAX - 3, u32::MAX, 1e300, long, [], {}, "over"]);
    *value = pick(dice, odd.as_array().unwrap()).clone();
}

fn mutated(dice: &mut Dice, message: &str) -> String {
    let mut value: Value = serde_json::from_str(message).unwrap();
    match (dice.between(0, 5), value["data"].as_str()) {
        (0, _) => {
            let mut bytes = message.as_bytes().to_vec();
            mutate_bytes(dice, &mut bytes);
            return String::from_utf8_lossy(&bytes).into_owned();
        }
        (2.., Some(data)) => {
            let mut bytes = STANDARD_NO_PAD.decode(data).unwrap();
            mutate_bytes(dice, &mut bytes);
            value["data"] = STANDARD_NO_PAD.encode(bytes).into();
        }
        _ => mutate_value(dice, &mut value),
    }
    value.to_string()
}

fn traffic() -> Network {
    let mut network = Network::brawl(0, "Bot");
    network.run(6000);
    network.host.announce(&ringside_engine::MatchResult::win(0, "eliminations"));
    network.run(200);
    network
}

#[test]
fn a_guest_survives_mutated_updates_and_its_view_stays_bounded() {
    let (updates, mut dice) = (traffic().updates, Dice(0));
    let (mut bot, mut now_us, mut answers) = (Bot::new(&actor(0), 0), 0, [0; 2]);
    for update in updates.iter().cycle().take(20_000) {
        let is_mutated = update.contains("keyframe") || dice.between(0, 3) == 0;
        let message = if is_mutated { mutated(&mut dice, update) } else { update.clone() };
        now_us += pick(&mut dice, &[0, 1, 16_000, 50_000, 50_000, 3_000_000]);
        let is_refused = bot.guest.receive(&message, now_us).is_err();
        if is_refused {
            bot.guest.receive(update, now_us).unwrap();
        }
        answers[usize::from(is_refused)] += u32::from(is_mutated);
        let view = bot.frame(now_us);
        assert!(view.bullets.len() < 300 && view.hits.len() <= 256 && view.feed.len() <= 5);
        assert!(view.bullets.iter().all(|bullet| view.player(bullet.owner).is_some()));
        for player in &view.players {
            assert!(player.place < 8 && player.health <= 4);
            assert!((1..=32).contains(&player.name.chars().count()));
            assert!(!player.name.contains(['\n', '\u{202e}']));
        }
        assert!(bot.guest.take_message(now_us).is_none_or(|message| message.len() < 1024));
    }
    assert!(answers.iter().all(|&count| count > 1000), "taken and refused: {answers:?}");
}

#[test]
fn a_guest_refuses_to_hoard_bullets() {
    let keyframe = |shots: &[u8], count: usize| {
        let data = [&[3, 3, 3, 0, 0], shots, &vec![0; 7 * count], &[0, 0]].concat();
        let mut message: Value = serde_json::from_str(&Network::of(1, 0, 0, 0).updates[0]).unwrap();
        message["data"] = STANDARD_NO_PAD.encode(data).into();
        Guest::new(&actor(0)).receive(&message.to_string(), 0)
    };
    assert_eq!(keyframe(&[0x80, 2], 256), Ok(()));
    assert!(keyframe(&[0x81, 2], 257).unwrap_err().contains("at most 256 bullets"));
    assert!(keyframe(&[0xff, 0xff, 0xff, 0xff, 0x0f], 1).unwrap_err().contains("scene"));
    assert!(keyframe(&[0x80, 0x10], 2048).unwrap_err().contains("at most 16384 bytes"));
}

#[test]
fn a_host_survives_mutated_requests_and_the_other_guest_is_unharmed() {
    let (mut requests, mut dice) = (traffic().clients.remove(1).sent, Dice(0));
    requests.push(json!({"type": "profile", "name": "Name"}).to_string());
    let mut network = Network::new(ArenaHost::in_tab(0), 50, 0);
    network.join(0, "Honest");
    network.hold(0, 5, 0, false);
    let mut answers = [0; 2];
    for (index, request) in requests.iter().cycle().take(20_000).enumerate() {
        network.host.join(1, &actor(100 + index / 50), "");
        let answer = network.host.receive(1, &mutated(&mut dice, request));
        answers[usize::from(answer.is_err())] += 1;
        network.run(1);
    }
    assert!(answers.iter().all(|&count| count > 1000), "taken and refused: {answers:?}");
    assert_eq!(network.clients[0].bot.guest.corrections(), 0);
    for input in network.events().iter().map(|event| event.input) {
        assert!(input.walk <= 32 && input.aim < 1024 && input.steps <= 2 && input.rewind <= 12);
    }
}

#[test]
fn a_host_names_the_cause_of_a_refusal() {
    let input =
        |seq: u32, commands: Value| json!({"type": "input", "seq": seq, "commands": commands});
    for (message, cause) in [
        (input(0, json!([])), "seq must be at least 1"),
        (input(u32::MAX, json!([[0, 0, false]])), "below 2^32"),
        (input(1, json!([[33, 0, false]])), "walk must be at most 32"),
        (input(1, json!([[0, 1024, false]])), "aim below 1024"),
        (input(1, json!(vec![(0, 0, false); 33])), "at most 32 commands"),
        (json!({"type": "profile", "name": "x".repeat(1000)}), "at most 1024 bytes"),
        (json!({"type": "input", "x": 1}), "unknown field `x`"),
        (json!({"type": "keyframe"}), "expected an input"),
    ] {
        let refusal = ArenaHost::new(0).receive(0, &message.to_string()).unwrap_err();
        assert!(refusal.contains(cause), "{refusal}");
    }
}
