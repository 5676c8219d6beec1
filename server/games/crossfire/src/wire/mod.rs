//! The messages between a host and its guests. docs/crossfire-protocol.md describes them.

pub mod request;
pub mod scene;
pub mod update;

use ringside_engine::Tick;

pub const PROTOCOL: &str = "ringside-crossfire-1";
/// Updates and input batches both go at 20 Hz.
pub const SEND_TICKS: Tick = 3;
/// How far behind the updates a guest shows other players: one interval, and two ticks of jitter.
pub const VIEW_DELAY_TICKS: Tick = SEND_TICKS + 2;
pub const NAME_LENGTH_MAX: usize = 32;

/// Text from another machine as one short line, without the marks that reorder text around it.
pub fn plain_text(text: &str) -> String {
    let is_plain = |&letter: &char| {
        !letter.is_control() && !matches!(letter, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
    };
    let letters = text.chars().filter(is_plain).skip_while(|letter| letter.is_whitespace());
    letters.take(NAME_LENGTH_MAX).collect::<String>().trim_end().to_owned()
}

fn parse<T: serde::de::DeserializeOwned>(message: &str, bytes_max: usize) -> Result<T, String> {
    if message.len() > bytes_max {
        return Err(format!("a message may have at most {bytes_max} bytes"));
    }
    serde_json::from_str(message).map_err(|error| error.to_string())
}
