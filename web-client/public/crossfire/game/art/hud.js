// What is written over the arena, in CSS pixels: names and health, markers, the scoreboard and the kill feed.

import { clamp, ramp } from '../../../page/art/curves.js';
import { label, sign } from '../../../page/art/lettering.js';
import { blend, fill, GOLD, INK, oval, placed, RED, slab, stroke, trace, WHITE } from '../../../page/art/paint.js';
import { playerAt, standings } from '../words.js';
import { inkOf } from './action.js';
import { drawHead, lookOf } from './fighters.js';

/** @import { Pen, Sprites } from '../../../page/art/paint.js' */
/** @import { ArenaPlayerView } from '../../../wire.js' */
/** @import { Shot } from './scene.js' */

/** The height that the scoreboard takes from the top. */
export const STRIP = 46;
const CHIP_MAX = 164;
/** A narrower chip has room for only a face and a score. */
const CHIP_NAMED = 104;

/** @param {Sprites} sprites @param {Shot} shot */
export function drawHud(sprites, shot) {
  const { width, height } = shot.screen;
  for (const player of shot.view.players) {
    if (player.health === 0) continue;
    const [x, y] = shot.onScreen(player);
    if (x > -10 && x < width + 10 && y > -10 && y < height + 10) drawTag(sprites, shot, player);
    else drawMarker(sprites, shot, player);
  }
  drawScoreboard(sprites, shot);
  drawFeed(sprites, shot);
}

/** @param {Sprites} sprites @param {number} place @param {number} x @param {number} y @param {number} scale */
export const drawFace = (sprites, place, x, y, scale) => placed(sprites.pen, [x, y], { scale }, () => drawHead(sprites, place));

/** A row of lit and unlit cells. @param {Pen} pen @param {readonly number[]} box @param {number} lit @param {number} count @param {string[]} colours */
export function drawCells(pen, [x, y, width, height], lit, count, [on, off]) {
  const step = (width + 2) / count;
  for (let cell = 0; cell < count; cell++) {
    pen.fillStyle = cell < lit ? on : off;
    pen.fillRect(x + cell * step, y, step - 2, height);
  }
}

/** @param {Sprites} sprites @param {Shot} shot @param {ArenaPlayerView} player */
function drawTag(sprites, shot, player) {
  const { pen } = sprites;
  const { palette, definitions, zoom } = shot;
  const [x, centreY] = shot.onScreen(player);
  const y = centreY - 44 * zoom - 4;
  const width = clamp(44 * zoom, 20, 52);
  pen.beginPath();
  pen.roundRect(x - width / 2 - 2, y - 2, width + 4, 8, 3);
  fill(pen, `${INK}d0`);
  drawCells(pen, [x - width / 2, y, width, 4], player.health, definitions.healthMax, [player.health === 1 ? RED : '#7dffb0', '#ffffff28']);

  /** @type {Sprites['stamp']} A halo keeps a name legible over anything. */
  const stamp = (key, box, paint) => sprites.stamp(`halo${palette.ground}${key}`, box, (sprite, density) => {
    Object.assign(sprite, { shadowColor: palette.ground, shadowBlur: 3 * density });
    for (let coat = 0; coat < 3; coat++) paint(sprite, density);
  });
  const height = zoom < 0.8 ? 15 : 18;
  label({ ...sprites, stamp }, player.name, [x - height * 3, y - height - 2, height * 6, height], 'center', player.place === shot.view.me ? inkOf(shot, player.place) : palette.text);
  if (player.place !== shot.view.me || player.protectionMs === 0) return;
  slab(pen, x - 21, y - height - 21, 42, 17);
  fill(pen, lookOf(player.place).colour);
  sign(sprites, 'YOU', x, y - height - 12.5, 9, INK);
}

/** Points from the edge of the picture to a fighter beyond it. @param {Sprites} sprites @param {Shot} shot @param {ArenaPlayerView} player */
function drawMarker(sprites, shot, player) {
  const { pen } = sprites;
  const { width, height } = shot.screen;
  const [farX, farY] = shot.onScreen(player);
  const at = [clamp(farX, 24, width - 24), clamp(farY, STRIP + 22, height - 24)];
  const colour = inkOf(shot, player.place);
  placed(pen, at, { alpha: 1 - 0.45 * ramp(Math.hypot(farX - at[0], farY - at[1]), 60, 500) }, () => {
    placed(pen, [0, 0], { angle: Math.atan2(farY - at[1], farX - at[0]) }, () => {
      trace(pen, [11, -8], [22, 0], [11, 8]);
      fill(pen, colour);
    });
    oval(pen, 0, 0, 13.5);
    fill(pen, shot.palette.panel);
    stroke(pen, colour, 1.5);
    drawFace(sprites, player.place, 0, 1.5, 0.42);
  });
}

