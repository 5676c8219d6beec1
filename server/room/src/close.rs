//! Why the server closes a socket.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CloseCode {
    MatchOver = 1000,
    Silent = 1001,
    TooLarge = 1009,
    Restarting = 1012,
    TryAgain = 1013,
    Malformed = 4400,
    BadToken = 4401,
    NotYourRoom = 4404,
    NoHello = 4408,
    NotPlaying = 4409,
    Replaced = 4410,
    Flooding = 4429,
}

/// What is left of a close frame's 125 bytes after the code.
const REASON_BYTES_MAX: usize = 123;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Close {
    pub code: CloseCode,
    pub reason: String,
}

impl CloseCode {
    /// Cuts the reason to fit a close frame.
    pub fn because(self, reason: impl ToString) -> Close {
        let mut reason = reason.to_string();
        while reason.len() > REASON_BYTES_MAX {
            reason.pop();
        }
        Close { code: self, reason }
    }
}
