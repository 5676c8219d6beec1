//! One fighter: what their own controls make them do.

use ringside_engine::Tick;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Controls, Guard, Strike};

pub const HEALTH_MAX: u8 = 100;
pub const STAMINA_MAX: u8 = 100;
pub const SLIP_TICKS: u8 = 6;
/// Counted from the start of the slip.
pub const SLIP_COOLDOWN_TICKS: u8 = 24;
pub const SLIP_STAMINA_COST: u8 = 12;
/// A fighter who runs out of stamina is exhausted until it is back to this.
pub const SECOND_WIND_STAMINA: u8 = 25;
const STEP: i16 = 10;
const SLOW_STEP: i16 = 5;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Fighter {
    /// Distance from the left edge of the ring.
    pub x: i16,
    pub health: u8,
    pub stamina: u8,
    /// The guard in force: `none` while punching, slipping or stunned.
    pub guard: Guard,
    pub punch: Option<Punch>,
    /// Ticks left in which head punches miss.
    pub slip: u8,
    /// Ticks until the next slip is allowed.
    pub cooldown: u8,
    /// Ticks left of reeling from a hit.
    pub stun: u8,
    /// Out of stamina: slow, and unable to punch or slip.
    pub exhausted: bool,
    /// How this fighter's latest punch ended. It stays, so that no snapshot rate can miss it.
    pub impact: Option<Impact>,
    /// Damage dealt in this round.
    pub dealt: u16,
    /// Punches started in the match.
    pub thrown: u16,
    /// Punches landed in the match.
    pub landed: u16,
}

/// A punch in progress. It strikes when `age` reaches its wind-up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Punch {
    pub strike: Strike,
    /// Ticks since the press, from 1.
    pub age: u8,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Impact {
    /// The first state that shows it.
    pub tick: Tick,
    pub strike: Strike,
    pub landing: Landing,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Landing {
    Landed,
    Blocked,
    Slipped,
    Missed,
}

impl Fighter {
    pub(crate) fn new(x: i16) -> Self {
        Self {
            x,
            health: HEALTH_MAX,
            stamina: STAMINA_MAX,
            guard: Guard::None,
            punch: None,
            slip: 0,
            cooldown: 0,
            stun: 0,
            exhausted: false,
            impact: None,
            dealt: 0,
            thrown: 0,
            landed: 0,
        }
    }

    /// Whether the fighter can guard, and with stamina punch or slip.
    pub fn is_free(&self) -> bool {
        self.punch.is_none() && self.slip == 0 && self.stun == 0
    }

    /// Runs one tick of the fighter's timers and controls, and returns the step they want to take.
    pub(crate) fn act(&mut self, controls: Controls, tick: Tick) -> i16 {
        self.slip = self.slip.saturating_sub(1);
        self.cooldown = self.cooldown.saturating_sub(1);
        self.stun = self.stun.saturating_sub(1);
        self.punch = self.punch.and_then(|Punch { strike, age }| {
            let rule = strike.rule();
            (age < rule.windup_ticks + rule.recovery_ticks).then(|| Punch { strike, age: age + 1 })
        });

        if self.is_free() && !self.exhausted {
            if controls.slip && self.cooldown == 0 {
                self.tire(SLIP_STAMINA_COST);
                (self.slip, self.cooldown) = (SLIP_TICKS, SLIP_COOLDOWN_TICKS);
            } else if let Some(strike) = controls.strike {
                self.tire(strike.rule().stamina_cost);
                self.punch = Some(Punch { strike, age: 1 });
                self.thrown += 1;
            }
        }
        if !self.is_free() {
            self.guard = Guard::None;
            return 0;
        }

        self.guard = controls.guard;
        let guarding = self.guard != Guard::None;
        if tick.is_multiple_of(if guarding { 4 } else { 1 }) {
            self.stamina = (self.stamina + 1).min(STAMINA_MAX);
        }
        self.exhausted &= self.stamina < SECOND_WIND_STAMINA;
        let step = if guarding || self.exhausted { SLOW_STEP } else { STEP };
        step * i16::from(i8::from(controls.footwork))
    }

    pub(crate) fn tire(&mut self, cost: u8) {
        self.stamina = self.stamina.saturating_sub(cost);
        self.exhausted |= self.stamina == 0;
    }
}
