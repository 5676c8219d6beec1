//! Writes the JSON that `serde_json` would, several times faster for the shapes that states have.
//!
//! Such a value is names and small numbers. `serde_json` scans each name for escapes and branches
//! on each number's length, and after a system call the processor guesses those branches badly.
//! Here a struct compiles to a straight run of stores. Other values go to `serde_json` whole.

use std::cell::RefCell;
use std::fmt::Error as OtherShape;

use serde::ser::{Impossible, SerializeSeq, SerializeStruct, SerializeTuple};
use serde::{Serialize, Serializer};

/// A power of two, so that wrapping around it is one instruction.
const BYTES_MAX: usize = 4096;
const WORD_BYTES_MAX: usize = 64;

thread_local! {
    static PRINTER: RefCell<Printer> =
        const { RefCell::new(Printer { bytes: [0; _], end: 0, other: Vec::new() }) };
}

/// Lends a value's JSON to `take`, which must not call this again.
///
/// # Panics
/// When `serde_json` refuses the value.
pub(crate) fn with_json<T>(value: &impl Serialize, take: impl FnOnce(&[u8]) -> T) -> T {
    PRINTER.with_borrow_mut(|printer| take(printer.print(value)))
}

struct Printer {
    /// Writing wraps around, which spares each word a check. What has wrapped is thrown away.
    bytes: [u8; BYTES_MAX + WORD_BYTES_MAX],
    end: usize,
    other: Vec<u8>,
}

type Printed<T = ()> = Result<T, OtherShape>;

impl Printer {
    fn print(&mut self, value: &impl Serialize) -> &[u8] {
        self.end = 0;
        if value.serialize(&mut *self).is_ok() && self.end < BYTES_MAX {
            return &self.bytes[..self.end];
        }
        self.other.clear();
        serde_json::to_writer(&mut self.other, value).expect("a game's values serialize");
        &self.other
    }

    /// Moves on by `count` bytes, and returns the place where they go.
    #[inline(always)]
    fn advance(&mut self, count: usize) -> &mut [u8] {
        let start = self.end % BYTES_MAX;
        self.end = self.end.wrapping_add(count);
        &mut self.bytes[start..start + WORD_BYTES_MAX]
    }

    #[inline(always)]
    fn word(&mut self, word: &str) -> Printed {
        self.advance(word.len())[..word.len()].copy_from_slice(word.as_bytes());
        Ok(())
    }

    /// `serde_json`'s raw values pose as structs, with a field whose name is not plain.
    #[inline(always)]
    fn name(&mut self, name: &'static str, after: &str) -> Printed {
        let is_plain = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
        let [inner, whole] = [1 + name.len(), 1 + name.len() + after.len()];
        if !is_plain || whole > WORD_BYTES_MAX {
            return Err(OtherShape);
        }
        let place = self.advance(whole);
        place[0] = b'"';
        place[1..inner].copy_from_slice(name.as_bytes());
        place[inner..whole].copy_from_slice(after.as_bytes());
        Ok(())
    }

    #[inline(always)]
    fn integer(&mut self, number: impl itoa::Integer + TryInto<usize>) -> Printed {
        let Some(&[digits @ .., count]) = number.try_into().ok().and_then(|it| SMALL.get(it))
        else {
            return self.long_integer(number);
        };
        self.advance(count.into())[..digits.len()].copy_from_slice(&digits);
        Ok(())
    }

    #[inline(never)]
    fn long_integer(&mut self, number: impl itoa::Integer) -> Printed {
        self.word(itoa::Buffer::new().format(number))
    }

    /// Each element is followed by a comma, and [`Self::close`] takes the last one back.
    #[inline(always)]
    fn element(&mut self, value: &(impl Serialize + ?Sized)) -> Printed {
        value.serialize(&mut *self)?;
        self.word(",")
    }

    #[inline(always)]
    fn close(&mut self, bracket: &str) -> Printed {
        self.end -= usize::from(self.bytes.get(self.end - 1) == Some(&b','));
        self.word(bracket)
    }
}

