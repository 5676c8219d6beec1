//! The numbers that a client needs to draw an arena.

use ringside_engine::Tick;
use schemars::JsonSchema;
use serde::Serialize;

use crate::rules::{arena, body, bullet, map, player};
use crate::{Point, Wall, geometry, host, time, wire};

/// The numbers that a client needs to draw an arena. Lengths are in arena units.
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(rename = "ArenaDefinitions")]
pub struct Definitions {
    pub protocol: &'static str,
    pub ticks_per_second: Tick,
    pub capacity: u8,
    pub width: i16,
    pub height: i16,
    /// Walls are whole squares of this size.
    pub tile: i16,
    pub walls: &'static [Wall],
    pub spawns: &'static [Point],
    pub player_radius: i16,
    pub bullet_radius: i16,
    /// Units a tick.
    pub walk_speed: i16,
    /// Units a tick.
    pub bullet_speed: i16,
    /// A whole turn, in the units of `aim`.
    pub turn: u16,
    pub walk_directions: u8,
    pub health_max: u8,
    pub eliminations_to_win: u8,
    /// In code points.
    pub name_length_max: u8,
    pub reload_ms: u32,
    pub protection_ms: u32,
    pub respawn_ms: u32,
    pub round_ms: u32,
    pub restart_ms: u32,
    /// How long a hit stays in a view's `hits`.
    pub hit_ms: u32,
    /// How long an elimination stays in a view's `feed`.
    pub feed_ms: u32,
}

pub const DEFINITIONS: Definitions = Definitions {
    protocol: wire::PROTOCOL,
    ticks_per_second: time::SECOND_TICKS,
    capacity: arena::PLACES as u8,
    width: map::WIDTH,
    height: map::HEIGHT,
    tile: map::TILE,
    walls: &map::WALLS,
    spawns: &map::SPAWNS,
    player_radius: map::PLAYER_RADIUS,
    bullet_radius: bullet::BULLET_RADIUS,
    walk_speed: body::WALK_SPEED,
    bullet_speed: bullet::BULLET_SPEED,
    turn: geometry::TURN,
    walk_directions: body::WALK_DIRECTIONS,
    health_max: player::HEALTH_MAX,
    eliminations_to_win: arena::ELIMINATIONS_TO_WIN,
    name_length_max: wire::NAME_LENGTH_MAX as u8,
    reload_ms: millis(body::RELOAD_STEPS as Tick),
    protection_ms: millis(player::PROTECTION_TICKS),
    respawn_ms: millis(player::RESPAWN_TICKS),
    round_ms: millis(arena::ROUND_TICKS),
    restart_ms: millis(host::RESTART_TICKS),
    hit_ms: millis(arena::HIT_SHOWN_TICKS),
    feed_ms: millis(arena::ELIMINATION_SHOWN_TICKS),
};

const fn millis(ticks: Tick) -> u32 {
    ticks * 1000 / time::SECOND_TICKS
}
