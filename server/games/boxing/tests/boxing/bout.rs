//! A fight between "me" and "rival", played in both seat orders at once.

use ringside_boxing::{Controls, Fight, Fighter, Footwork, Guard, Landing, Phase, Setup, Strike};
use ringside_engine::{Game, Input, MatchResult};

pub const ME: u16 = 0;
pub const RIVAL: u16 = 1;
/// A gap at which every punch reaches.
pub const CLOSE: i16 = 110;

pub const IDLE: Controls = Controls::NEUTRAL;
pub const SLIP: Controls = Controls { slip: true, ..IDLE };
pub const LEFT: Controls = Controls { footwork: Footwork::Left, ..IDLE };
pub const RIGHT: Controls = Controls { footwork: Footwork::Right, ..IDLE };

pub const fn throw(strike: Strike) -> Controls {
    Controls { strike: Some(strike), ..IDLE }
}

pub const fn hold(guard: Guard) -> Controls {
    Controls { guard, ..IDLE }
}

/// Reads as if I were on the left. Each step also checks that swapping the seats changes nothing.
#[derive(Clone)]
pub struct Bout {
    pub fight: Fight,
}

impl Bout {
    pub fn new() -> Self {
        Self { fight: Fight::initial(&Setup {}) }
    }

    /// At the first bell, `gap` apart.
    pub fn at(gap: i16) -> Self {
        let mut bout = Self::new();
        bout.wait(60);
        [bout.me().x, bout.rival().x] = [400, 400 + gap];
        bout
    }

    pub fn me(&mut self) -> &mut Fighter {
        &mut self.fight.fighters[0]
    }

    pub fn rival(&mut self) -> &mut Fighter {
        &mut self.fight.fighters[1]
    }

    pub fn step(&mut self, mine: Controls, rivals: Controls) -> &mut Self {
        assert_eq!(self.fight.finish(), None, "the fight is over");
        let mut swapped = mirror(&self.fight);
        swapped.step(&[rivals, mine].map(mirror_controls));
        self.fight.step(&[mine, rivals]);
        assert_eq!(swapped, mirror(&self.fight), "the seat made a difference");
        self
    }

    pub fn run(&mut self, ticks: impl Into<u16>, mine: Controls, rivals: Controls) -> &mut Self {
        for _ in 0..ticks.into() {
            self.step(mine, rivals);
        }
        self
    }

    pub fn wait(&mut self, ticks: u16) -> &mut Self {
        self.run(ticks, IDLE, IDLE)
    }

    /// Waits out this phase.
    pub fn next_phase(&mut self) -> Phase {
        self.wait(self.fight.clock).fight.phase
    }

    /// Plays my punch up to and including its impact.
    pub fn punch(&mut self, strike: Strike, rivals: Controls) -> Option<Landing> {
        self.step(throw(strike), rivals).run(strike.rule().windup_ticks - 1, IDLE, rivals).landing()
    }

    /// How my punch ended, if it did on this tick.
    pub fn landing(&mut self) -> Option<Landing> {
        let tick = self.fight.tick;
        self.me().impact.filter(|impact| impact.tick == tick).map(|impact| impact.landing)
    }

    pub fn result(&self) -> Option<MatchResult> {
        let result = self.fight.finish();
        let swap = |result: MatchResult| MatchResult {
            winner: result.winner.map(|seat| 1 - seat),
            ..result
        };
        assert_eq!(mirror(&self.fight).finish().map(swap), result, "the seat made a difference");
        result
    }
}

pub fn mirror(fight: &Fight) -> Fight {
    let mut mirrored = fight.clone();
    mirrored.fighters.reverse();
    mirrored.fighters.iter_mut().for_each(|fighter| fighter.x = 1000 - fighter.x);
    mirrored.cards.iter_mut().for_each(|card| card.reverse());
    mirrored
}

pub fn mirror_controls(controls: Controls) -> Controls {
    let footwork = match controls.footwork {
        Footwork::Left => Footwork::Right,
        Footwork::Still => Footwork::Still,
        Footwork::Right => Footwork::Left,
    };
    Controls { footwork, ..controls }
}
