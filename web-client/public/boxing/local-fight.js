// A fight that runs in this tab, at the rules' own rate whatever the display's. Time is an argument.

import { finish, initial, step } from './boxing-rules.js';
import { TICK_MS } from './motion.js';

/** @import { Controls, Fight } from '../wire.js' */

/** A longer gap between frames is skipped, so that nobody is hit by punches they never saw. */
const CATCH_UP_MAX_MS = 250;

export const randomSeed = () => Math.floor(Math.random() * 2 ** 31);

/** @param {{ next(state: Fight): Controls }[]} players By seat. */
export function createLocalFight(players) {
  const states = [initial()];
  let owedMs = 0;
  /** @type {number | null} */
  let advancedAtMs = null;
  const latest = () => states[states.length - 1];

  return {
    /** Every state so far, by tick. */
    states,
    result: () => (latest().phase === 'over' ? finish(latest()) : null),
    /** Plays the ticks that are due, and answers the moment to show. @param {number} nowMs @param {boolean} [isPaused] */
    advance(nowMs, isPaused = false) {
      if (!isPaused) owedMs += Math.min(CATCH_UP_MAX_MS, nowMs - (advancedAtMs ?? nowMs));
      advancedAtMs = nowMs;
      for (; owedMs >= TICK_MS && latest().phase !== 'over'; owedMs -= TICK_MS) {
        states.push(step(latest(), players.map(player => player.next(latest()))));
      }
      const from = owedMs < TICK_MS ? (states.at(-2) ?? latest()) : latest();
      return { from, to: latest(), blend: from === latest() ? 0 : owedMs / TICK_MS };
    },
  };
}
