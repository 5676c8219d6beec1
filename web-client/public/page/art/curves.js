// The curves that every movement in the picture is timed with.

/** @typedef {[x: number, y: number]} Point */

export const TURN = 2 * Math.PI;

/** @param {number} value */
export const clamp = (value, min = 0, max = 1) => Math.min(max, Math.max(min, value));

/** @param {number} from @param {number} to @param {number} share */
export const lerp = (from, to, share) => from + (to - from) * share;

/** @typedef {(value: number, start: number, end: number) => number} Ramp 0 at `start`, 1 at `end` */

/** @type {Ramp} */
export const ramp = (value, start, end) => clamp((value - start) / (end - start));

/** @type {Ramp} Gentle at both ends. */
export function ease(value, start, end) {
  const share = ramp(value, start, end);
  return share * share * (3 - 2 * share);
}

/** @type {Ramp} Fast at first. */
export const snap = (value, start, end) => 1 - (1 - ramp(value, start, end)) ** 3;

/** Looks random, from 0 to 1, yet a scrubbed replay gets the same again. @param {number} seed */
export function scatter(seed) {
  const wave = Math.sin(seed * 127.1 + 311.7) * 43758.5453;
  return wave - Math.floor(wave);
}

/** The point at (x, y) in axes that sit on `origin`, turned clockwise.
 * @param {readonly number[]} origin @param {number} angle @param {number} x @param {number} y
 * @returns {Point} */
export function turned(origin, angle, x, y) {
  const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
  return [origin[0] + x * cos - y * sin, origin[1] + x * sin + y * cos];
}

/** @param {Point} from @param {Point} to */
export const heading = (from, to) => Math.atan2(to[1] - from[1], to[0] - from[0]);

/** @param {Point} from @param {Point} to */
export const distance = (from, to) => Math.hypot(to[0] - from[0], to[1] - from[1]);

/** @param {Point} from @param {Point} to @param {number} share @returns {Point} */
export const between = (from, to, share) => [lerp(from[0], to[0], share), lerp(from[1], to[1], share)];
