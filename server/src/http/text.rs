//! Text that guests type, checked as it is parsed.

use std::borrow::Cow;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::Deserialize;

pub type Name = Text<32, false>;
pub type Title = Text<48, false>;
pub type Comment = Text<2000, true>;

/// Trimmed, at most `MAX` code points, and free of control characters but, with `MULTILINE`, line
/// breaks and tabs. It may be empty.
#[derive(Deserialize)]
#[serde(try_from = "String")]
pub struct Text<const MAX: usize, const MULTILINE: bool>(String);

impl<const MAX: usize, const MULTILINE: bool> Text<MAX, MULTILINE> {
    pub fn unless_blank(self) -> Option<String> {
        Some(self.0).filter(|text| !text.is_empty())
    }
}

impl<const MAX: usize, const MULTILINE: bool> TryFrom<String> for Text<MAX, MULTILINE> {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let text = text.trim_matches(|c: char| c.is_whitespace() || c == '\u{feff}');
        let is_layout = |c: char| MULTILINE && matches!(c, '\n' | '\r' | '\t');
        if let Some(control) = text.chars().find(|&c| c.is_control() && !is_layout(c)) {
            return Err(format!("holds the control character U+{:04X}", u32::from(control)));
        }
        match text.chars().count() {
            length if length > MAX => Err(format!("has {length} characters; the most is {MAX}")),
            _ => Ok(Self(text.to_owned())),
        }
    }
}

impl<const MAX: usize, const MULTILINE: bool> JsonSchema for Text<MAX, MULTILINE> {
    fn schema_name() -> Cow<'static, str> {
        format!("Text{MAX}").into()
    }

    fn inline_schema() -> bool {
        true
    }

    /// The limits apply after trimming, which a schema's own keywords cannot say.
    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        let except = if MULTILINE { " but line breaks and tabs" } else { "" };
        json_schema!({
            "type": "string",
            "description": format!(
                "Once trimmed, at most {MAX} code points, with no control characters{except}."
            ),
        })
    }
}
