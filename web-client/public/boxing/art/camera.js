// Where the picture is seen from: close on the fighters, and wide when they part.

import { clamp, ease, lerp } from '../../page/art/curves.js';
import { isDecision, placeOf } from './choreography.js';
import { SEATS, WIDTH } from '../../page/art/paint.js';

/** @import { Shot } from './scene.js' */

/** @typedef {{ x: number, zoom: number }} Camera The ring's x at mid-stage; stage units to a ring unit. */

/** The stage's y of the line that the boxers stand on. */
export const FLOOR_Y = 642;
const ZOOM_MAX = 1.58;
/** Low enough to keep raised gloves under the result. */
const ZOOM_RESULT = 1.24;

/** @param {Shot} shot @returns {Camera} */
export function frameShot({ moment, definitions, reducedMotion, afterMs }) {
  const middle = definitions.ringWidth / 2;
  const wide = WIDTH / (definitions.ringWidth + 70);
  if (reducedMotion || isDecision(moment)) return { x: middle, zoom: wide };
  const [left, right] = SEATS.map(seat => placeOf(moment, definitions, seat));
  const close = clamp(WIDTH / (right - left + 400), wide, ZOOM_MAX);
  const zoom = lerp(close, Math.min(close, ZOOM_RESULT), ease(afterMs ?? 0, 400, 1500));
  const slack = (WIDTH / wide - WIDTH / zoom) * 0.68;
  return { x: clamp((left + right) / 2, middle - slack, middle + slack), zoom };
}
