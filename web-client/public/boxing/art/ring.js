// The ring in perspective: floor, apron, posts and ropes.

import { blend, fill, GOLD, INK, NEON, placed, SEATS, stroke, trace, tube, VIOLET, WHITE } from '../../page/art/paint.js';
import { sign } from '../../page/art/lettering.js';
import { TURN } from '../../page/art/curves.js';

/** @import { Camera } from './camera.js' */
/** @import { Point } from '../../page/art/curves.js' */
/** @import { Sprites } from '../../page/art/paint.js' */

const EYE = { height: 270, distance: 900 };
/** Depths of the ring's edges, from the line that the boxers stand on. */
const BACK = 300;
const FRONT = -82;
const ROPE_HEIGHTS = [62, 114, 166];

/** Draws in ring units. @param {Sprites} sprites @param {Camera} camera @param {number} ringWidth */
export function drawRing(sprites, camera, ringWidth) {
  const { pen, glow } = sprites;
  const sides = [-14, ringWidth + 14];
  const middle = ringWidth / 2;
  /** @param {number} x @param {number} depth @returns {Point} */
  function at(x, depth, height = 0) {
    const scale = EYE.distance / (EYE.distance + depth);
    return [camera.x + (x - camera.x) * scale, (EYE.height - height) * scale - EYE.height];
  }
  /** @param {number} margin */
  function traceFloor(margin) {
    const [left, right, back] = [sides[0] - margin, sides[1] + margin, BACK + margin];
    trace(pen, at(left, FRONT), at(left, back), at(right, back), at(right, FRONT));
  }
  const [backY, frontY] = [at(0, BACK + 50)[1], at(0, FRONT)[1]];

  pen.fillStyle = INK;
  pen.fillRect(camera.x - 600, -42, 1200, 130);
  traceFloor(50);
  fill(pen, blend(pen.createLinearGradient(0, backY, 0, frontY), '#1a1048', '#2b1b6e', '#1c1150'));
  stroke(pen, `${VIOLET}90`, 1.5);
  glow(VIOLET, at(middle, 70), 430, 0.6, 0.15);

  pen.beginPath();
  for (let line = 1; line < 12; line++) {
    const x = sides[0] + ((sides[1] - sides[0]) * line) / 12;
    pen.moveTo(...at(x, FRONT));
    pen.lineTo(...at(x, BACK));
  }
  for (let depth = FRONT + 55; depth <= BACK; depth += 72) {
    pen.moveTo(...at(sides[0], depth));
    pen.lineTo(...at(sides[1], depth));
  }
  stroke(pen, `${VIOLET}30`, 1);

  /** @param {number} count @param {(index: number) => number} radius */
  const emblem = (count, radius) =>
    trace(
      pen,
      ...Array.from({ length: count + 1 }, (_, index) =>
        at(
          middle + Math.sin((index / count) * TURN) * radius(index) * 1.25,
          75 + Math.cos((index / count) * TURN) * radius(index),
        ),
      ),
    );
  emblem(40, () => 150);
  stroke(pen, `${GOLD}50`, 2.2);
  emblem(10, index => (index % 2 ? 52 : 128));
  fill(pen, `${GOLD}1c`);

  /** @param {string} alpha */
  const across = alpha =>
    blend(pen.createLinearGradient(200, 0, ringWidth - 200, 0), ...[NEON[0], VIOLET, NEON[1]].map(hue => hue + alpha));
  pen.beginPath();
  for (const height of ROPE_HEIGHTS) {
    pen.moveTo(...at(sides[0], BACK, height));
    pen.quadraticCurveTo(...at(middle, BACK, height - 9), ...at(sides[1], BACK, height));
  }
  pen.moveTo(...at(sides[0] - 50, FRONT));
  pen.lineTo(...at(sides[1] + 50, FRONT));
  stroke(pen, across('22'), 9);
  stroke(pen, across('c8'), 2.6);

  for (const seat of SEATS) {
    const x = sides[seat];
    paintPost(sprites, at(x, BACK), at(x, BACK, 190), NEON[seat], 17);
    for (const height of ROPE_HEIGHTS) {
      trace(pen, at(x, BACK, height), at(x, 80, height - 4), at(x, FRONT, height));
      tube(pen, NEON[seat], 3.4);
    }
    paintPost(sprites, at(x, FRONT), at(x, FRONT, 190), NEON[seat], 25);
  }
  [NEON[0], VIOLET, NEON[1]].forEach((colour, index) => {
    const place = [at(middle + (index - 1) * 290, FRONT)[0], frontY + 12.5];
    placed(pen, place, { alpha: 0.7, scale: 0.6 }, () => sign(sprites, 'NEON BOXING', 0, 0, 16, colour));
  });
}

/** @param {Sprites} sprites @param {Point} foot @param {Point} top @param {string} colour @param {number} width */
function paintPost({ pen, glow }, foot, top, colour, width) {
  glow(colour, foot, 80, 0.5, 0.25);
  trace(pen, foot, top);
  stroke(pen, '#3a3070', width * 0.55);
  trace(pen, [foot[0], foot[1] - width * 1.7], top);
  stroke(pen, INK, width + 3);
  stroke(pen, '#251a58', width);
  tube(pen, colour, width * 0.28);
  glow(colour, top, width * 2.4, 0.8);
  glow(WHITE, top, width * 0.7, 1);
}
