//! What a frame may hold, and the close for one that holds anything else.

use ringside_room::{CloseCode, Hello};
use serde_json::{Value, json};

use crate::ring::*;

fn valid() -> Value {
    json!({"type": "input", "seq": 1, "input": JAB})
}

fn with(field: &str, value: Value) -> Value {
    let mut frame = valid();
    *field.split('.').fold(&mut frame, |object, key| &mut object[key]) = value;
    frame
}

#[track_caller]
fn check_refused(frame: impl ToString, cause: &str) {
    let frame = frame.to_string();
    let mut ring = Ring::started();
    ring.send_text(0, &frame);
    ring.send_as(0, 2, CROSS);
    assert_eq!(ring.events(), [], "{frame}");
    let close = ring.client(0).close.clone().expect(&frame);
    assert_eq!(close.code, CloseCode::Malformed, "{frame}");
    assert!(close.reason.contains(cause) && close.reason.len() <= 123, "{frame}: {close:?}");
    assert_eq!(ring.snapshot(1)["connected"], json!([false, true]));
}

#[test]
fn a_frame_is_one_json_object() {
    for frame in ["", "jab", "null", "7", "{", &format!("{0}{0}", valid()), &"[".repeat(1000)] {
        check_refused(frame, "bad input frame");
    }
    check_refused(json!(["input", 1, JAB]), "an object");
    check_refused(with("input", json!([0, "none", null, false])), "an object");
}

#[test]
fn a_client_cannot_report_position_damage_health_stamina_clock_or_winner() {
    for field in ["x", "damage", "health", "stamina", "clock", "winner"] {
        check_refused(with(field, json!(1)), field);
        check_refused(with(&format!("input.{field}"), json!(1)), field);
    }
}

#[test]
fn every_field_is_required_once() {
    for field in ["type", "seq", "input", "move", "guard", "strike", "slip"] {
        let mut frame = valid();
        frame["input"].as_object_mut().unwrap().remove(field);
        frame.as_object_mut().unwrap().remove(field);
        check_refused(frame, field);
    }
    check_refused(valid().to_string().replacen('{', r#"{"seq":2,"#, 1), "duplicate");
}

#[test]
fn values_out_of_range_are_refused() {
    for direction in [json!(2), json!(-2), json!(900), json!(0.5), json!("1"), json!(null)] {
        check_refused(with("input.move", direction), "-1, 0 or 1");
    }
    check_refused(with("input.guard", json!("HIGH")), "HIGH");
    check_refused(with("input.strike", json!("kick")), "kick");
    check_refused(with("input.slip", json!(1)), "boolean");
    check_refused(with("type", json!("hello")), "hello");
}

#[test]
fn a_name_is_a_string_and_not_an_object_with_that_key() {
    check_refused(with("input.guard", json!({"high": null})), "string");
    check_refused(with("input.strike", json!({"jab": null})), "string");
    check_refused(with("type", json!({"input": null})), "bad input frame");
}

#[test]
fn seq_runs_from_one_to_the_largest_exact_javascript_integer() {
    let largest = (1_u64 << 53) - 1;
    for seq in [json!(0), json!(largest + 1), json!(-1), json!(1.5), json!("1"), json!(1e30)] {
        check_refused(with("seq", seq), "seq");
    }
    let mut ring = Ring::started();
    ring.send_as(0, largest, JAB);
    assert_eq!(ring.snapshot(0)["ack"], largest);
    assert_eq!(ring.events(), [(0, 0, largest, JAB)]);
}

#[test]
fn a_frame_that_repeats_all_but_its_seq_is_judged_as_if_it_were_the_first() {
    let frame = |seq: &str| valid().to_string().replace(r#""seq":1"#, &format!(r#""seq":{seq}"#));
    let long = format!("{}2", " ".repeat(1024));
    let seqs = ["2", "10", " 2 ", "0", "02", "+2", "-2", "2.0", "", "9007199254740992", &long];
    for seq in seqs.into_iter().chain([r#"2,"seq":3"#, r#"2,"health":100"#]) {
        let [first, repeat] = [false, true].map(|is_repeat| {
            let mut ring = Ring::started();
            ring.send_text(0, if is_repeat { frame("1") } else { frame("1") + " " });
            ring.send_text(0, frame(seq));
            (ring.events(), ring.client(0).close.clone().map(|close| close.reason))
        });
        assert_eq!(repeat, first, "{seq}");
        assert_eq!(repeat.1.is_none(), seqs[..3].contains(&seq), "{seq}");
    }
}

#[test]
fn a_frame_too_long_to_remember_is_not_mistaken_for_its_beginning() {
    let head = r#"{"type":"input","seq":"#;
    let mut ring = Ring::started();
    ring.send_text(0, format!(r#"{head}1,"input":{}{:200}}}"#, json!(JAB), ""));
    assert_eq!(ring.events(), [(0, 0, 1, JAB)]);
    ring.send_text(0, format!("{head}2"));
    ring.events();
    assert_eq!(ring.client(0).close.as_ref().map(|close| close.code), Some(CloseCode::Malformed));
}

#[test]
fn a_frame_holds_at_most_1024_bytes() {
    let mut ring = Ring::started();
    ring.send_text(0, format!("{:1024}", valid().to_string()));
    assert_eq!(ring.events(), [(0, 0, 1, JAB)]);
    check_refused(format!("{:1025}", valid().to_string()), "1 KiB");
}

#[test]
fn a_long_reason_is_cut_between_characters() {
    for padding in ["", "a", "aa", "aaa"] {
        check_refused(with(&format!("{padding}{}", "🥊".repeat(99)), json!(1)), "🥊");
    }
}

#[test]
fn a_hello_has_a_type_a_room_a_token_and_nothing_else() {
    let hello = Hello::parse(r#"{"token":"t","room":"r","type":"hello"}"#).unwrap();
    assert_eq!((&*hello.room, &*hello.token), ("r", "t"));
    for frame in [
        valid(),
        json!(["hello", "r", "t"]),
        json!({"type": "hello", "room": "r"}),
        json!({"type": "hello", "room": 1, "token": "t"}),
        json!({"type": "hello", "room": "r", "token": "t", "seat": 0}),
        json!({"type": "hello", "room": "r", "token": "t".repeat(1024)}),
    ] {
        let code = Hello::parse(&frame.to_string()).err().map(|close| close.code);
        assert_eq!(code, Some(CloseCode::Malformed), "{frame}");
    }
}
