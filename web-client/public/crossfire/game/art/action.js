// Draws all that moves in the arena: fighters, shields, bullets, hits and eliminations.

import { ramp, scatter, snap, TURN } from '../../../page/art/curves.js';
import { blend, fill, INK, oval, paintGlow, placed, stroke, trace, tube, WHITE } from '../../../page/art/paint.js';
import { radians } from '../../crossfire-rules.js';
import { drawBlaster, drawBoot, drawHead, lookOf } from './fighters.js';
import { mix } from './palette.js';
import { RICOCHET_MS } from './traces.js';

/** @import { Pen, Sprites } from '../../../page/art/paint.js' */
/** @import { ArenaBulletView, ArenaHitView, ArenaPlayerView } from '../../../wire.js' */
/** @import { Shot } from './scene.js' */

const FLASH_MS = 90;
const HURT_MS = 220;
const BLAST_MS = 800;
const ARRIVAL_MS = 380;
const TRAIL = 96;
const MUZZLE = 44;

/** A fighter's colour, dark enough to show on a light floor. @param {Shot} shot @param {number} place */
export const inkOf = ({ palette }, place) => (palette.light ? mix(lookOf(place).colour, '#2a0f5e', 0.36) : lookOf(place).colour);

/** @param {Sprites} sprites @param {Shot} shot */
export function drawAction(sprites, shot) {
  const { view, traces, spot } = shot;
  const alive = view.players.filter(player => player.health > 0).sort((a, b) => a.y - b.y);
  for (const player of view.players) if (player.health === 0) drawWreck(sprites, shot, player);
  for (const player of alive) drawFooting(sprites, shot, player);
  for (const bullet of view.bullets) drawBullet(sprites, shot, bullet);
  for (const player of alive) drawFighter(sprites, shot, player);
  for (const ricochet of traces.ricochets) {
    const share = ramp(view.elapsedMs - ricochet.atMs, 0, RICOCHET_MS);
    placed(sprites.pen, spot(ricochet), { angle: radians(ricochet.aim) + TURN / 2 }, () => {
      sprites.glow(lookOf(ricochet.owner).colour, [0, 0], 34, 0.8 - share);
      drawSparks(sprites.pen, inkOf(shot, ricochet.owner), { seed: ricochet.atMs, count: 5, reach: 34, spread: 0.4, share });
    });
  }
  for (const hit of view.hits) drawHit(sprites, shot, hit);
  for (const hit of view.feed) drawBlast(sprites, shot, hit);
}

/** @param {Pen} pen @param {string} colour
 * @param {{ seed: number, count: number, reach: number, share: number, spread?: number }} burst `spread` is in turns. */
function drawSparks(pen, colour, { seed, count, reach, share, spread = 1 }) {
  pen.beginPath();
  for (let spark = 0; spark < count; spark++) {
    const angle = ((spark + scatter(seed + spark)) / count - 0.5) * spread * TURN;
    const far = reach * (0.5 + 0.5 * scatter(seed - spark));
    const [tail, head] = [far * (0.15 + 0.85 * share), far * (0.3 + 0.7 * snap(share, 0, 1))];
    pen.moveTo(Math.cos(angle) * tail, Math.sin(angle) * tail);
    pen.lineTo(Math.cos(angle) * head, Math.sin(angle) * head);
  }
  stroke(pen, colour, 3.2 * (1 - share) + 0.2);
}

/** The light and shadow under a fighter and, for the player's own, a ring and a line of sight.
 * @param {Sprites} sprites @param {Shot} shot @param {ArenaPlayerView} player */
function drawFooting({ pen, glow }, shot, player) {
  const [x, y] = shot.spot(player);
  glow(lookOf(player.place).colour, [x, y + 6], 70, shot.palette.light ? 0.3 : 0.42);
  oval(pen, x, y + 21, 19, 7);
  fill(pen, INK + (shot.palette.light ? '40' : 'a0'));
  if (player.place !== shot.view.me) return;
  const colour = inkOf(shot, player.place);
  placed(pen, [x, y], { angle: radians(player.aim) }, () => {
    pen.beginPath();
    pen.arc(0, 0, 35, 0.5, TURN - 0.5);
    stroke(pen, `${colour}a0`, 2);
    for (let dot = 0; dot < 5; dot++) {
      oval(pen, 62 + dot * 17, 0, 2.2 - dot * 0.25);
      fill(pen, `${colour}a0`);
    }
  });
}

