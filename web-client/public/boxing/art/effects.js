// What is drawn over the boxers to make an exchange readable: warnings, shields, sparks and words.

import { onActor, silhouette } from './boxer.js';
import {
  acrossGuard,
  FLOORED_MS,
  isBodyPunch,
  isDecision,
  RELEASE_TICKS,
  slipDepth,
  weightOf,
} from './choreography.js';
import { between, ease, lerp, ramp, scatter, snap, TURN, turned } from '../../page/art/curves.js';
import { sign, signWidth } from '../../page/art/lettering.js';
import {
  blend,
  facing,
  fill,
  GOLD,
  INK,
  MUTED,
  NEON,
  oval,
  placed,
  slab,
  stroke,
  trace,
  tube,
  WHITE,
} from '../../page/art/paint.js';
import { POSES, PUNCHES, skeleton } from './poses.js';

/** @import { Strike } from '../../wire.js' */
/** @import { Actor } from './choreography.js' */
/** @import { Point } from '../../page/art/curves.js' */
/** @import { Pen, Sprites } from '../../page/art/paint.js' */
/** @import { Shot } from './scene.js' */

/** Body punches are told from head punches by place and arrow as well as by this. */
const ORANGE = '#ff8a3d';
/** @type {Record<Strike, Point>} How far each punch's trail bows from the straight line. */
const SWERVE = { jab: [0, 0], cross: [0, -8], hook: [0, 40], uppercut: [44, 24] };
const UPRIGHT = skeleton(POSES.stance);
/** Words are painted for the closest camera, and scaled down from there. */
const WORD_SCALE = 0.66;

/** @param {Actor} actor @param {readonly number[]} point @returns {Point} */
const inRing = ({ x, seat }, point) => [x + facing(seat) * point[0], point[1]];

/** What lies behind a boxer: a slip's afterimage, and a charging glove's light.
 * @param {Sprites} sprites @param {Shot} shot @param {Actor} actor */
export function drawAura({ pen, glow }, shot, actor) {
  const { moment, definitions } = shot;
  const { seat, punch, bones } = actor;
  const slip = lerp(slipDepth(shot, moment.from, seat), slipDepth(shot, moment.to, seat), moment.blend);
  onActor(pen, actor, () => {
    if (slip > 0) {
      silhouette(pen, UPRIGHT);
      pen.globalAlpha = slip;
      fill(pen, blend(pen.createLinearGradient(0, -270, 0, -90), `${NEON[seat]}70`, `${NEON[seat]}00`));
      pen.globalAlpha = 1;
    }
    if (!punch) return;
    const { strike, age, aim } = punch;
    const { windupTicks } = definitions.punches[strike];
    const { arm, coil } = PUNCHES[strike];
    const { glove } = bones[arm];
    const colour = isBodyPunch(definitions, strike) ? ORANGE : GOLD;
    const charge = snap(age, 0, 2) * ramp(age, windupTicks + 1, windupTicks);
    glow(colour, glove, 56 + 50 * weightOf(definitions, strike), charge * 1.2);

    pen.globalAlpha = ramp(age, windupTicks - RELEASE_TICKS / 2, windupTicks) * ramp(age, windupTicks + 3, windupTicks);
    if (!pen.globalAlpha) return;
    const tail = between(
      skeleton(coil)[arm].glove,
      glove,
      (strike === 'cross' ? 0.3 : 0) + 0.6 * ramp(age, windupTicks, windupTicks + 3),
    );
    const bend = turned(between(tail, aim, 0.5), 0, ...SWERVE[strike]);
    trace(pen, tail);
    pen.quadraticCurveTo(bend[0], bend[1] - 12, glove[0] - 8, glove[1] - 19);
    pen.lineTo(glove[0] + 10, glove[1] + 19);
    pen.quadraticCurveTo(bend[0], bend[1] + 22, ...tail);
    fill(pen, blend(pen.createLinearGradient(...tail, ...glove), `${colour}00`, `${colour}90`, WHITE));
  });
}

