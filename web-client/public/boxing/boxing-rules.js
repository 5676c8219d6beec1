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
