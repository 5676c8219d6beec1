// The rules of Neon Boxing, as the server runs them. Importable in a browser and in Node.

import { loadRules, readModule } from '../lib/rules-module.js';

/** @import { Rules } from '../lib/rules-module.js' */
/** @import { Controls, Definitions, Fight } from '../wire.js' */

/** @type {Rules<Fight, Controls>} */
export const rules = await loadRules(await readModule(new URL('boxing.wasm', import.meta.url)));

export const { initial, neutral, step, finish, trace } = rules;

/** @type {Definitions} */
export const definitions = rules.query({ definitions: {} });

export const { punches } = definitions;

/**
 * A sparring bot for one fight. Call `next` once per tick, with the state about to be stepped.
 * @param {'easy' | 'normal' | 'hard'} level
 * @param {number} seat 0 or 1.
 * @param {number} seed A whole number, 0 or more. The same seed and states give the same controls.
 * @returns {{ next(state: Fight): Controls }}
 */
export function createBot(level, seat, seed) {
  if (seat !== 0 && seat !== 1) throw new Error(`The seat must be 0 or 1, not ${seat}.`);
  if (!Number.isSafeInteger(seed) || seed < 0) {
    throw new Error(`The seed must be a whole number, 0 or more, not ${seed}.`);
  }
  let bot = rules.query({ newBot: { level, seat, seed } });
  return {
    next(state) {
      const [controls, after] = rules.query({ botControls: { bot, state } });
      bot = after;
      return controls;
    },
  };
}
