//! What a host sends.

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use ringside_engine::Tick;
use serde::{Deserialize, Serialize};

use super::scene::Delta;
use super::{parse, plain_text};
use crate::rules::arena::PLACES;
use crate::{Phase, Verdict};

const UPDATE_BYTES_MAX: usize = 16 * 1024;

/// A keyframe if it has a header, and otherwise a delta.
pub struct Update {
    pub header: Option<Header>,
    pub delta: Delta,
}

/// What changes too rarely to be in a delta.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Header {
    /// Rounds begun.
    pub round: u32,
    pub phase: Phase,
    pub result: Option<Verdict>,
    /// On the host's clock.
    pub restart_at: Option<Tick>,
    /// Each place's actor and name.
    pub roster: [Option<(String, String)>; PLACES],
}

#[derive(Serialize, Deserialize)]
struct Json {
    r#type: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    header: Option<Header>,
    data: String,
}

impl Update {
    pub fn encode(self) -> String {
        let data = postcard::to_allocvec(&self.delta).expect("a delta serializes");
        let r#type = type_name(self.header.as_ref()).into();
        let json = Json { r#type, header: self.header, data: STANDARD_NO_PAD.encode(data) };
        serde_json::to_string(&json).expect("an update serializes")
    }

    pub fn decode(message: &str) -> Result<Self, String> {
        let Json { r#type, mut header, data } = parse(message, UPDATE_BYTES_MAX)?;
        if r#type != type_name(header.as_ref()) {
            return Err("expected a keyframe with a header, or a delta without".into());
        }
        let data = STANDARD_NO_PAD.decode(data).map_err(|_| "data is not unpadded base64")?;
        let Ok((delta, [])) = postcard::take_from_bytes(&data) else {
            return Err("data does not hold a scene".into());
        };
        if let Some(Header { roster, result, .. }) = &mut header {
            if result.as_ref().and_then(|it| it.winner).is_some_and(|it| usize::from(it) >= PLACES)
            {
                return Err("the winner must be a place".into());
            }
            let names = roster.iter_mut().flatten().map(|(_, name)| name);
            let words = result.iter_mut().flat_map(|it| [&mut it.winner_name, &mut it.reason]);
            names.chain(words).for_each(|text| *text = plain_text(text));
        }
        Ok(Self { header, delta })
    }
}

fn type_name(header: Option<&Header>) -> &'static str {
    if header.is_some() { "keyframe" } else { "delta" }
}
