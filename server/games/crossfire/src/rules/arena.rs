//! A round: who is in it, what their bullets do, and who wins.

use ringside_engine::{Game, Input, MatchResult, Seat, Tick, source_digest};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::bullet::HIT_REACH;
use super::input::{REWIND_TICKS_MAX, STEPS_MAX};
use super::map::SPAWNS;
use super::player::RESPAWN_TICKS;
use crate::dice::Dice;
use crate::geometry::TURN;
use crate::time::SECOND_TICKS;
use crate::{Bullet, Door, Player, Point, SeatInput, Shot};

pub const PLACES: usize = 8;
pub const ELIMINATIONS_TO_WIN: u8 = 7;
pub const ROUND_TICKS: Tick = 15 * 60 * SECOND_TICKS;
/// Any spawn this far from every enemy will do: the very farthest would keep two players apart.
pub const SPAWN_DISTANCE: i16 = 2000;
pub const HIT_SHOWN_TICKS: Tick = SECOND_TICKS / 2;
pub const ELIMINATION_SHOWN_TICKS: Tick = 5 * SECOND_TICKS;

/// The whole state of a round of Crossfire.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Arena {
    pub tick: Tick,
    /// How many seats have been given out.
    pub seats: Seat,
    /// By place.
    pub players: [Option<Player>; PLACES],
    pub bullets: Vec<Bullet>,
    /// The recent ones, oldest first. They are kept only to be shown.
    pub hits: Vec<Hit>,
    dice: Dice,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "ArenaHit")]
pub struct Hit {
    pub tick: Tick,
    /// The shooter's place.
    pub by: u8,
    /// The `number` of the shot.
    pub number: u8,
    pub victim: u8,
    /// Whether it scored an elimination.
    pub fatal: bool,
}

impl Hit {
    pub(crate) fn is_recent(&self, tick: Tick) -> bool {
        let shown = if self.fatal { ELIMINATION_SHOWN_TICKS } else { HIT_SHOWN_TICKS };
        tick.saturating_sub(self.tick) < shown
    }
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Setup {
    /// Chooses among spawn points.
    pub seed: u32,
}

impl Game for Arena {
    const NAME: &'static str = "crossfire";
    const TICKS_PER_SECOND: u32 = SECOND_TICKS;
    const SEATS: Seat = 0;
    const SEATS_MAX: Seat = 1000;
    const SOURCES: &'static str = source_digest!();

    type Setup = Setup;
    type Input = SeatInput;

    fn setup(seed: u32) -> Setup {
        Setup { seed }
    }

    fn initial(setup: &Setup) -> Self {
        Self {
            tick: 0,
            seats: 0,
            players: Default::default(),
            bullets: Vec::new(),
            hits: Vec::new(),
            dice: Dice(setup.seed),
        }
    }

    fn step(&mut self, inputs: &[SeatInput]) {
        // Saturating, because a state made by hand must not trap the WebAssembly module.
        self.tick = self.tick.saturating_add(1);
        for place in 0..PLACES as u8 {
            self.act(place, inputs);
        }
        self.admit(inputs);
        self.fly_bullets();
        self.respawn();
    }

    fn tick(&self) -> Tick {
        self.tick
    }

    fn finish(&self) -> Option<MatchResult> {
        let statuses = || self.players.iter().flatten().map(|player| player.status);
        let best = statuses().max_by_key(|status| status.score);
        // Players who reach seven together play on until one is ahead.
        let winner = best.filter(|best| {
            best.score >= ELIMINATIONS_TO_WIN
                && statuses().filter(|status| status.score == best.score).count() == 1
        });
        match winner {
            Some(winner) => Some(MatchResult::win(winner.seat, "eliminations")),
            None => (self.tick >= ROUND_TICKS).then_some(MatchResult::draw("time_limit")),
        }
    }

