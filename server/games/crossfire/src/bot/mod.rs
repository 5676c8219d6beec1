//! The practice bot: a guest that plays from its own view, and is as slow to react as a person.

mod paths;
mod tactics;

use std::collections::VecDeque;

use self::tactics::{Tactics, Target};
use crate::rules::map::is_in_sight;
use crate::time::{Moment, SECOND, from_micros};
use crate::{Command, Guest, PlayerView, View};

/// On top of the delay with which any guest sees the others.
const REACTION: Moment = SECOND / 4;
const DECISION_GAP: Moment = SECOND / 22;

pub struct Bot {
    /// Pass it the host's messages, and take its own from it.
    pub guest: Guest,
    tactics: Tactics,
    controls: Command,
    /// The players at each recent decision, oldest first.
    memory: VecDeque<(Moment, Vec<PlayerView>)>,
}

impl Bot {
    pub fn new(actor: &str, seed: u32) -> Self {
        Self {
            guest: Guest::new(actor),
            tactics: Tactics::new(seed),
            controls: Command::default(),
            memory: VecDeque::new(),
        }
    }

    /// Plays up to `now_us`, in place of [`Guest::frame`], and returns what the bot sees.
    pub fn frame(&mut self, now_us: u64) -> View {
        let (now, view) = (from_micros(now_us), self.guest.frame(now_us, self.controls));
        if self.memory.back().is_none_or(|(at, _)| now - at >= DECISION_GAP) {
            self.memory.push_back((now, view.players.clone()));
            while self.memory.get(2).is_some_and(|(at, _)| now - at >= REACTION) {
                self.memory.pop_front();
            }
            let me = view.own_player().filter(|me| me.health > 0);
            self.controls = match me.and_then(|me| Some((me, self.target(now, me)?))) {
                Some((me, target)) => self.tactics.decide(now, me, &target),
                None => Command { aim: self.controls.aim, ..Command::default() },
            };
        }
        view
    }

    /// The nearest enemy, preferring those in sight, from the two memories old enough to act on.
    fn target(&self, now: Moment, me: &PlayerView) -> Option<Target> {
        let (earlier_at, earlier) = self.memory.front()?;
        let (seen_at, seen) = self.memory.get(1).filter(|(at, _)| now - at >= REACTION)?;
        let stood = seen.iter().find(|player| player.place == me.place)?.at();
        let enemies = seen.iter().filter(|player| player.place != me.place && player.health > 0);
        let enemy =
            enemies.min_by_key(|it| (!is_in_sight(stood, it.at()), stood.distance(it.at())))?;
        let before = earlier.iter().find(|it| (it.place, it.life) == (enemy.place, enemy.life));
        let (from, gap) = (before.unwrap_or(enemy).at(), seen_at - earlier_at);
        let after = |time: Moment| from.between(enemy.at(), gap + time, gap);
        let guess = after(REACTION);
        Some(Target {
            at: if is_in_sight(enemy.at(), guess) { guess } else { enemy.at() },
            heading_for: after(REACTION + SECOND),
            is_vulnerable: enemy.is_vulnerable(),
            was_in_sight: is_in_sight(stood, enemy.at()),
        })
    }
}
