// Checks a native round, given on standard input, against the module: every state, and many views.

import assert from 'node:assert/strict';
import { json } from 'node:stream/consumers';
import { createReplay } from '../../../../../web-client/public/crossfire/crossfire-rules.js';
import { loadRules, readModule } from '../../../../../web-client/public/lib/rules-module.js';

const round = await json(process.stdin);
const module = new URL('../../../../../web-client/public/crossfire/crossfire.wasm', import.meta.url);
const rules = await loadRules(await readModule(module));

const traced = rules.trace(round.setup, round.events, round.ticks);
assert.equal(traced.length, round.states.length);
for (const [tick, state] of traced.entries()) {
  if (JSON.stringify(state) !== round.states[tick]) assert.deepEqual(state, JSON.parse(round.states[tick]));
}
assert.deepEqual(rules.finish(traced.at(-1)), round.result);

const replay = createReplay(rules, round);
for (const [halfTicks, view] of round.views.reverse()) assert.deepEqual(replay.view(halfTicks / 2, 0), view);
console.log(`${traced.length - 1} ticks`);
