//! The sparring bot. It feels its own body at once, but sees its opponent late, as a person does.

mod dice;
mod habits;
mod level;
mod sight;

use std::collections::VecDeque;

use ringside_engine::{Input, Seat};
use serde::{Deserialize, Serialize};

use self::dice::Dice;
use self::habits::Habits;
pub use self::level::Level;
use self::sight::Sighting;
use crate::fighter::{SLIP_STAMINA_COST, SLIP_TICKS, SLOW_STEP};
use crate::{Controls, Fight, Fighter, Footwork, Guard, Phase, Strike};

/// Just beyond the longest punch.
const SAFE_GAP: i16 = Strike::Cross.rule().range + 50;

/// Plays one seat of one fight. The same level, seat, seed and states give the same controls.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Bot {
    level: Level,
    on_left: bool,
    dice: Dice,
    /// What is still on its way from eye to hand, oldest first.
    sightings: VecDeque<Sighting>,
    plan: Plan,
    plan_ticks: u8,
    answer: Answer,
    habits: Habits,
}

/// What the bot does while the opponent gives it nothing to answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
enum Plan {
    Attack(Strike),
    Cover(Guard),
    Hover,
    Rest,
}

/// Chosen once for each punch seen: rolling on every tick would in the end miss none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
struct Answer {
    defends: bool,
    slips: bool,
    counters: bool,
}

/// One tick's view.
struct Scene<'a> {
    me: &'a Fighter,
    rival: Sighting,
    gap: i16,
}

impl Bot {
    /// Returns `None` unless `seat` is 0 or 1.
    pub fn new(level: Level, seat: Seat, seed: u64) -> Option<Self> {
        (seat < 2).then(|| Self {
            level,
            on_left: seat == 0,
            // Two bots given one seed would otherwise mirror each other for ever.
            dice: Dice::new(seed.rotate_left(1) ^ u64::from(seat)),
            sightings: VecDeque::new(),
            plan: Plan::Hover,
            plan_ticks: 0,
            answer: Answer::default(),
            habits: Habits::default(),
        })
    }

    /// The controls for the step from `fight`. Call it once for every tick.
    pub fn next(&mut self, fight: &Fight) -> Controls {
        if fight.phase != Phase::Fight {
            self.sightings.clear();
            return Controls::NEUTRAL;
        }
        let me = &fight.fighters[usize::from(!self.on_left)];
        let Some(rival) = self.watch(&fight.fighters[usize::from(self.on_left)]) else {
            return Controls::NEUTRAL;
        };
        let scene = Scene { me, rival, gap: me.x.saturating_sub(rival.x).saturating_abs() };
        self.defend(&scene).or_else(|| self.counter(&scene)).unwrap_or_else(|| self.follow(&scene))
    }

    fn watch(&mut self, rival: &Fighter) -> Option<Sighting> {
        self.sightings.push_back(Sighting::of(rival));
        if self.sightings.len() <= usize::from(self.level.reaction_ticks()) {
            return None;
        }
        let seen = self.sightings.pop_front()?;
        self.habits.notice(&seen);
        if seen.pressed().is_some() {
            let skill = self.level.skill();
            self.answer = Answer {
                defends: self.dice.chance(skill.defends_percent),
                slips: self.dice.chance(35),
                counters: self.dice.chance(skill.counters_percent),
            };
        }
        Some(seen)
    }

    fn defend(&self, Scene { me, rival, gap }: &Scene) -> Option<Controls> {
        let (strike, steps) = rival.incoming(self.level.reaction_ticks())?;
        let rule = strike.rule();
        if !self.answer.defends || *gap > rule.range + SLOW_STEP * i16::from(rule.windup_ticks) {
            return None;
        }
        let slip = self.answer.slips
            && strike != Strike::Hook
            && steps <= SLIP_TICKS
            && me.stamina >= 2 * SLIP_STAMINA_COST;
        Some(Controls { guard: rule.blocked_by, slip, ..Controls::NEUTRAL })
    }

