// The top of the picture: names, health, stamina, the round and its clock.

import { ease, lerp } from '../../page/art/curves.js';
import { label, sign } from '../../page/art/lettering.js';
import { gauge, SECOND_TICKS } from './moment.js';
import {
  blend,
  CENTRE,
  facing,
  fill,
  GOLD,
  INK,
  MUTED,
  NEON,
  placed,
  RED,
  SEATS,
  slab,
  stroke,
  trace,
  VIOLET,
  WHITE,
  WIDTH,
} from '../../page/art/paint.js';

/** @import { Sprites } from '../../page/art/paint.js' */
/** @import { Shot } from './scene.js' */

/** Seat 0's bars, which drain towards the clock. Seat 1's are their mirror image. */
const BAR = { left: 36, width: 508 };
const STAMINA_WIDTH = 340;
const FULL = 100;
const DANGER = 25;
const TAG_WIDTH = 96;

/** @param {Sprites} sprites @param {Shot} shot */
export function drawHud(sprites, shot) {
  for (const seat of SEATS) {
    placed(sprites.pen, [seat * WIDTH, 0], { flip: facing(seat) }, () => drawBars(sprites, shot, seat));
    drawName(sprites, shot, seat);
  }
  drawClock(sprites, shot);
}

/** @param {Sprites} sprites @param {Shot} shot @param {0 | 1} seat */
function drawBars({ pen }, { moment, definitions, nowMs, reducedMotion }, seat) {
  const taken = moment.impacts[1 - seat];
  const hit = taken?.landing === 'landed' ? taken : null;
  const { health } = (hit && hit.tick > moment.from.tick ? moment.to : moment.from).fighters[seat];
  const lost = hit ? definitions.punches[hit.strike].damage * ease(hit.age, 16, 6) : 0;
  /** @param {number} value @param {number} y @param {number} width @param {number} height */
  const bar = (value, y, width, height) =>
    slab(pen, BAR.left + BAR.width - (width * value) / FULL, y, (width * value) / FULL, height, -height * 0.22);

  const colour = health <= DANGER ? RED : NEON[seat];
  const pulse = health <= DANGER && !reducedMotion ? Math.sin(nowMs / 160) * 4 : 0;
  bar(FULL, 62, BAR.width, 32);
  stroke(pen, `${colour}30`, 15 + pulse);
  stroke(pen, colour, 8);
  stroke(pen, INK, 5);
  fill(pen, '#1b1240');
  bar(Math.min(FULL, health + lost), 62, BAR.width, 32);
  fill(pen, WHITE);
  bar(health, 62, BAR.width, 32);
  fill(pen, colour);
  fill(pen, blend(pen.createLinearGradient(0, 62, 0, 94), '#ffffffa0', '#ffffff10', `${INK}10`, `${INK}60`));

  const { exhausted } = moment.from.fighters[seat];
  bar(FULL, 107, STAMINA_WIDTH, 14);
  stroke(pen, exhausted ? RED : INK, 5);
  fill(pen, '#2c2058');
  bar(gauge(moment, seat, 'stamina'), 107, STAMINA_WIDTH, 14);
  fill(pen, exhausted ? RED : GOLD);
  pen.beginPath();
  for (let notch = 1; notch < 10; notch++) {
    const x = BAR.left + BAR.width - (STAMINA_WIDTH * notch) / 10;
    pen.moveTo(x - 3, 107);
    pen.lineTo(x + 3, 121);
  }
  stroke(pen, INK, 3);
}

/** @param {Sprites} sprites @param {Shot} shot @param {0 | 1} seat */
function drawName(sprites, { names, you, bot, moment }, seat) {
  /** The left edge of something that begins this far from the seat's side of the stage.
   * @param {number} inset @param {number} width */
  const left = (inset, width) => (seat ? WIDTH - inset - width : inset);
  let inset = BAR.left - 8;
  const tag = seat === bot ? 'BOT' : seat === you ? 'YOU' : null;
  if (tag) {
    drawTag(sprites, tag, left(inset, TAG_WIDTH) + TAG_WIDTH / 2, 31, seat === bot ? GOLD : NEON[seat]);
    inset += TAG_WIDTH + 10;
  }
  const width = BAR.left + BAR.width - 8 - inset;
  label(sprites, names[seat], [left(inset, width), 6, width, 50], seat ? 'right' : 'left');
  const { exhausted } = moment.from.fighters[seat];
  sign(sprites, exhausted ? 'WINDED' : 'STAMINA', left(124, 0), 116, exhausted ? 22 : 17, exhausted ? RED : MUTED);
}

/** @param {Sprites} sprites @param {string} text @param {number} x @param {number} y @param {string} colour */
export function drawTag(sprites, text, x, y, colour) {
  slab(sprites.pen, x - TAG_WIDTH / 2, y - 18, TAG_WIDTH, 36);
  fill(sprites.pen, colour);
  sign(sprites, text, x, y, 22, INK);
}

/** @param {Sprites} sprites @param {Shot} shot */
function drawClock(sprites, { moment: { from, clock }, definitions }) {
  const { pen } = sprites;
  const seconds = Math.ceil((from.phase === 'countdown' ? definitions.roundTicks : clock) / SECOND_TICKS);
  const late = from.phase === 'fight' && seconds <= 10;
  trace(
    pen,
    ...[
      [-84, -6],
      [84, -6],
      [70, 108],
      [50, 128],
      [-50, 128],
      [-70, 108],
    ].map(([x, y]) => [CENTRE + x, y]),
  );
  pen.closePath();
  fill(pen, '#120a2ef0');
  stroke(pen, late ? RED : VIOLET, 2.5);
  sign(sprites, from.phase === 'break' ? 'BREAK' : `ROUND ${from.round}`, CENTRE, 22, 19, WHITE);
  sign(sprites, String(seconds).padStart(2, '0'), CENTRE, 71, 48, late ? RED : GOLD);
  for (let round = 0; round < definitions.rounds; round++) {
    const card = from.cards[round];
    const x = CENTRE + lerp(-26, 26, round / (definitions.rounds - 1));
    slab(pen, x - 10, 109, 20, 8);
    fill(pen, card ? (card[0] === card[1] ? WHITE : NEON[+(card[1] > card[0])]) : '#3a2d70');
  }
}