/** @param {Sprites} sprites @param {Shot} shot */
function drawScoreboard(sprites, shot) {
  const { pen } = sprites;
  const { view, palette, definitions, screen } = shot;
  const players = standings(view);
  const step = Math.floor(Math.min(CHIP_MAX, (screen.width - 8) / players.length));
  const width = step - (step < 60 ? 3 : 6);
  pen.fillStyle = blend(pen.createLinearGradient(0, 0, 0, STRIP + 14), ...['e0', 'b0', '00'].map(alpha => palette.ground + alpha));
  pen.fillRect(0, 0, screen.width, STRIP + 14);
  players.forEach(({ place, name, score, health }, rank) => {
    const x = Math.round((screen.width - step * players.length + step - width) / 2 + rank * step);
    const colour = inkOf(shot, place);
    const own = place === view.me;
    slab(pen, x, 7, width, 34);
    fill(pen, `${palette.panel}e8`);
    if (own) fill(pen, `${colour}2c`);
    stroke(pen, own ? colour : palette.line, own ? 2 : 1);
    const named = step >= CHIP_NAMED;
    const stacked = width < 42;
    placed(pen, [0, 0], { alpha: health > 0 ? 1 : 0.35 }, () =>
      drawFace(sprites, place, x + (stacked ? width / 2 : named ? 19 : width * 0.32), stacked ? 19 : 26, stacked ? 0.36 : width < 56 ? 0.44 : 0.54));
    const leads = score > 0 && score === players[0].score;
    const digitX = x + (stacked ? width / 2 : named ? width - 14 : width * 0.76);
    sign(sprites, String(score), digitX, stacked ? 34 : 24, stacked ? 9 : width < 56 ? 13 : 17, palette.light ? INK : leads ? GOLD : WHITE);
    if (!named) return;
    label(sprites, name, [x + 34, 10, width - 58, 17], 'left', palette.text);
    drawCells(pen, [x + 38, 30, width - 68, 4], score, definitions.eliminationsToWin, [colour, palette.line]);
  });
}

/** @param {Sprites} sprites @param {Shot} shot */
function drawFeed(sprites, shot) {
  const { pen } = sprites;
  const { view, palette, screen } = shot;
  const cramped = screen.width < 560 || screen.height < 420;
  const [nameWidth, textHeight] = cramped ? [58, 14] : [84, 17];
  const width = nameWidth * 2 + 76;
  // In the smallest pictures, the top belongs to the player's own name.
  const [rows, top] = screen.height < 260 ? [1, screen.height - 16] : [cramped ? 2 : 4, STRIP + 16];
  const fighters = view.players.filter(player => player.health > 0).map(shot.onScreen);
  view.feed.slice(-rows).reverse().forEach((hit, row) => {
    const ageMs = shot.ageOf(hit);
    const slide = shot.reducedMotion ? 0 : ramp(ageMs, 160, 0) ** 2 * 60;
    const [x, y] = [screen.width - width / 2 - 10, top + row * (textHeight + 11)];
    // A line thins out over a fighter, who must never be able to hide behind it.
    const clearance = Math.min(...fighters.map(at => Math.max(x - width / 2 - at[0], Math.abs(at[1] - y))));
    const alpha = ramp(ageMs, shot.definitions.feedMs, shot.definitions.feedMs - 500) * (0.3 + 0.7 * ramp(clearance, 30, 60));
    placed(pen, [x + slide, y], { alpha }, () => {
      slab(pen, -width / 2, -textHeight / 2 - 4, width, textHeight + 8);
      fill(pen, `${palette.panel}c8`);
      if (hit.by === view.me || hit.victim === view.me) stroke(pen, hit.by === view.me ? palette.gold : RED, 1.2);
      label(sprites, playerAt(view, hit.by)?.name ?? '', [-36 - nameWidth, -textHeight / 2, nameWidth, textHeight], 'right', palette.text);
      label(sprites, playerAt(view, hit.victim)?.name ?? '', [36, -textHeight / 2, nameWidth, textHeight], 'left', palette.muted);
      drawFace(sprites, hit.by, -24, 2, 0.38);
      drawFace(sprites, hit.victim, 24, 2, 0.38);
      for (const left of [-5, 1]) {
        trace(pen, [left, -4], [left + 4, 0], [left, 4]);
        stroke(pen, palette.light ? palette.text : lookOf(hit.by).colour, 2);
      }
    });
  });
}