/** @param {Sprites} sprites @param {Shot} shot @param {ArenaPlayerView} player */
function drawFighter(sprites, shot, player) {
  const { pen } = sprites;
  const { view, definitions, reducedMotion, nowMs } = shot;
  const { place, protectionMs } = player;
  const { stride = 0, pace = 0, lean = 0 } = shot.traces.gaits[place] ?? {};
  const aim = radians(player.aim);
  const gaze = [Math.cos(aim), Math.sin(aim)];
  const kick = Math.max(0, ...view.bullets.map(bullet => (bullet.owner === place ? ramp(bullet.ageMs, FLASH_MS, 0) : 0)));
  const hurt = Math.max(0, ...view.hits.map(hit => (hit.victim === place ? ramp(shot.ageOf(hit), HURT_MS, 0) : 0)));
  const arrival = protectionMs > 0 && view.phase !== 'over' ? snap(definitions.protectionMs - protectionMs, 0, ARRIVAL_MS) : 1;
  const bounce = reducedMotion ? 0 : Math.abs(Math.sin(stride)) * pace * 3.5 + Math.sin(nowMs / 320 + place) * 0.8;

  const blaster = () => placed(pen, [0, 3], { angle: aim }, () => {
    pen.transform(1, 0, 0, gaze[0] < 0 ? -1 : 1, 3 - kick * 6, 0);
    drawBlaster(sprites, place);
    if (kick > 0) drawFlash(sprites, place, reducedMotion ? 0.5 : kick);
  });

  placed(pen, shot.spot(player), { scale: 1.08 * (reducedMotion ? 1 : 0.4 + 0.6 * arrival) }, () => {
    for (const side of [-1, 1]) {
      const step = Math.sin(stride) * side * pace;
      drawBoot(sprites, place, side * 9 + step * lean * 6, 19 - Math.max(0, step) * 5);
    }
    if (gaze[1] < -0.3) blaster();
    placed(pen, [0, -2 - bounce], { angle: lean * 0.12 + (reducedMotion ? 0 : Math.sin(hurt * 9) * hurt * 0.3) }, () => {
      drawHead(sprites, place, gaze);
      if (hurt > 0 && !reducedMotion) sprites.glow('#ffffff', [0, 0], 44, hurt * 1.2);
    });
    if (gaze[1] >= -0.3) blaster();
  });
  if (protectionMs > 0) drawShield(sprites, shot, player, arrival);
}

/** @param {Sprites} sprites @param {number} place @param {number} strength */
function drawFlash({ pen, stamp }, place, strength) {
  const { colour } = lookOf(place);
  placed(pen, [MUZZLE - 2, 0], { scale: 0.55 + strength * 0.6, alpha: Math.min(1, strength * 2) }, () => {
    stamp(`flash ${place}`, [-30, -40, 80, 80], sprite => {
      paintGlow(sprite, colour, 40, 40, 40);
      sprite.translate(30, 40);
      const star = new Path2D('M0 0L5 -15L11 -5L22 -10L18 -3L36 0L18 3L22 10L11 5L5 15Z');
      stroke(sprite, colour, 3, star);
      fill(sprite, '#fffbe0', star);
    });
  });
}

/** A bubble, with an arc that shows how long it will last.
 * @param {Sprites} sprites @param {Shot} shot @param {ArenaPlayerView} player @param {number} arrival */
function drawShield({ pen, stamp }, shot, player, arrival) {
  const colour = inkOf(shot, player.place);
  placed(pen, shot.spot(player), {}, () => {
    placed(pen, [0, 0], { angle: shot.reducedMotion ? 0 : player.protectionMs / -900 }, () => {
      stamp(`shield ${colour}`, [-44, -44, 88, 88], sprite => {
        oval(sprite, 44, 44, 40);
        fill(sprite, blend(sprite.createRadialGradient(44, 44, 18, 44, 44, 40), `${colour}00`, `${colour}18`, `${colour}78`));
        trace(sprite, ...[0, 1, 2, 3, 4, 5, 6].map(corner => [44 + Math.cos((corner * TURN) / 6) * 40, 44 + Math.sin((corner * TURN) / 6) * 40]));
        stroke(sprite, `${colour}90`, 1.4);
      });
    });
    pen.beginPath();
    pen.arc(0, 0, 40, -TURN / 4, TURN * (player.protectionMs / shot.definitions.protectionMs - 0.25));
    tube(pen, colour, 2.4);
    if (arrival === 1 || shot.reducedMotion) return;
    oval(pen, 0, 0, 40 + (1 - arrival) * 90);
    placed(pen, [0, 0], { alpha: 1 - arrival }, () => tube(pen, colour, 4));
  });
}

