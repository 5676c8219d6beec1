//! Moments of a fight that each call for one punch.

use ringside_boxing::{Controls, Guard, Strike};

use crate::bout::{Bout, CLOSE, IDLE, hold, throw};

pub struct Situation {
    pub name: &'static str,
    bout: Bout,
    /// What the rival holds from here on.
    rivals: Controls,
}

impl Situation {
    /// Damage dealt less damage taken in the second after I press `strike`.
    pub fn gain(&self, strike: Strike) -> i16 {
        let mut bout = self.bout.clone();
        bout.step(throw(strike), self.rivals).run(19u8, IDLE, self.rivals);
        i16::from(bout.me().health) - i16::from(bout.rival().health)
    }
}

/// In the order of the punches that they call for.
pub fn situations() -> [Situation; 4] {
    let high = hold(Guard::High);
    let uppercut_after = |ticks: u8| {
        Bout::at(CLOSE).step(high, throw(Strike::Uppercut)).run(ticks - 1, high, IDLE).clone()
    };
    [
        ("Close, 300 ms into their uppercut", uppercut_after(6), IDLE),
        ("190 apart, their hands down", Bout::at(190), IDLE),
        ("Close, against a high guard", Bout::at(CLOSE), high),
        (
            "Close, their uppercut just blocked",
            uppercut_after(Strike::Uppercut.rule().windup_ticks),
            high,
        ),
    ]
    .map(|(name, bout, rivals)| Situation { name, bout, rivals })
}
