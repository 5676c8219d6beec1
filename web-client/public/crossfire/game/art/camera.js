// Chooses how much of the arena is seen, and which part.

import { clamp } from '../../../page/art/curves.js';
import { STANDS } from './floor.js';

/** @typedef {{ width: number, height: number }} Size */

/** A view of this many CSS pixels draws the art at its own size. */
const PLAIN_AREA = 700_000;
/** Under a half, so that a larger view both magnifies and shows more. */
const GROWTH = 0.3;
/** Art units across the narrower side, so that a phone's player sees a shot coming. */
const SEEN_MIN = 560;
const ZOOM_MIN = 0.55;
/** The still parts are painted again for each zoom, so there are only this many to a doubling. */
const ZOOM_STEPS = 24;
/** How much of the stands comes into view at an edge. It keeps a fighter there clear of the scores and the thumbs. */
const EDGE_PX = 100;
const RAIL = 30;

/** @param {number} zoom */
const stepped = zoom => 2 ** (Math.floor(Math.log2(zoom) * ZOOM_STEPS) / ZOOM_STEPS);

/** CSS pixels to an art unit, when following a fighter. @param {Size} screen @param {Size} arena */
export function closeZoom({ width, height }, arena) {
  const filling = Math.max(width / (arena.width + 1.8 * STANDS), height / (arena.height + 1.8 * STANDS));
  const wanted = Math.min(((width * height) / PLAIN_AREA) ** GROWTH, Math.min(width, height) / SEEN_MIN);
  return stepped(Math.max(ZOOM_MIN, filling, wanted));
}

/** The same, to show the whole arena under a strip of this height. @param {Size} screen @param {Size} arena @param {number} top */
export function wholeZoom({ width, height }, arena, top) {
  return stepped(Math.min(width / (arena.width + 2 * RAIL), Math.max(1, height - top) / (arena.height + 2 * RAIL)));
}

/** The centre of a view that is as near to a point as the arena's edges allow.
 * @param {readonly number[]} point @param {Size} screen @param {Size} arena @param {number} zoom */
export function centreNear([x, y], screen, arena, zoom) {
  const edge = Math.min(STANDS, EDGE_PX / zoom);
  /** @param {number} at @param {number} seen @param {number} length */
  const along = (at, seen, length) => (seen >= length + 2 * edge ? length / 2 : clamp(at, seen / 2 - edge, length + edge - seen / 2));
  return [along(x, screen.width / zoom, arena.width), along(y, screen.height / zoom, arena.height)];
}