/** @param {Sprites} sprites @param {Shot} shot @param {ArenaBulletView} bullet */
function drawBullet({ pen, stamp }, shot, bullet) {
  const { bulletSpeed, ticksPerSecond } = shot.definitions;
  const flown = (bullet.ageMs * ticksPerSecond * bulletSpeed * shot.unit) / 1000;
  const colour = inkOf(shot, bullet.owner);
  placed(pen, shot.spot(bullet), { angle: radians(bullet.aim) }, () => {
    // The trail grows from the muzzle, and never reaches back through the shooter.
    pen.save();
    pen.scale(ramp(flown - MUZZLE / 2, 0, TRAIL), 1);
    stamp(`trail ${colour}`, [-TRAIL, -6, TRAIL, 12], sprite => {
      trace(sprite, [0, 6], [TRAIL, 1], [TRAIL, 11]);
      fill(sprite, blend(sprite.createLinearGradient(0, 0, TRAIL, 0), `${colour}00`, `${colour}58`, `${colour}e0`));
    });
    pen.restore();
    stamp(`bullet ${colour}`, [-26, -22, 44, 44], sprite => {
      placed(sprite, [0, 0], { alpha: 0.7 }, () => paintGlow(sprite, lookOf(bullet.owner).colour, 22, 22, 22));
      trace(sprite, [16, 22], [27, 22]);
      if (shot.palette.light) stroke(sprite, INK, 12);
      stroke(sprite, lookOf(bullet.owner).colour, 9);
      stroke(sprite, WHITE, shot.palette.light ? 2.6 : 4.6);
    });
  });
}

/** @param {Sprites} sprites @param {Shot} shot @param {ArenaHitView} hit */
function drawHit({ pen }, shot, hit) {
  const share = ramp(shot.ageOf(hit), 0, shot.definitions.hitMs * 0.7);
  if (share === 1) return;
  placed(pen, shot.spot(hit), {}, () => {
    drawSparks(pen, inkOf(shot, hit.by), { seed: hit.id % 997, count: 9, reach: 62, share });
    drawSparks(pen, shot.palette.text, { seed: hit.id % 991, count: 5, reach: 46, share });
  });
}

/** @param {Sprites} sprites @param {Shot} shot @param {ArenaHitView} hit */
function drawBlast({ pen, glow }, shot, hit) {
  const share = ramp(shot.ageOf(hit), 0, BLAST_MS);
  if (share === 1) return;
  const [colour, out, seed] = [inkOf(shot, hit.victim), snap(share, 0, 1), hit.id % 983];
  placed(pen, shot.spot(hit), {}, () => {
    if (!shot.reducedMotion) {
      glow(lookOf(hit.victim).colour, [0, 0], 90 + out * 70, 1.1 - share * 1.5);
      glow('#ffffff', [0, 0], 70, 1.3 - share * 4);
    }
    placed(pen, [0, 0], { alpha: 1 - share }, () => {
      oval(pen, 0, 0, 22 + out * 84);
      tube(pen, colour, 7 * (1 - out) + 1);
    });
    if (shot.reducedMotion) return;
    drawSparks(pen, colour, { seed, count: 16, reach: 150, share });
    for (let shard = 0; shard < 10; shard++) {
      const [angle, far] = [((shard + scatter(seed + shard)) * TURN) / 10, out * (40 + scatter(seed * 2 + shard) * 75)];
      placed(pen, [Math.cos(angle) * far, Math.sin(angle) * far], { angle: angle + share * 9, scale: 1.2 - share * 1.2 }, () => {
        trace(pen, [-7, -5], [9, 0], [-4, 7]);
        fill(pen, shard % 3 ? colour : shot.palette.text);
      });
    }
  });
}

/** A scorch mark, from which the fighter's ghost drifts up. @param {Sprites} sprites @param {Shot} shot @param {ArenaPlayerView} player */
function drawWreck(sprites, shot, player) {
  const gone = ramp(player.respawnMs, shot.definitions.respawnMs, 0);
  const [x, y] = shot.spot(player);
  sprites.glow(INK, [x, y + 8], 56, (shot.palette.light ? 0.5 : 1) * (1 - gone ** 3), 0.7);
  placed(sprites.pen, [x, y - (shot.reducedMotion ? 0 : gone * 40)], { alpha: 0.5 * (1 - gone), angle: 0.35 }, () => drawHead(sprites, player.place));
}