/// Each number's digits, and how many they are.
static SMALL: [[u8; 4]; 1000] = {
    let (mut table, mut number) = ([[0; 4]; 1000], 0);
    while number < table.len() {
        let [a, b, c] = [(number / 100) as u8, (number / 10 % 10) as u8, (number % 10) as u8];
        table[number] = match [b'0' + a, b'0' + b, b'0' + c] {
            [b'0', b'0', c] => [c, 0, 0, 1],
            [b'0', b, c] => [b, c, 0, 2],
            [a, b, c] => [a, b, c, 3],
        };
        number += 1;
    }
    table
};

macro_rules! integers {
    ($($method:ident($kind:ty))*) => {$(
        #[inline(always)]
        fn $method(self, number: $kind) -> Printed {
            self.integer(number)
        }
    )*};
}

macro_rules! other_shapes {
    ($($method:ident$(<$value:ident>)?($($argument:ty),*) -> $output:ty;)*) => {$(
        fn $method$(<$value: Serialize + ?Sized>)?(self, $(_: $argument),*) -> Printed<$output> {
            Err(OtherShape)
        }
    )*};
}

impl Serializer for &mut Printer {
    type Ok = ();
    type Error = OtherShape;
    type SerializeSeq = Self;
    type SerializeTuple = Self;
    type SerializeStruct = Self;
    type SerializeTupleStruct = Impossible<(), OtherShape>;
    type SerializeTupleVariant = Impossible<(), OtherShape>;
    type SerializeMap = Impossible<(), OtherShape>;
    type SerializeStructVariant = Impossible<(), OtherShape>;

    integers! {
        serialize_i8(i8) serialize_i16(i16) serialize_i32(i32) serialize_i64(i64)
        serialize_u8(u8) serialize_u16(u16) serialize_u32(u32) serialize_u64(u64)
    }

    other_shapes! {
        serialize_f32(f32) -> ();
        serialize_f64(f64) -> ();
        serialize_char(char) -> ();
        serialize_str(&str) -> ();
        serialize_bytes(&[u8]) -> ();
        serialize_unit() -> ();
        serialize_unit_struct(&str) -> ();
        serialize_newtype_variant<T>(&str, u32, &str, &T) -> ();
        serialize_tuple_struct(&str, usize) -> Self::SerializeTupleStruct;
        serialize_tuple_variant(&str, u32, &str, usize) -> Self::SerializeTupleVariant;
        serialize_map(Option<usize>) -> Self::SerializeMap;
        serialize_struct_variant(&str, u32, &str, usize) -> Self::SerializeStructVariant;
    }

    #[inline(always)]
    fn serialize_bool(self, is_true: bool) -> Printed {
        if is_true { self.word("true") } else { self.word("false") }
    }

    #[inline(always)]
    fn serialize_none(self) -> Printed {
        self.word("null")
    }

    #[inline(always)]
    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Printed {
        value.serialize(self)
    }

    #[inline(always)]
    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, _: &str, value: &T) -> Printed {
        value.serialize(self)
    }

    #[inline(always)]
    fn serialize_unit_variant(self, _: &str, _: u32, variant: &'static str) -> Printed {
        self.name(variant, "\"")
    }

    #[inline(always)]
    fn serialize_seq(self, _: Option<usize>) -> Printed<Self> {
        self.word("[").map(|()| self)
    }

    #[inline(always)]
    fn serialize_tuple(self, _: usize) -> Printed<Self> {
        self.serialize_seq(None)
    }

    #[inline(always)]
    fn serialize_struct(self, _: &str, _: usize) -> Printed<Self> {
        self.word("{").map(|()| self)
    }
}

macro_rules! arrays {
    ($($kind:ident)*) => {$(
        impl $kind for &mut Printer {
            type Ok = ();
            type Error = OtherShape;

            #[inline(always)]
            fn serialize_element<T: Serialize + ?Sized>(&mut self, value: &T) -> Printed {
                self.element(value)
            }

            #[inline(always)]
            fn end(self) -> Printed {
                self.close("]")
            }
        }
    )*};
}

arrays!(SerializeSeq SerializeTuple);

impl SerializeStruct for &mut Printer {
    type Ok = ();
    type Error = OtherShape;

