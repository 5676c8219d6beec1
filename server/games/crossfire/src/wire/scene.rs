//! What guests know of a round at one tick, and the difference between two such scenes.

use ringside_engine::Tick;
use serde::{Deserialize, Serialize};

use crate::geometry::TURN;
use crate::rules::arena::{PLACES, occupied};
use crate::rules::player::HEALTH_MAX;
use crate::{Angle, Arena, Body, Bullet, Hit, Shot, Status};

/// More than a round can hold, and so a bound on what a hostile host can make a guest keep.
const LIST_LENGTH_MAX: usize = 256;
const AIM_STEP: Angle = TURN / 256;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Scene {
    /// The host's clock, which runs on between rounds.
    pub id: Tick,
    /// The round's clock.
    pub tick: Tick,
    pub avatars: [Option<Avatar>; PLACES],
    pub bullets: Vec<Bullet>,
    pub hits: Vec<Hit>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Avatar {
    pub body: Body,
    pub aim: Angle,
    /// The last command that `body` reflects.
    pub ack: u32,
    pub status: Status,
}

/// The way from one scene to another that has the same players. From no scene, it is a keyframe's.
#[derive(Default, Serialize, Deserialize)]
pub struct Delta {
    pub id: Tick,
    /// The `id` of the scene before, as a difference.
    span: Tick,
    tick: Tick,
    statuses: Vec<(u8, Status)>,
    motions: Vec<Motion>,
    shots: Vec<Shot>,
    /// The owner and number of bullets that ended early. Guests know when a wall stops one.
    removed: Vec<(u8, u8)>,
    hits: Vec<Hit>,
}

#[derive(Serialize, Deserialize)]
struct Motion {
    place: u8,
    dx: i16,
    dy: i16,
    aim: u8,
    reload: u8,
    shots: u8,
    acked: u32,
}

impl Delta {
    pub fn base(&self) -> Tick {
        self.id.wrapping_sub(self.span)
    }
}

impl Scene {
    pub fn of(arena: &Arena, id: Tick, acks: [u32; PLACES]) -> Self {
        let avatars = std::array::from_fn(|place| {
            let player = arena.players[place].as_ref()?;
            let aim = player.aim / AIM_STEP * AIM_STEP;
            Some(Avatar { body: player.body, aim, ack: acks[place], status: player.status })
        });
        let (bullets, hits) = (arena.bullets.clone(), arena.hits.clone());
        Self { id, tick: arena.tick, avatars, bullets, hits }
    }

    pub fn avatar(&self, place: u8) -> Option<&Avatar> {
        self.avatars.get(usize::from(place))?.as_ref()
    }

    pub fn delta_from(&self, base: &Self) -> Delta {
        let span = self.id.wrapping_sub(base.id);
        let mut delta = Delta { id: self.id, span, tick: self.tick, ..Delta::default() };
        for (place, new) in occupied(&self.avatars) {
            let old = base.avatar(place).copied().unwrap_or_default();
            if new.status != old.status {
                delta.statuses.push((place, new.status));
            }
            if (new.body, new.aim, new.ack) != (old.body, old.aim, old.ack) {
                delta.motions.push(Motion {
                    place,
                    dx: new.body.at.x.wrapping_sub(old.body.at.x),
                    dy: new.body.at.y.wrapping_sub(old.body.at.y),
                    aim: (new.aim / AIM_STEP) as u8,
                    reload: new.body.reload,
                    shots: new.body.shots,
                    acked: new.ack.wrapping_sub(old.ack),
                });
            }
        }
        let is_removed = |old: &&Bullet| old.is_flying(self.tick) && !self.bullets.contains(old);
        delta.removed.extend(base.bullets.iter().filter(is_removed).map(|old| old.shot.key()));
        delta.shots.extend(self.bullets.iter().map(|it| it.shot).filter(|it| it.tick > base.tick));
        delta.hits.extend(self.hits.iter().filter(|hit| hit.tick > base.tick));
        delta
    }

    pub fn after(&self, delta: &Delta) -> Result<Self, String> {
        let mut next = Self { id: delta.id, tick: delta.tick, ..self.clone() };
        for &(place, status) in &delta.statuses {
            if status.health > HEALTH_MAX {
                return Err(format!("health may be at most {HEALTH_MAX}"));
            }
            next.avatar_mut(place)?.status = status;
        }
        for motion in &delta.motions {
            let Avatar { body, aim, ack, .. } = next.avatar_mut(motion.place)?;
            body.at.x = body.at.x.wrapping_add(motion.dx);
            body.at.y = body.at.y.wrapping_add(motion.dy);
            (body.reload, body.shots) = (motion.reload, motion.shots);
            *aim = Angle::from(motion.aim) * AIM_STEP;
            *ack = ack.wrapping_add(motion.acked);
        }
        next.bullets
            .retain(|it| it.is_flying(delta.tick) && !delta.removed.contains(&it.shot.key()));
        next.hits.retain(|hit| hit.is_recent(delta.tick));
        next.hits.extend(&delta.hits);
        if next.hits.len().max(next.bullets.len() + delta.shots.len()) > LIST_LENGTH_MAX {
            return Err(format!("there may be at most {LIST_LENGTH_MAX} bullets or hits"));
        }
        next.bullets.extend(delta.shots.iter().copied().map(Bullet::new));
        Ok(next)
    }

    fn avatar_mut(&mut self, place: u8) -> Result<&mut Avatar, String> {
        let avatar = self.avatars.get_mut(usize::from(place));
        Ok(avatar.ok_or_else(|| format!("there is no place {place}"))?.get_or_insert_default())
    }
}