    /// Throws the heaviest punch that lands before the opponent has recovered.
    fn counter(&self, Scene { me, rival, gap }: &Scene) -> Option<Controls> {
        let delay_ticks = self.level.reaction_ticks();
        if !self.answer.counters || rival.incoming(delay_ticks).is_some() {
            return None;
        }
        let open_ticks = rival.open_ticks(delay_ticks, self.habits.lull_ticks());
        let strike = Strike::ALL.into_iter().rev().find(|strike| {
            let rule = strike.rule();
            rule.windup_ticks <= open_ticks
                && *gap <= rule.range + SLOW_STEP * i16::from(rule.windup_ticks)
                && me.can_pay(rule.stamina_cost)
        });
        // The step forward is held through the wind-up, so it goes on after the press.
        (strike.is_some() && me.is_free()).then(|| Controls { strike, ..self.walk(1, Guard::None) })
    }

    fn follow(&mut self, scene: &Scene) -> Controls {
        let &Scene { me, gap, .. } = scene;
        if let Some(punch) = me.punch {
            let winding_up = punch.age < punch.strike.rule().windup_ticks;
            return self.walk(i16::from(winding_up), self.habits.guard());
        }
        if self.plan_ticks == 0 {
            (self.plan, self.plan_ticks) = self.choose(scene);
        }
        self.plan_ticks -= 1;
        match self.plan {
            Plan::Attack(strike) if gap > strike.rule().range => self.walk(1, Guard::None),
            Plan::Attack(strike) => {
                if me.is_free() {
                    self.plan_ticks = 0;
                }
                Controls { strike: Some(strike), ..self.walk(1, Guard::None) }
            }
            Plan::Cover(guard) => self.walk(i16::from(gap > Strike::Hook.rule().range), guard),
            Plan::Hover => self.walk((gap - SAFE_GAP) / 30, Guard::None),
            Plan::Rest => self.walk(-i16::from(gap < SAFE_GAP), Guard::None),
        }
    }

    fn choose(&mut self, &Scene { me, rival, gap }: &Scene) -> (Plan, u8) {
        let skill = self.level.skill();
        let reads = self.dice.chance(skill.reads_percent);
        let ticks = 6 + self.dice.roll(10);
        // A flurry interrupts any attack, but soon exhausts whoever throws it.
        if reads && self.habits.is_flurry() && !rival.exhausted {
            return (Plan::Cover(Guard::High), ticks);
        }
        if me.exhausted || me.stamina < skill.reserve_stamina {
            return (Plan::Rest, 2 * ticks);
        }
        if self.dice.chance(skill.attacks_percent) || (reads && rival.exhausted) {
            return (Plan::Attack(self.choose_strike(reads, rival, gap)), 20);
        }
        if gap > SAFE_GAP || self.dice.chance(30) {
            return (Plan::Hover, ticks);
        }
        let guess = self.dice.pick(&[Guard::High, Guard::High, Guard::Low, Guard::None]);
        (Plan::Cover(if reads { self.habits.guard() } else { guess }), ticks)
    }

    fn choose_strike(&mut self, reads: bool, rival: Sighting, gap: i16) -> Strike {
        use Strike::{Cross, Hook, Jab, Uppercut};
        self.dice.pick(match rival.guard {
            Guard::High if reads => &[Hook],
            _ if gap > Jab.rule().range => &[Jab, Cross, Cross],
            Guard::Low if reads => &[Jab, Cross, Uppercut],
            _ if reads && rival.exhausted => &[Uppercut, Hook],
            _ => &[Jab, Jab, Jab, Cross, Hook, Uppercut],
        })
    }

    /// Walks toward the opponent when `advance` is above 0, and away when it is below.
    fn walk(&self, advance: i16, guard: Guard) -> Controls {
        let footwork = match advance {
            0 => Footwork::Still,
            _ if (advance > 0) == self.on_left => Footwork::Right,
            _ => Footwork::Left,
        };
        Controls { footwork, guard, ..Controls::NEUTRAL }
    }
}
