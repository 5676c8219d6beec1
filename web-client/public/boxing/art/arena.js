// The hall behind the ring: stands, lights and a crowd that rises to a good punch.

import { scatter } from '../../page/art/curves.js';
import { blend, CENTRE, fill, GOLD, INK, NEON, oval, paintGlow, stroke, trace, tube, VIOLET, WHITE } from '../../page/art/paint.js';

/** @import { Pen, Sprites } from '../../page/art/paint.js' */
/** @import { Camera } from './camera.js' */
/** @import { Shot } from './scene.js' */

/** Wider than the stage by as much as the camera can slide it. */
const SPAN = 1560;
const LIGHTS = [NEON[0], VIOLET, NEON[1], GOLD];

/** @param {Sprites} sprites @param {Shot} shot @param {Camera} camera @param {number} cheer 0 to 1 */
export function drawArena({ stamp, glow, density }, { nowMs, reducedMotion, definitions }, camera, cheer) {
  // Whole pixels let the large layers be copied instead of resampled.
  /** @param {number} length */
  const whole = length => Math.round(length * density) / density;
  /** @param {number} nearness */
  const left = nearness => whole(CENTRE - SPAN / 2 - (camera.x - definitions.ringWidth / 2) * nearness);

  stamp('hall', [left(0.16), 0, whole(SPAN), whole(600)], paintHall);
  const time = reducedMotion ? 0 : nowMs;
  for (const row of [0, 1]) {
    const hop = Math.abs(Math.sin(time / 190 + row * 1.3)) * cheer * 9 + Math.sin(time / 640 + row * 2) * 1.5;
    const top = whole(404 + row * 44 - (reducedMotion ? 0 : hop));
    stamp(`row ${row}`, [left(0.24 + row * 0.1), top, whole(SPAN), whole(160)], sprite => {
      paintRow(sprite, row + 20, 66, 12 + row * 4, row ? '#0b071d' : '#150e33', 0.5);
      sprite.fillRect(0, 100, SPAN, 60);
    });
  }
  if (reducedMotion) return;
  for (let index = 0; index < 2 + cheer * 9; index++) {
    const life = nowMs / 700 + scatter(index);
    const seed = Math.floor(life) * 17 + index;
    const place = [left(0.16) + scatter(seed) * SPAN, 250 + scatter(seed + 0.5) * 180];
    glow(WHITE, place, 12 + cheer * 12, 1 - (life % 1) * 4);
  }
}

/** The lighting rig curves round the ring. @param {number} x */
const trussY = x => 152 + ((x - SPAN / 2) / 130) ** 2;

/** @param {Pen} pen */
function paintHall(pen) {
  pen.fillStyle = blend(pen.createLinearGradient(0, 0, 0, 600), INK, '#130a30', '#261455', '#2f1763', '#150b33');
  pen.fillRect(0, 0, SPAN, 600);
  pen.globalAlpha = 0.24;
  NEON.forEach((colour, seat) => paintGlow(pen, colour, seat ? SPAN - 230 : 230, 380, 520));
  pen.globalAlpha = 1;

  const tiers = ['#1f1448', '#1d1244', '#1b1140', '#1b1140', '#190f3c', '#170e37'];
  tiers.forEach((colour, row) => {
    if (row === 3) paintBalcony(pen, 334);
    paintRow(pen, row, 264 + row * 24 + (row > 2 ? 34 : 0), 5 + row * 0.9, colour, 0.3);
  });

  trace(pen, ...Array.from({ length: 79 }, (_, joint) => [joint * 20, trussY(joint * 20) - (joint % 2) * 20]));
  for (const rise of [0, 20]) {
    pen.moveTo(0, trussY(0) - rise);
    for (let x = 0; x <= SPAN; x += 60) pen.lineTo(x, trussY(x) - rise);
  }
  stroke(pen, '#2b2058', 2.5);

  pen.globalCompositeOperation = 'lighter';
  for (let lamp = 0; lamp < 10; lamp++) {
    const x = 78 + lamp * 156;
    const y = trussY(x) + 6;
    const colour = lamp < 4 ? NEON[0] : lamp > 5 ? NEON[1] : VIOLET;
    const foot = x + (SPAN / 2 - x) * 0.35;
    for (const spread of [30, 48, 66, 84, 102, 120, 138]) {
      trace(pen, [x - 5, y], [x + 5, y], [foot + spread, 600], [foot - spread, 600]);
      fill(pen, blend(pen.createLinearGradient(0, y, 0, 600), `${colour}0c`, `${colour}04`, `${colour}00`));
    }
    paintGlow(pen, colour, x, y, 44);
    oval(pen, x, y, 8, 5);
    fill(pen, WHITE);
  }
}

/** @param {Pen} pen @param {number} y */
function paintBalcony(pen, y) {
  pen.fillStyle = '#0f0928';
  pen.fillRect(0, y - 6, SPAN, 24);
  trace(pen, [0, y - 6], [SPAN, y - 6]);
  stroke(pen, `${VIOLET}60`, 2);
  for (let x = 0; x < SPAN; x += 26) {
    trace(pen, [x, y + 2], [x + 7, y + 6], [x, y + 10]);
    stroke(pen, `${NEON[+(x > SPAN / 2)]}48`, 2);
  }
}

/** A row of spectators, lit from above, some with an arm or a light stick up.
 * @param {Pen} pen @param {number} row @param {number} top @param {number} size a head's radius
 * @param {string} colour @param {number} rim how bright the light on them is */
function paintRow(pen, row, top, size, colour, rim) {
  for (let place = 0; place * size * 3.1 < SPAN; place++) {
    const [shift, height, mood, hue] = [0, 1, 2, 3].map(trait => scatter(row * 977 + place * 4 + trait));
    const [x, y] = [(place + shift * 0.6) * size * 3.1, top + (height - 0.5) * size * 1.3];
    const light = hue < 0.3 ? VIOLET : NEON[+(x / SPAN + (hue - 0.65) > 0.5)];
    const hand = [x + size * (1.2 + shift), y - size * 1.9];
    for (const [paint, lift, alpha] of /** @type {const} */ ([
      [light, size / 8, rim],
      [colour, 0, 1],
    ])) {
      pen.globalAlpha = alpha;
      oval(pen, x, y - lift, size * 0.88, size);
      pen.roundRect(x - size * 1.7, y + size * 1.05 - lift, size * 3.4, size * 5, size * 1.2);
      fill(pen, paint);
      if (mood > 0.24) continue;
      trace(pen, [x + size * 1.2, y + size * 1.8], [x + size * 2.1, y - lift], [hand[0], hand[1] - lift]);
      stroke(pen, paint, size * 0.72);
    }
    if (mood > 0.09) continue;
    pen.globalAlpha = 0.6;
    trace(pen, hand, [hand[0] + (hue - 0.5) * size * 2, hand[1] - size * 1.5]);
    tube(pen, LIGHTS[place % 4], size / 5);
    pen.globalAlpha = 1;
  }
  pen.fillStyle = colour;
}
