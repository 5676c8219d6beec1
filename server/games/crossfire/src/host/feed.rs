//! One stream of updates: when the next is due, and whether it is a keyframe.

use ringside_engine::Tick;

use crate::time::SECOND_TICKS;
use crate::wire::SEND_TICKS;
use crate::wire::scene::Scene;
use crate::wire::update::{Header, Update};

#[derive(Default)]
pub struct Feed {
    /// The last scene sent, however long ago: the next delta covers the whole gap.
    base: Scene,
    /// When the last keyframe went; None when one is owed.
    keyframe_at: Option<Tick>,
}

impl Feed {
    pub fn last_sent(&self) -> &Scene {
        &self.base
    }

    pub fn owe_keyframe(&mut self) {
        self.keyframe_at = None;
    }

    pub fn is_due(&self, clock: Tick) -> bool {
        clock.wrapping_sub(self.base.id) >= SEND_TICKS
    }

    pub fn needs_keyframe(&self, clock: Tick) -> bool {
        self.keyframe_at.is_none_or(|at| clock.wrapping_sub(at) >= SECOND_TICKS)
    }

    pub fn send(&mut self, header: Option<Header>, scene: Scene) -> String {
        if header.is_some() {
            self.keyframe_at = Some(scene.id);
            self.base = Scene::default();
        }
        let delta = scene.delta_from(&self.base);
        self.base = scene;
        Update { header, delta }.encode()
    }
}
