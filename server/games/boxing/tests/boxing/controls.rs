//! Reading, merging and latching a player's input.

use ringside_boxing::{Controls, Guard, Strike};
use ringside_engine::Input;
use serde_json::{Value, from_value, json};

use crate::bout::*;

fn valid() -> Value {
    json!({"move": -1, "guard": "low", "strike": "uppercut", "slip": true})
}

const EVERYTHING: Controls =
    Controls { guard: Guard::Low, strike: Some(Strike::Uppercut), slip: true, ..LEFT };

fn check_refused(field: &str, value: Value, cause: &str) {
    let mut input = valid();
    input[field] = value;
    let error = from_value::<Controls>(input).unwrap_err().to_string();
    assert!(error.contains(cause), "{field}: {error}");
}

#[test]
fn controls_have_the_public_shape() {
    assert_eq!(from_value::<Controls>(valid()).unwrap(), EVERYTHING);
    assert_eq!(json!(EVERYTHING), valid());
    let neutral = json!({"move": 0, "guard": "none", "strike": null, "slip": false});
    assert_eq!(from_value::<Controls>(neutral).unwrap(), IDLE);
}

#[test]
fn a_value_out_of_range_is_refused_with_its_cause() {
    for value in json!([2, -2, 257, u64::MAX, 0.5, "1", true, null]).as_array().unwrap() {
        check_refused("move", value.clone(), "a move of -1, 0 or 1");
    }
    check_refused("guard", json!("High"), "`none`, `high`, `low`");
    check_refused("strike", json!("kick"), "`jab`, `cross`, `hook`, `uppercut`");
    check_refused("slip", json!(1), "a boolean");
}

#[test]
fn a_client_cannot_send_state() {
    for field in ["x", "damage", "health", "stamina", "clock", "winner"] {
        check_refused(field, json!(1), &format!("unknown field `{field}`"));
    }
}

#[test]
fn every_field_is_required() {
    for field in ["move", "guard", "strike", "slip"] {
        let mut input = valid();
        input.as_object_mut().unwrap().remove(field);
        let error = from_value::<Controls>(input).unwrap_err();
        assert_eq!(error.to_string(), format!("missing field `{field}`"));
    }
}

#[test]
fn only_movement_and_guard_stay_held() {
    assert_eq!(EVERYTHING.held(), Controls { guard: Guard::Low, ..LEFT });
}

#[test]
fn a_merge_takes_the_newest_held_controls_and_the_first_strike_and_loses_no_impulse() {
    let impulses = Controls { strike: EVERYTHING.strike, ..SLIP };
    assert_eq!(EVERYTHING.merge(IDLE), impulses);
    assert_eq!(EVERYTHING.merge(throw(Strike::Jab)), impulses);
    assert_eq!(RIGHT.merge(EVERYTHING), EVERYTHING);
}
