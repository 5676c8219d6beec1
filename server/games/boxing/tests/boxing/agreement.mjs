// Checks native fights against boxing-rules.js. Each line of standard input is one fight:
// a header and then every state, as JSON with tabs between.

import assert from 'node:assert/strict';
import { createInterface } from 'node:readline';
import {
  createBot, finish, initial, neutral, step, trace,
} from '../../../../../web-client/public/boxing/boxing-rules.js';

function check({ seed, levels, events, result }, expected) {
  const bots = levels.map((level, seat) => level && createBot(level, seat, seed));
  const traced = trace({}, events, expected.length - 1);
  assert.equal(traced.length, expected.length);
  const pending = [...events];
  let inputs = [neutral(), neutral()];
  let state = initial();
  for (const [tick, json] of expected.entries()) {
    // Paired with the place, so that a failure shows both it and the difference.
    const same = (actual, native) => assert.deepEqual([seed, tick, actual], [seed, tick, native]);
    for (const actual of [state, traced[tick]]) {
      if (JSON.stringify(actual) !== json) same(actual, JSON.parse(json));
    }
    const isLast = tick === expected.length - 1;
    same(finish(state), isLast ? result : null);
    if (isLast) return;

    inputs = inputs.map(input => ({ ...input, strike: null, slip: false }));
    while (pending[0]?.tick === tick) {
      const { seat, input } = pending.shift();
      inputs[seat] = input;
    }
    bots.forEach((bot, seat) => bot && same(bot.next(state), inputs[seat]));
    state = step(state, inputs);
  }
}

let fights = 0;
let ticks = 0;
for await (const line of createInterface({ input: process.stdin })) {
  const [header, ...states] = line.split('\t');
  check(JSON.parse(header), states);
  fights += 1;
  ticks += states.length - 1;
}
console.log(`${fights} fights, ${ticks} ticks`);
