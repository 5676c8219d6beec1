//! Puts an input in RFC 8785 form.

use std::collections::BTreeMap;

use serde_json::value::RawValue;

/// Every integer of this many digits is exact as a double, and so is written as it stands.
const EXACT_DIGITS_MAX: usize = 15;

/// A round of Crossfire has thousands of distinct inputs, and the library takes microseconds for
/// each. Most need only their keys sorted.
pub fn canonical(json: &str) -> serde_json::Result<Box<RawValue>> {
    RawValue::from_string(sorted(json).map_or_else(|| serde_json_canonicalizer::pipe(json), Ok)?)
}

/// `None` unless it is an object whose keys and values are each in that form already.
fn sorted(json: &str) -> Option<String> {
    // A key with an escape cannot be borrowed.
    let fields: BTreeMap<&str, &RawValue> = serde_json::from_str(json).ok()?;
    let mut sorted = String::with_capacity(json.len());
    for (key, value) in fields {
        if !key.is_ascii() || !is_plain(value.get()) {
            return None;
        }
        sorted.extend([if sorted.is_empty() { "{\"" } else { ",\"" }, key, "\":", value.get()]);
    }
    (!sorted.is_empty()).then(|| sorted + "}")
}

fn is_plain(value: &str) -> bool {
    match value.as_bytes() {
        b"true" | b"false" | b"null" => true,
        b"-0" => false,
        [b'"', text @ ..] => !text.contains(&b'\\'),
        [b'-', digits @ ..] | digits => {
            digits.len() <= EXACT_DIGITS_MAX && digits.iter().all(u8::is_ascii_digit)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_shortcut_agrees_with_the_library() {
        let keys = ["a", "b", "B", "ab", "", "é", "\\u0061", "😀", "\u{ff5e}", "\u{7f}", "\\n"];
        let values = r#"0 -0 -7 1.0 1e2 999999999999999 9007199254740993 true false null "" "jab"
            "é" "\u00e9" "\/" "\n" [] [1.0] {} {"b":1,"a":2}"#;
        let values = Vec::from_iter(values.split_whitespace());
        let (mut dice, mut shortcuts) = (fastrand::Rng::with_seed(1), 0);
        for _ in 0..3000 {
            let fields = (0..dice.usize(..4)).map(|_| {
                format!("\"{}\" : {}", dice.choice(keys).unwrap(), dice.choice(&values).unwrap())
            });
            let json = format!("{{ {} }}", Vec::from_iter(fields).join(" ,"));
            let expected = serde_json_canonicalizer::pipe(&json).unwrap();
            assert_eq!(canonical(&json).unwrap().get(), expected, "{json}");
            shortcuts += usize::from(sorted(&json).is_some());
        }
        assert!(shortcuts > 100, "{shortcuts}");
    }
}
