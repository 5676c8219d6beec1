//! The arena's floor plan, and what its walls stop.

use schemars::JsonSchema;
use serde::Serialize;

use crate::Point;

/// Walls are whole tiles, so that testing a bullet against all of them is one look-up.
pub const TILE: i16 = 200;
pub const COLUMNS: usize = 30;
pub const ROWS: usize = 18;
pub const WIDTH: i16 = COLUMNS as i16 * TILE;
pub const HEIGHT: i16 = ROWS as i16 * TILE;
pub const PLAYER_RADIUS: i16 = 80;

/// A block of cover, from its top left corner.
#[derive(Clone, Copy, Debug, Serialize, JsonSchema)]
#[schemars(rename = "ArenaWall")]
pub struct Wall {
    pub x: i16,
    pub y: i16,
    pub width: i16,
    pub height: i16,
}

/// Mirrored both ways, so that no corner is better than another.
#[rustfmt::skip]
pub const WALLS: [Wall; 21] = [
    wall(3, 3, 4, 1), wall(23, 3, 4, 1), wall(3, 14, 4, 1), wall(23, 14, 4, 1),
    wall(3, 4, 1, 2), wall(26, 4, 1, 2), wall(3, 12, 1, 2), wall(26, 12, 1, 2),
    wall(10, 2, 1, 3), wall(19, 2, 1, 3), wall(10, 13, 1, 3), wall(19, 13, 1, 3),
    wall(14, 0, 2, 2), wall(14, 16, 2, 2), wall(0, 8, 2, 2), wall(28, 8, 2, 2),
    wall(13, 5, 4, 1), wall(13, 12, 4, 1), wall(7, 8, 2, 2), wall(21, 8, 2, 2),
    wall(14, 8, 2, 2),
];

#[rustfmt::skip]
pub const SPAWNS: [Point; 16] = [
    centre(1, 1), centre(28, 1), centre(1, 16), centre(28, 16),
    centre(5, 5), centre(24, 5), centre(5, 12), centre(24, 12),
    centre(12, 1), centre(17, 1), centre(12, 16), centre(17, 16),
    centre(11, 7), centre(18, 7), centre(11, 10), centre(18, 10),
];

const fn wall(column: i16, row: i16, columns: i16, rows: i16) -> Wall {
    Wall { x: column * TILE, y: row * TILE, width: columns * TILE, height: rows * TILE }
}

pub const fn centre(column: usize, row: usize) -> Point {
    Point { x: column as i16 * TILE + TILE / 2, y: row as i16 * TILE + TILE / 2 }
}

/// A bit per tile, by row.
static SOLID: [u32; ROWS] = {
    let mut solid = [0; ROWS];
    let mut index = 0;
    while index < WALLS.len() {
        let Wall { x, mut y, width, height } = WALLS[index];
        while y < WALLS[index].y + height {
            solid[(y / TILE) as usize] |= ((1 << (width / TILE)) - 1) << (x / TILE);
            y += TILE;
        }
        index += 1;
    }
    solid
};

/// Whether a point is inside the arena and outside every wall.
pub fn is_open(Point { x, y }: Point) -> bool {
    (0..WIDTH).contains(&x)
        && (0..HEIGHT).contains(&y)
        && SOLID[(y / TILE) as usize] >> (x / TILE) & 1 == 0
}

/// Whether no wall stands between two points.
pub fn is_in_sight(from: Point, to: Point) -> bool {
    let samples = from.distance(to) / i64::from(TILE / 5) + 1;
    (0..=samples).all(|sample| is_open(from.between(to, sample, samples)))
}

/// Pushes a player out of the walls that it overlaps, so that it slides along and round them.
pub fn pushed_clear(mut at: Point) -> Point {
    at.x = at.x.clamp(PLAYER_RADIUS, WIDTH - PLAYER_RADIUS);
    at.y = at.y.clamp(PLAYER_RADIUS, HEIGHT - PLAYER_RADIUS);
    for Wall { x, y, width, height } in WALLS {
        let nearest = Point { x: at.x.clamp(x, x + width), y: at.y.clamp(y, y + height) };
        if nearest.is_within(PLAYER_RADIUS, at) {
            at = nearest.between(at, PLAYER_RADIUS.into(), nearest.distance(at).max(1));
        }
    }
    at
}
