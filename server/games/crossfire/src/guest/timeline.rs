//! The last few scenes, the host's clock, and where other players were between updates.

use std::collections::VecDeque;

use crate::geometry::{swing, turned};
use crate::rules::map::pushed_clear;
use crate::time::{Moment, SECOND, ticks};
use crate::wire::scene::{Avatar, Scene};
use crate::{Angle, Point};

const SCENES_MAX: usize = 12;
/// Past the newest update, a player carries on for this long and then stands.
const EXTRAPOLATION_MAX: Moment = SECOND / 10;
/// A clock that is out by more than this is set, not eased.
const CLOCK_ERROR_MAX: Moment = SECOND / 4;

#[derive(Default)]
pub struct Timeline {
    /// Of one round, with rising ids.
    scenes: VecDeque<Scene>,
    /// The host's clock as updates show it on arrival, less the guest's.
    clock_offset: Moment,
    round_began: Moment,
}

impl Timeline {
    pub fn newest(&self) -> Option<&Scene> {
        self.scenes.back()
    }

    pub fn clear(&mut self) {
        self.scenes.clear();
    }

    pub fn push(&mut self, scene: Scene, now: Moment) {
        let error = ticks(scene.id) - now - self.clock_offset;
        let is_lost = self.scenes.is_empty() || error.abs() > CLOCK_ERROR_MAX;
        self.clock_offset += if is_lost { error } else { error / 16 };
        // A round that has stopped keeps its tick, while its last hits must still fade.
        if self.newest().is_none_or(|newest| newest.tick != scene.tick) {
            self.round_began = ticks(scene.id) - ticks(scene.tick);
        }
        self.scenes.retain(|earlier| earlier.id < scene.id);
        if self.scenes.len() == SCENES_MAX {
            self.scenes.pop_front();
        }
        self.scenes.push_back(scene);
    }

    pub fn host_clock(&self, now: Moment) -> Moment {
        now + self.clock_offset
    }

    /// On the host's clock.
    pub fn round_began(&self) -> Moment {
        self.round_began
    }

    /// Where a player was at `when` on the host's clock. Only its present life counts, so that it
    /// never slides across a respawn.
    pub fn pose(&self, place: u8, newest: &Avatar, when: Moment) -> (Point, Angle) {
        let mut sightings = self.scenes.iter().rev().map_while(|scene| {
            let avatar = scene.avatar(place).filter(|it| it.status.is_same_life(&newest.status))?;
            Some((ticks(scene.id), avatar))
        });
        let Some((mut end, mut to)) = sightings.next() else { return (newest.body.at, newest.aim) };
        let overrun = if newest.status.is_alive() { EXTRAPOLATION_MAX } else { 0 };
        for (start, from) in sightings {
            if start <= when {
                let (part, whole) = (when.min(end + overrun) - start, end - start);
                let at = pushed_clear(from.body.at.between(to.body.at, part, whole));
                return (at, turned(from.aim, swing(from.aim, to.aim) * part.min(whole) / whole));
            }
            (end, to) = (start, from);
        }
        (to.body.at, to.aim)
    }
}
