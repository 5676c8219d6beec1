//! What a guest sends.

use ringside_engine::Tick;
use serde::{Deserialize, Serialize};

use super::{parse, plain_text};
use crate::geometry::TURN;
use crate::rules::body::WALK_DIRECTIONS;
use crate::{Angle, Command};

const REQUEST_BYTES_MAX: usize = 1024;
pub const BATCH_COMMANDS_MAX: usize = 32;

pub enum Request {
    Input {
        /// The number of the first command; the rest follow on.
        seq: u32,
        /// The `id` of the newest update that the guest has.
        seen: Option<Tick>,
        commands: Vec<Command>,
    },
    Profile {
        name: String,
    },
}

/// One flat shape, since serde's tagged enums would add much to the module's size.
#[derive(Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Json {
    r#type: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    seq: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    seen: Option<Tick>,
    #[serde(skip_serializing_if = "Option::is_none")]
    commands: Option<Vec<(u8, Angle, bool)>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    name: Option<String>,
}

impl Request {
    pub fn encode(self) -> String {
        let json = match self {
            Self::Input { seq, seen, commands } => Json {
                r#type: "input".into(),
                seq: Some(seq),
                seen,
                commands: Some(commands.iter().map(|it| (it.walk, it.aim, it.fire)).collect()),
                name: None,
            },
            Self::Profile { name } => {
                Json { r#type: "profile".into(), name: Some(name), ..Json::default() }
            }
        };
        serde_json::to_string(&json).expect("a request serializes")
    }

    pub fn decode(message: &str) -> Result<Self, String> {
        let Json { r#type, seq, seen, commands, name } = parse(message, REQUEST_BYTES_MAX)?;
        match (r#type.as_str(), seq, commands, name) {
            ("input", Some(seq), Some(commands), None) => {
                if commands.len() > BATCH_COMMANDS_MAX {
                    return Err(format!("a batch may have at most {BATCH_COMMANDS_MAX} commands"));
                }
                if seq == 0 || seq.checked_add(commands.len() as u32).is_none() {
                    return Err("seq must be at least 1, and stay below 2^32".into());
                }
                let commands = commands.into_iter().map(command).collect::<Result<_, _>>()?;
                Ok(Self::Input { seq, seen, commands })
            }
            ("profile", None, None, Some(name)) => Ok(Self::Profile { name: plain_text(&name) }),
            _ => Err("expected an input with seq and commands, or a profile with a name".into()),
        }
    }
}

fn command((walk, aim, fire): (u8, Angle, bool)) -> Result<Command, String> {
    if walk > WALK_DIRECTIONS || aim >= TURN {
        return Err(format!("walk must be at most {WALK_DIRECTIONS}, and aim below {TURN}"));
    }
    Ok(Command { walk, aim, fire })
}
