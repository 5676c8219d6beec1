// Draws the whole picture of an arena, live or replayed. Nearly all of it follows from the view alone,
// so a replay can be scrubbed; only the camera, the traces and the round's ending remember the past.

import { lerp, ramp } from '../../../page/art/curves.js';
import { blend, createSprites, placed, RED } from '../../../page/art/paint.js';
import { playerAt } from '../words.js';
import { drawAction } from './action.js';
import { drawBanners, drawPosterSign } from './banners.js';
import { centreNear, closeZoom, wholeZoom } from './camera.js';
import { BODY } from './fighters.js';
import { paintArena, STANDS } from './floor.js';
import { drawHud, STRIP } from './hud.js';
import { paletteOf } from './palette.js';
import { nextTraces } from './traces.js';

/** @import { Pen, Sprites } from '../../../page/art/paint.js' */
/** @import { View } from '../../crossfire-rules.js' */
/** @import { ArenaDefinitions } from '../../../wire.js' */
/** @import { Theme } from '../runtime.js' */
/** @import { Size } from './camera.js' */
/** @import { Plan } from './floor.js' */
/** @import { Palette } from './palette.js' */
/** @import { Traces } from './traces.js' */

/**
 * @typedef {object} Picture
 * @property {View} view
 * @property {ArenaDefinitions} definitions
 * @property {Theme | null} [theme] The runtime's. The same object, for as long as it is the same theme.
 * @property {boolean | number | null} [follow] A place, or by default the view's own player. With nobody to follow, the whole arena shows.
 * @property {boolean} reducedMotion Removes shake, flashes and drifting.
 * @property {number} nowMs Times idle motion, the camera and the ending.
 * @property {number} [pixelRatio] Canvas pixels to a CSS pixel; by default it is measured.
 * @property {boolean} [poster] The game's sign instead of names and scores.
 */

/**
 * @typedef {object} Framing
 * @property {Palette} palette
 * @property {Traces} traces
 * @property {Sprites} portraits Dense enough for a face that fills a banner.
 * @property {Size} screen In CSS pixels.
 * @property {number} unit Art units to a unit of the rules.
 * @property {number} zoom CSS pixels to an art unit.
 * @property {number} overMs Since the round's clock stopped.
 * @property {(hit: { ageMs: number }) => number} ageOf Runs on after that, so that the last blast plays out.
 * @property {(point: { x: number, y: number }) => number[]} spot In art units.
 * @property {(point: { x: number, y: number }) => number[]} onScreen
 */

/** @typedef {Picture & Framing} Shot */

/** By this time an ending has played out. One that is jumped to starts here. */
const SETTLED_MS = 2000;
const CAMERA_LAG_MS = 110;
const HURT_MS = 380;
/** A host can claim any number; only the newest are drawn. */
const HITS_MAX = 32;

/** @param {ArenaDefinitions} definitions @param {number} unit @returns {Plan} */
function planOf({ width, height, walls, spawns }, unit) {
  return {
    width: width * unit,
    height: height * unit,
    cover: walls.map(wall => ({ x: wall.x * unit, y: wall.y * unit, width: wall.width * unit, height: wall.height * unit })),
    spawns: spawns.map(({ x, y }) => ({ x: x * unit, y: y * unit })),
  };
}

/** Makes a value again only when one of its keys has changed. */
function remembered() {
  /** @type {{ keys: unknown[], value: any } | null} */
  let last = null;
  /** @template T @param {unknown[]} keys @param {() => T} make @returns {T} */
  return (keys, make) => {
    if (!last || last.keys.some((key, index) => key !== keys[index])) last = { keys, value: make() };
    return last.value;
  };
}

