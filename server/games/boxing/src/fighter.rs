//! One fighter: what their own controls make them do.

use ringside_engine::Tick;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Controls, Footwork, Guard, Strike, bounds};

pub const HEALTH_MAX: u8 = 100;
pub const STAMINA_MAX: u8 = 100;
pub const SLIP_TICKS: u8 = 6;
/// Counted from the start of the slip.
pub const SLIP_COOLDOWN_TICKS: u8 = 24;
pub const SLIP_STAMINA_COST: u8 = 10;
/// A fighter who cannot pay even for a jab is exhausted until stamina is back to this.
pub const SECOND_WIND_STAMINA: u8 = 30;
/// Ticks to regain a point of stamina behind a guard. With the hands down it takes one.
const GUARDED_BREATH_TICKS: Tick = 4;
const STEP: i16 = 10;
/// The step while guarding, punching or exhausted.
pub const SLOW_STEP: i16 = 5;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Fighter {
    /// Distance from the left edge of the ring.
    #[serde(deserialize_with = "bounds::x")]
    pub x: i16,
    #[serde(deserialize_with = "bounds::health")]
    pub health: u8,
    #[serde(deserialize_with = "bounds::stamina")]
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

    /// Whether the fighter has the stamina for a punch or slip of this cost.
    pub fn can_pay(&self, cost: u8) -> bool {
        !self.exhausted && self.stamina >= cost
    }

    /// Runs one tick of the fighter's timers and controls, and returns the step they want to take.
    pub(crate) fn act(&mut self, controls: Controls, facing: Footwork, tick: Tick) -> i16 {
        self.run_timers();
        if self.is_free() {
            self.press(controls);
        }
        self.guard = if self.is_free() { controls.guard } else { Guard::None };
        if self.is_free() {
            self.breathe(tick);
        }
        self.pace(controls.footwork == facing) * i16::from(i8::from(controls.footwork))
    }

    fn run_timers(&mut self) {
        self.slip = self.slip.saturating_sub(1);
        self.cooldown = self.cooldown.saturating_sub(1);
        self.stun = self.stun.saturating_sub(1);
        self.punch = self.punch.and_then(|Punch { strike, age }| {
            (age < strike.rule().total_ticks()).then(|| Punch { strike, age: age + 1 })
        });
    }

    fn press(&mut self, Controls { strike, slip, .. }: Controls) {
        if slip && self.cooldown == 0 && self.can_pay(SLIP_STAMINA_COST) {
            self.tire(SLIP_STAMINA_COST);
            (self.slip, self.cooldown) = (SLIP_TICKS, SLIP_COOLDOWN_TICKS);
        } else if let Some(strike) = strike
            && self.can_pay(strike.rule().stamina_cost)
        {
            self.tire(strike.rule().stamina_cost);
            self.punch = Some(Punch { strike, age: 1 });
            self.thrown = self.thrown.saturating_add(1);
        }
    }

    fn breathe(&mut self, tick: Tick) {
        if self.guard == Guard::None || tick.is_multiple_of(GUARDED_BREATH_TICKS) {
            self.stamina = (self.stamina + 1).min(STAMINA_MAX);
        }
        self.exhausted &= self.stamina < SECOND_WIND_STAMINA;
    }

    fn pace(&self, forward: bool) -> i16 {
        // A puncher may step in but not out, so that a miss can be punished.
        if self.stun > 0 || self.slip > 0 || (self.punch.is_some() && !forward) {
            0
        } else if self.punch.is_some() || self.guard != Guard::None || self.exhausted {
            SLOW_STEP
        } else {
            STEP
        }
    }

    pub(crate) fn tire(&mut self, cost: u8) {
        self.stamina = self.stamina.saturating_sub(cost);
        self.exhausted |= self.stamina < Strike::Jab.rule().stamina_cost;
    }
}