    fn query(request: &str) -> serde_json::Result<String> {
        crate::query::answer(request)
    }
}

impl Arena {
    fn act(&mut self, place: u8, inputs: &[SeatInput]) {
        let Some(player) = &mut self.players[usize::from(place)] else { return };
        let input = *inputs.get(usize::from(player.status.seat)).unwrap_or(&SeatInput::NEUTRAL);
        if input.door == Some(Door::Leave) {
            // Whoever takes the place next must inherit nothing.
            self.players[usize::from(place)] = None;
            self.bullets.retain(|bullet| bullet.shot.owner != place);
            self.hits.retain(|hit| hit.by != place && hit.victim != place);
        } else if player.status.is_alive() {
            let aim = input.aim % TURN;
            player.aim = aim;
            player.extend_trail();
            for _ in 0..input.steps.min(STEPS_MAX) {
                if player.body.step(input.command()) {
                    player.status.until = 0;
                    self.bullets.push(Bullet::new(Shot {
                        owner: place,
                        number: player.body.shots,
                        from: player.body.at,
                        aim,
                        tick: self.tick,
                        rewind: input.rewind.min(REWIND_TICKS_MAX),
                    }));
                }
            }
        }
    }

    /// Only a seat that is new can join, and only in a free place.
    fn admit(&mut self, inputs: &[SeatInput]) {
        for (seat, input) in inputs.iter().enumerate().skip(self.seats.into()) {
            if let Some(Door::Join(place)) = input.door
                && let Some(free @ None) = self.players.get_mut(usize::from(place))
            {
                *free = Some(Player::new(seat as Seat));
                self.seats = seat as Seat + 1;
            }
        }
    }

    /// Finds every hit before applying any, so that no place or seat goes first.
    fn fly_bullets(&mut self) {
        let tick = self.tick;
        self.hits.retain(|hit| hit.is_recent(tick));
        let earlier = self.hits.len();
        self.bullets.retain(|bullet| {
            if !bullet.is_flying(tick) {
                return false;
            }
            let Shot { owner: by, number, rewind, .. } = bullet.shot;
            let (at, before) = (bullet.at(tick), self.hits.len());
            for (victim, player) in occupied(&self.players) {
                if victim != by
                    && player.status.is_vulnerable(tick)
                    && at.is_within(HIT_REACH, player.was_at(rewind))
                {
                    self.hits.push(Hit { tick, by, number, victim, fatal: false });
                }
            }
            self.hits.len() == before
        });
        self.apply_hits(earlier);
    }

    /// Everyone who hits a player in the tick that eliminates it scores, once.
    fn apply_hits(&mut self, first: usize) {
        let hits = &mut self.hits[first..];
        for hit in &*hits {
            let Some(victim) = &mut self.players[usize::from(hit.victim)] else { continue };
            victim.status.health = victim.status.health.saturating_sub(1);
            if !victim.status.is_alive() {
                victim.status.until = self.tick.saturating_add(RESPAWN_TICKS);
            }
        }
        for index in 0..hits.len() {
            let Hit { by, victim, .. } = hits[index];
            if self.players[usize::from(victim)].as_ref().is_some_and(|it| !it.status.is_alive())
                && !hits[..index].iter().any(|hit| (hit.by, hit.victim) == (by, victim))
                && let Some(Some(shooter)) = self.players.get_mut(usize::from(by))
            {
                hits[index].fatal = true;
                shooter.status.score = shooter.status.score.saturating_add(1);
            }
        }
    }

    fn respawn(&mut self) {
        for place in 0..PLACES {
            let is_due = |it: &mut Player| !it.status.is_alive() && self.tick >= it.status.until;
            if let Some(mut player) = self.players[place].take_if(is_due) {
                player.spawn(self.choose_spawn(), self.tick);
                self.players[place] = Some(player);
            }
        }
    }

    fn choose_spawn(&mut self) -> Point {
        let first = self.dice.between(0, SPAWNS.len() as i32 - 1) as usize;
        let room = |spawn: &Point| {
            let enemies = self.players.iter().flatten().filter(|player| player.status.is_alive());
            enemies.map(|it| it.body.at.distance(*spawn)).fold(SPAWN_DISTANCE.into(), i64::min)
        };
        let spawns = SPAWNS.into_iter().cycle().skip(first).take(SPAWNS.len());
        spawns.max_by_key(room).expect("there are spawn points")
    }
}

/// The places that are taken, and what is in them.
pub(crate) fn occupied<T>(places: &[Option<T>; PLACES]) -> impl Iterator<Item = (u8, &T)> {
    (0..PLACES as u8).zip(places).filter_map(|(place, it)| Some((place, it.as_ref()?)))
}