    #[inline(always)]
    fn serialize_field<T: Serialize + ?Sized>(&mut self, name: &'static str, value: &T) -> Printed {
        self.name(name, "\":")?;
        self.element(value)
    }

    #[inline(always)]
    fn end(self) -> Printed {
        self.close("}")
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use ringside_boxing::{Controls, Fight};
    use ringside_engine::{Game, Input};
    use serde_json::json;
    use serde_json::value::to_raw_value;

    use super::*;

    #[derive(Serialize)]
    struct Node {
        small: Small,
        signed: i16,
        wide: (u64, i64),
        flag: bool,
        kind: Option<Kind>,
        #[serde(skip_serializing_if = "Option::is_none")]
        rare: Option<u32>,
        children: Vec<Node>,
    }

    #[derive(Serialize)]
    struct Small(u8);

    #[derive(Serialize)]
    #[serde(rename_all = "snake_case")]
    enum Kind {
        Plain,
        TwoWords,
    }

    #[derive(Serialize)]
    enum Odd {
        #[serde(rename = "a \"quoted\"\nname")]
        Escaped,
        AVariantWhoseNameIsLongerThanAnyWordThatThePrinterHasRoomForAtItsEnd,
        Wraps(u8),
        Pair(u8, u8),
        Named {
            x: u8,
        },
    }

    fn node(dice: &mut fastrand::Rng, depth: u32) -> Node {
        let children = if depth == 0 { 0 } else { dice.usize(..6) };
        Node {
            small: Small(dice.u8(..)),
            signed: dice.i16(-1100..1100),
            wide: (dice.u64(..) >> dice.u32(..64), dice.i64(..) >> dice.u32(..64)),
            flag: dice.bool(),
            kind: dice.choice([None, Some(Kind::Plain), Some(Kind::TwoWords)]).unwrap(),
            rare: dice.bool().then(|| dice.u32(..)),
            children: (0..children).map(|_| node(dice, depth - 1)).collect(),
        }
    }

    /// Returns whether it was printed without `serde_json`.
    fn check(value: impl Serialize) -> bool {
        let printed = with_json(&value, <[u8]>::to_vec);
        assert_eq!(String::from_utf8(printed).unwrap(), serde_json::to_string(&value).unwrap());
        PRINTER.with_borrow_mut(|printer| std::mem::take(&mut printer.other).is_empty())
    }

    #[test]
    fn states_of_any_size_are_printed_as_serde_json_prints_them() {
        let mut dice = fastrand::Rng::with_seed(1);
        let own = (0..500).filter(|_| check(node(&mut dice, 4))).count();
        assert!((50..450).contains(&own), "{own} of 500 were short");
    }

    #[test]
    fn so_is_each_small_number_and_each_length_around_the_limit() {
        assert!((-1100..1100).all(check));
        assert!(check((u64::MAX, i64::MIN, [0; 0])));
        for count in 2030..2100 {
            assert_eq!(check(vec![7; count]), 2 * count + 1 < BYTES_MAX);
            check((vec![7; count], 10, Kind::TwoWords, [u64::MAX]));
        }
    }

    #[test]
    fn a_fight_has_no_other_shape() {
        let mut fight = Fight::initial(&Fight::setup(0));
        let cross = json!({ "move": 1, "guard": "none", "strike": "cross", "slip": false });
        let cross: Controls = serde_json::from_value(cross).unwrap();
        while fight.finish().is_none() {
            fight.step(&[cross, Controls::NEUTRAL]);
            assert!(check((&fight, cross)));
        }
    }

    #[test]
    fn other_shapes_are_left_to_serde_json() {
        let long = Odd::AVariantWhoseNameIsLongerThanAnyWordThatThePrinterHasRoomForAtItsEnd;
        for odd in [Odd::Escaped, long, Odd::Wraps(1), Odd::Pair(1, 2), Odd::Named { x: 1 }] {
            assert!(!check((1, odd)));
        }
        assert!(!check((1, "text,")));
        assert!(!check([BTreeMap::from([(1, 2)])]));
        assert!(!check([to_raw_value(&json!({ "a": [1] })).unwrap()]));
        assert!(!check((1.5, 'c', (), u128::MAX)));
    }
}
