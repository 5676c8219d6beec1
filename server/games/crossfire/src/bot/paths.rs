//! Finding a way round cover.

use std::collections::VecDeque;

use crate::Point;
use crate::geometry::{TURN, turned};
use crate::rules::map::{COLUMNS, PLAYER_RADIUS, ROWS, TILE, centre, is_in_sight, is_open};

type Tile = (usize, usize);

/// Where to head, on the shortest way to the nearest tile whose centre satisfies `is_goal`.
pub fn next_waypoint(from: Point, is_goal: impl Fn(Point) -> bool) -> Option<Point> {
    let index = |at: i16, count: usize| ((at / TILE).max(0) as usize).min(count - 1);
    let start = (index(from.x, COLUMNS), index(from.y, ROWS));
    let mut came_from = [[None::<Tile>; ROWS]; COLUMNS];
    came_from[start.0][start.1] = Some(start);
    let mut frontier = VecDeque::from([start]);
    let mut tile = loop {
        let (column, row) = frontier.pop_front()?;
        if is_goal(centre(column, row)) {
            break (column, row);
        }
        for (across, down) in [(1, 0), (0, 1), (-1, 0), (0, -1)] {
            if is_open(centre(column, row).plus(across * i64::from(TILE), down * i64::from(TILE))) {
                let next = ((column as i64 + across) as usize, (row as i64 + down) as usize);
                if came_from[next.0][next.1].is_none() {
                    came_from[next.0][next.1] = Some((column, row));
                    frontier.push_back(next);
                }
            }
        }
    };
    // Cuts corners: back along the path to the farthest tile that is a straight walk away.
    loop {
        let (waypoint, before) = (centre(tile.0, tile.1), came_from[tile.0][tile.1]?);
        if before == start || is_walkable(from, waypoint) {
            return Some(waypoint);
        }
        tile = before;
    }
}

/// Whether both shoulders have a clear line.
pub fn is_walkable(from: Point, to: Point) -> bool {
    let side = turned(from.bearing(to), (TURN / 4).into());
    let shoulder = i64::from(PLAYER_RADIUS) * 3 / 4;
    [shoulder, -shoulder].iter().all(|&by| is_in_sight(from.toward(side, by), to.toward(side, by)))
}