/** @param {Sprites} sprites @param {Shot} shot @param {Actor} actor @param {Actor} opponent */
export function drawEffects(sprites, shot, actor, opponent) {
  if (isDecision(shot.moment)) return;
  if (shot.afterMs === null) {
    drawShields(sprites.pen, shot, actor);
    drawSweat(sprites.pen, shot, actor);
    drawWarning(sprites, shot, actor);
  } else if (actor.face === 'out' && shot.afterMs > FLOORED_MS) {
    drawStars(sprites.pen, shot, actor);
  }
  drawImpact(sprites, shot, actor, opponent);
}

/** @param {Pen} pen @param {Shot} shot @param {Actor} actor */
function drawShields(pen, { moment }, actor) {
  const taken = moment.impacts[1 - actor.seat];
  const flare = taken?.landing === 'blocked' ? ramp(taken.age, 6, 0) : 0;
  for (const guard of ['high', 'low']) {
    const alpha = acrossGuard(moment, actor.seat, guard);
    if (!alpha) continue;
    const [x, y] = actor.bones.lead.glove;
    const centre = inRing(actor, [x - 35, y + (guard === 'high' ? 6 : -14)]);
    placed(pen, centre, { flip: facing(actor.seat), alpha }, () => {
      pen.beginPath();
      pen.arc(0, 0, 60, -0.95, 0.95);
      fill(pen, NEON[actor.seat] + (flare > 0.4 ? '90' : '30'));
      tube(pen, flare > 0.4 ? WHITE : NEON[actor.seat], 3.2 + flare * 4);
    });
  }
}

/** @param {Pen} pen @param {Shot} shot @param {Actor} actor */
function drawSweat(pen, { moment, nowMs }, actor) {
  if (!moment.from.fighters[actor.seat].exhausted) return;
  for (let drop = 0; drop < 4; drop++) {
    const life = (nowMs / 800 + drop / 4) % 1;
    const side = (drop % 2 ? 1 : -1) * (1 + drop * 0.15);
    const place = turned(actor.bones.head, 0, side * (14 + life * 24), -32 - life * 56 + life * life * 76);
    placed(pen, inRing(actor, place), { alpha: ramp(life, 1, 0.7) }, () => {
      trace(pen, [0, -9]);
      pen.arc(0, 0, 4, -0.4, Math.PI + 0.4);
      fill(pen, '#c9f4ff');
    });
  }
}

/** Names a punch while it winds up, at the height of the guard that stops it, with a ring that
 * closes on the glove as it comes. @param {Sprites} sprites @param {Shot} shot @param {Actor} actor */
function drawWarning(sprites, { definitions }, actor) {
  if (!actor.punch) return;
  const { pen } = sprites;
  const { strike, age } = actor.punch;
  const { windupTicks } = definitions.punches[strike];
  const low = isBodyPunch(definitions, strike);
  const colour = low ? ORANGE : GOLD;
  const alpha = ramp(age, 0, 0.8) * ramp(age, windupTicks, windupTicks - 0.6);
  placed(pen, inRing(actor, actor.bones[PUNCHES[strike].arm].glove), { alpha }, () => {
    oval(pen, 0, 0, lerp(34 + 20 * weightOf(definitions, strike), 24, age / windupTicks));
    tube(pen, colour, 2.4);
  });
  const text = `${low ? '_' : '^'} ${strike.toUpperCase()}`;
  const width = signWidth(text, 24) + 36;
  const place = inRing(actor, [56 - (width * WORD_SCALE) / 2, low ? -50 : -308]);
  placed(pen, place, { alpha, scale: WORD_SCALE }, () => {
    slab(pen, -width / 2, -22, width, 44);
    stroke(pen, INK, 6);
    fill(pen, colour);
    sign(sprites, text, 0, 0, 24, INK);
  });
}