/** @param {HTMLCanvasElement} canvas Of any shape and size, which may change between frames. */
export function createScene(canvas) {
  const pen = /** @type {Pen} */ (canvas.getContext('2d', { alpha: false }));
  const [palettes, plans, arenaSprites, screenSprites] = Array.from({ length: 4 }, remembered);
  /** @type {{ shot: Shot, centre: number[], following: boolean } | null} */
  let last = null;

  /** @param {Picture} picture */
  function draw(picture) {
    if (!canvas.width || !canvas.height) return;
    const { definitions, theme, follow = true, reducedMotion, nowMs, poster } = picture;
    const view = { ...picture.view, hits: picture.view.hits.slice(-HITS_MAX) };
    const pixelRatio = picture.pixelRatio ?? canvas.width / (canvas.clientWidth || canvas.width);
    const screen = { width: canvas.width / pixelRatio, height: canvas.height / pixelRatio };
    const unit = BODY / definitions.playerRadius;
    const palette = palettes([theme], () => paletteOf(theme));
    const plan = plans([definitions], () => planOf(definitions, unit));
    /** @type {Framing['spot']} */
    const spot = ({ x, y }) => [x * unit, y * unit];

    const star = playerAt(view, follow === true ? view.me : follow === false ? null : follow);
    const zoom = star ? closeZoom(screen, plan) : wholeZoom(screen, plan, STRIP);
    const wanted = star ? centreNear(spot(star), screen, plan, zoom) : [plan.width / 2, plan.height / 2 - STRIP / 2 / zoom];
    const elapsedMs = Math.max(0, nowMs - (last?.shot.nowMs ?? nowMs));
    const lag = star && last?.following && !reducedMotion && elapsedMs > 0 ? Math.exp(-elapsedMs / (poster ? 700 : CAMERA_LAG_MS)) : 0;
    const centre = wanted.map((at, axis) => lerp(at, last?.centre[axis] ?? at, lag));

    const isOver = view.phase === 'over' || view.phase === 'stopped';
    const jumped = !last || Math.abs(view.elapsedMs - last.shot.view.elapsedMs) > 1000;
    const overMs = !isOver ? 0 : jumped || !last ? SETTLED_MS : last.shot.overMs + elapsedMs;
    /** @type {Framing['ageOf']} */
    const ageOf = hit => hit.ageMs + overMs;
    const pain = Math.max(0, ...view.hits.map(hit => (hit.victim === view.me && !poster ? ramp(ageOf(hit), HURT_MS, 0) * (hit.fatal ? 1 : 0.6) : 0)));
    const shake = reducedMotion ? [0, 0] : [Math.sin(nowMs / 11) * pain * 7, Math.cos(nowMs / 14) * pain * 5];

    // On whole pixels, the floor is a plain copy.
    const density = zoom * pixelRatio;
    const origin = [canvas.width, canvas.height].map((side, axis) => Math.round(side / 2 - centre[axis] * density + shake[axis] * pixelRatio));
    const [overlay, banners, portraits] = screenSprites([pixelRatio], () => [1, 1.25, 3].map(scale => createSprites(pen, pixelRatio * scale)));
    const { floor, sprites } = arenaSprites([density, palette, plan], () => ({ floor: paintFloor(plan, palette, density), sprites: createSprites(pen, density * 1.25) }));

    /** @type {Shot} */
    const shot = {
      ...picture, view, palette, portraits, screen, unit, zoom, overMs, ageOf, spot,
      traces: nextTraces(last?.shot.traces ?? null, view, definitions),
      onScreen: point => spot(point).map((at, axis) => origin[axis] / pixelRatio + at * zoom),
    };
    last = { shot, centre, following: Boolean(star) };

    pen.resetTransform();
    pen.lineCap = pen.lineJoin = 'round';
    const [left, top] = origin.map(at => at - Math.round(STANDS * density));
    if (left > 0 || top > 0 || left + floor.width < canvas.width || top + floor.height < canvas.height) {
      pen.fillStyle = palette.ground;
      pen.fillRect(0, 0, canvas.width, canvas.height);
    }
    pen.drawImage(floor, left, top);
    placed(pen, origin, { scale: density }, () => drawAction(sprites, shot));
    pen.scale(pixelRatio, pixelRatio);
    if (poster) return drawPosterSign(banners, shot);
    placed(pen, [0, 0], { alpha: pain * (reducedMotion ? 0.4 : 1) }, () => drawPain(pen, screen));
    placed(pen, [0, 0], { alpha: view.result ? ramp(reducedMotion ? SETTLED_MS : overMs, 600, 350) : 1 }, () => drawHud(overlay, shot));
    drawBanners(banners, shot);
  }

  return {
    draw,
    /** Where the view's own player was last drawn, in CSS pixels. */
    ownSpot() {
      const own = last && playerAt(last.shot.view, last.shot.view.me);
      return last && own ? last.shot.onScreen(own) : null;
    },
  };
}

/** @param {Plan} plan @param {Palette} palette @param {number} density */
function paintFloor(plan, palette, density) {
  const floor = document.createElement('canvas');
  const margin = Math.round(STANDS * density);
  [floor.width, floor.height] = [plan.width, plan.height].map(side => Math.max(1, Math.floor(side * density) + 2 * margin));
  const pen = /** @type {Pen} */ (floor.getContext('2d', { alpha: false }));
  pen.setTransform(density, 0, 0, density, margin, margin);
  paintArena(pen, plan, palette);
  return floor;
}

/** Reddens the picture's edges. @param {Pen} pen @param {Size} screen */
function drawPain(pen, { width, height }) {
  const depth = Math.min(width, height) * 0.16;
  for (const [x, y, towardX, towardY] of [[0, 0, depth, 0], [width, 0, -depth, 0], [0, 0, 0, depth], [0, height, 0, -depth]]) {
    pen.fillStyle = blend(pen.createLinearGradient(x, y, x + towardX, y + towardY), `${RED}90`, `${RED}28`, `${RED}00`);
    pen.fillRect(x, y, towardX || width, towardY || height);
  }
}
