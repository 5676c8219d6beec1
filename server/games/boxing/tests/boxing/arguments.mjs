// Calls boxing-rules.js wrongly. Each call must name its fault and leave the module usable.

import assert from 'node:assert/strict';
import {
  createBot, finish, initial, neutral, step, trace,
} from '../../../../../web-client/public/boxing/boxing-rules.js';

const idle = [neutral(), neutral()];
const start = initial();
const second = step(start, idle);
const withFighters = change =>
  ({ ...start, fighters: start.fighters.map(it => ({ ...it, ...change })) });
const event = change => ({ tick: 0, seat: 0, seq: 1, input: neutral(), ...change });
const bot = createBot('hard', 1, Date.UTC(2030, 0));

const refusals = [
  [() => step(undefined, idle), /missing field `state`/],
  [() => step({}, idle), /missing field `tick`/],
  [() => step(start), /missing field `inputs`/],
  [() => step(start, [neutral()]), /an input per seat/],
  [() => step(start, [neutral(), { ...neutral(), move: 900 }]), /a move of -1, 0 or 1/],
  [() => step(start, [neutral(), { ...neutral(), move: NaN }]), /a move of -1, 0 or 1/],
  [() => step(start, [neutral(), { ...neutral(), strike: 'kick' }]), /unknown variant `kick`/],
  [() => step(start, [neutral(), { ...neutral(), health: 1 }]), /unknown field `health`/],
  [() => step({ ...start, phase: 'lunch' }, idle), /unknown variant `lunch`/],
  [() => step(withFighters({ x: -32768 }), idle), /x must be from 0 to 1000/],
  [() => step(withFighters({ health: 255 }), idle), /health must be from 0 to 100/],
  [() => step(withFighters({ stamina: 255 }), idle), /stamina must be from 0 to 100/],
  [() => finish(null), /expected struct Fight/],
  [() => initial({ rounds: 12 }), /unknown field `rounds`/],
  [() => trace({}, [event({ seat: 2 })], 5), /seat 2, which does not exist/],
  [() => trace({}, [event({ tick: 3 }), event({ tick: 1 })], 5), /out of order/],
  [() => trace({}, [], 4000), /over at tick 3120/],
  [() => createBot('medium', 0, 1), /`easy`, `normal`, `hard`/],
  [() => createBot('easy', 2, 1), /seat must be 0 or 1/],
  [() => createBot('easy', -1, 1), /seat must be 0 or 1/],
  [() => createBot('easy', 0, 0.5), /seed must be a whole number/],
  [() => createBot('easy', 0), /seed must be a whole number/],
  [() => bot.next({}), /missing field `tick`/],
];
for (const [call, message] of refusals) {
  assert.throws(call, { name: 'Error', message });
  assert.deepEqual(step(start, idle), second);
  assert.deepEqual(bot.next(start), neutral());
}

// States that no fight reaches, but that parse: an overflow here would trap the module for good.
const worn = { thrown: 65535, landed: 65535, dealt: 65535, stun: 0, cooldown: 255 };
const jab = { ...neutral(), move: 1, strike: 'jab' };
for (const phase of ['countdown', 'fight', 'break']) {
  for (const punch of [null, { strike: 'cross', age: 255 }]) {
    for (const [clock, x] of [[0, 0], [65535, 1000]]) {
      const { fighters } = withFighters({ ...worn, punch, x });
      let state = { ...start, fighters, tick: 2 ** 32 - 1, round: 255, phase, clock };
      for (let tick = 0; tick < 20; tick += 1) state = step(state, [jab, bot.next(state)]);
      assert.equal(state.tick, 2 ** 32 - 1);
    }
  }
}

const over = trace({}, [], 3120).at(-1);
assert.deepEqual(step(over, [jab, jab]), over);
assert.deepEqual(start, initial(), 'no call changed its argument');
console.log(`${refusals.length} refused`);