/** @param {Sprites} sprites @param {Shot} shot @param {Actor} actor who threw it @param {Actor} opponent */
function drawImpact(sprites, { moment, definitions, reducedMotion }, actor, opponent) {
  const impact = moment.impacts[actor.seat];
  if (!impact || impact.age > 14) return;
  const { pen, glow } = sprites;
  const { strike, landing, age, tick } = impact;
  const weight = weightOf(definitions, strike);
  const [x, y] = actor.aim(strike);
  const landed = landing === 'landed';

  if (landed || landing === 'blocked') {
    const colour = landed ? GOLD : NEON[opponent.seat];
    const size = landed ? 24 + weight * 30 : 30;
    const angle = strike === 'uppercut' ? -1 : 0;
    placed(pen, inRing(actor, turned([x, y], angle, 27, 0)), { flip: facing(actor.seat), angle }, () => {
      if (!reducedMotion) glow(landed ? GOLD : WHITE, [0, 0], size * 2.6, ramp(age, 4, 0) * 0.55);
      placed(pen, [0, 0], { alpha: ramp(age, 5, 1) }, () => {
        const radius = size * (0.5 + snap(age, 0, 5));
        oval(pen, 0, 0, radius * 0.5, radius);
        stroke(pen, landed ? WHITE : colour, 3 * ramp(age, 6, 0));
      });
      if (landed && age < 3 && !reducedMotion) {
        traceStar(pen, 9, point => size * ramp(age, 3, 0.5) * (point % 2 ? 0.24 : 0.5 + scatter(tick + point) * 0.55));
        stroke(pen, GOLD, 4);
        fill(pen, WHITE);
      }
      // Sparks carry on through a hit, and bounce back off a block.
      pen.beginPath();
      for (let spark = 0; spark < 7 + weight * 12; spark++) {
        const way = (scatter(tick * 3 + spark) - 0.5) * 2.8 + (landed ? 0 : Math.PI);
        const far = size * (1.2 + scatter(tick * 7 + spark) * 2);
        pen.moveTo(...turned([0, age ** 2 * 0.3], way, far * snap(age, -0.2, 9), 0));
        pen.lineTo(...turned([0, age ** 2 * 0.34], way, far * snap(age, -1.4, 7.5), 0));
      }
      pen.globalAlpha = ramp(age, 8, 4);
      stroke(pen, colour, 2.2);
    });
  }

  const [text, colour] = {
    landed: [`-${definitions.punches[strike].damage}`, GOLD],
    blocked: ['BLOCK', WHITE],
    slipped: ['SLIP', NEON[opponent.seat]],
    missed: ['MISS', MUTED],
  }[landing];
  const rise = reducedMotion ? 0 : snap(age, 0, 12) * 18;
  const place = landing === 'missed' ? inRing(actor, [x, y - 36 - rise]) : inRing(opponent, [-30, -298 - rise]);
  // A counter's warning needs the same place, and matters more.
  const countered = opponent.punch && opponent.punch.age < age + 1 ? ramp(opponent.punch.age, 0, 1) : 0;
  placed(pen, place, { alpha: ease(age, 13, 8) * (1 - countered), scale: WORD_SCALE }, () =>
    sign(sprites, text, 0, 0, landed ? Math.round(30 + weight * 16) : 26, colour),
  );
}

/** @param {Pen} pen @param {number} points @param {(corner: number) => number} radius */
function traceStar(pen, points, radius) {
  const corners = Array.from({ length: points * 2 }, (_, corner) =>
    turned([0, 0], (corner * Math.PI) / points, 0, -radius(corner)),
  );
  trace(pen, ...corners);
  pen.closePath();
}

/** @param {Pen} pen @param {Shot} shot @param {Actor} actor */
function drawStars(pen, { nowMs, reducedMotion }, actor) {
  const [x, y] = inRing(actor, actor.bones.head);
  for (let star = 0; star < 4; star++) {
    const angle = (reducedMotion ? 0.4 : nowMs / 380) + (star * TURN) / 4;
    placed(pen, [x + Math.cos(angle) * 34, y - 50 + Math.sin(angle) * 9], { scale: 1 + Math.sin(angle) * 0.25 }, () => {
      traceStar(pen, 5, corner => (corner % 2 ? 3.6 : 8));
      fill(pen, GOLD);
    });
  }
}
