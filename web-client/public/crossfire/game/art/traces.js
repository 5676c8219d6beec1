// What a view does not say, and two in a row do: how fighters stride, and where bullets met cover.

import { clamp, lerp } from '../../../page/art/curves.js';
import { radians } from '../../crossfire-rules.js';

/** @import { View } from '../../crossfire-rules.js' */
/** @import { ArenaDefinitions } from '../../../wire.js' */

/** @typedef {{ x: number, y: number, aim: number, owner: number, atMs: number }} Ricochet */
/** @typedef {{ stride: number, pace: number, lean: number }} Gait `pace` is from 0 to 1, `lean` from -1 to 1. */
/** @typedef {{ view: View, gaits: Gait[], ricochets: Ricochet[] }} Traces */

export const RICOCHET_MS = 240;
/** A longer step, or any step back, is a jump in a replay or a new round. */
const JUMP_MS = 400;

/** @param {ArenaDefinitions} definitions @param {number} x @param {number} y */
const isSolid = ({ width, height, walls }, x, y) =>
  x < 0 || y < 0 || x >= width || y >= height ||
  walls.some(wall => x >= wall.x && x < wall.x + wall.width && y >= wall.y && y < wall.y + wall.height);

/** @param {Traces | null} before @param {View} view @param {ArenaDefinitions} definitions @returns {Traces} */
export function nextTraces(before, view, definitions) {
  const stepMs = view.elapsedMs - (before?.view.elapsedMs ?? 0);
  if (!before || stepMs < -20 || stepMs > JUMP_MS || view.phase === 'over') return { view, gaits: [], ricochets: [] };
  if (stepMs <= 0) return { ...before, view };
  const ticks = (stepMs * definitions.ticksPerSecond) / 1000;

  /** @type {Gait[]} */
  const gaits = [];
  for (const { place, life, x, y } of view.players) {
    const was = before.view.players.find(player => player.place === place && player.life === life);
    if (!was) continue;
    const { stride = 0, pace = 0, lean = 0 } = before.gaits[place] ?? {};
    const walk = definitions.walkSpeed * ticks;
    const speed = clamp(Math.hypot(x - was.x, y - was.y) / walk);
    const share = 1 - Math.exp(-stepMs / 70);
    gaits[place] = { stride: stride + (speed * stepMs) / 58, pace: lerp(pace, speed, share), lean: lerp(lean, clamp((x - was.x) / walk, -1, 1), share) };
  }

  const ricochets = before.ricochets.filter(({ atMs }) => view.elapsedMs - atMs < RICOCHET_MS);
  for (const { id, owner, x, y, aim } of before.view.bullets) {
    if (view.bullets.some(bullet => bullet.id === id)) continue;
    for (let flown = 0; flown < definitions.bulletSpeed * (ticks + 2); flown += definitions.bulletRadius) {
      const at = { x: x + Math.cos(radians(aim)) * flown, y: y + Math.sin(radians(aim)) * flown };
      if (!isSolid(definitions, at.x, at.y)) continue;
      ricochets.push({ ...at, aim, owner, atMs: view.elapsedMs });
      break;
    }
  }
  return { view, gaits, ricochets };
}
