// Plays through crossfire-rules.js as a page does: a host with its own player, a bot and a peer.

import assert from 'node:assert/strict';
import { text } from 'node:stream/consumers';
import { openCore, radians } from '../../../../../web-client/public/crossfire/crossfire-rules.js';
import { readModule } from '../../../../../web-client/public/lib/rules-module.js';

await text(process.stdin);
const module = new URL('../../../../../web-client/public/crossfire/crossfire.wasm', import.meta.url);
const core = await openCore(await readModule(module));
const [host, me, peer] = [core.createHost(1), core.createGuest('a'.repeat(64)), core.createGuest('b'.repeat(64))];
me.setName('Half \ud83e');
host.attach(me);
host.join(peer.actor);

let now = 0;
function play(ms, controls, isLinkUp = true) {
  let views;
  for (const end = now + ms; now < end; now += 16) {
    host.advance(now);
    const update = isLinkUp && host.takeUpdate();
    if (update) assert.equal(peer.receive(update, now), null);
    views = [me.frame(now, controls), peer.frame(now)];
    const request = peer.takeMessage(now);
    if (request) assert.equal(host.receive(peer.actor, request), null);
  }
  return views;
}

const start = play(500)[1].players[0];
assert.equal(start.name, 'Half \ufffd');
play(100, { moveX: 0, moveY: -0.4, aim: -Math.PI / 2, fire: false });
const moved = play(500, { moveX: 0, moveY: 0, aim: -Math.PI / 2, fire: false })[1].players[0];
assert.ok(moved.x === start.x && moved.y < start.y);
assert.equal(radians(moved.aim), 1.5 * Math.PI);

// A link that takes no updates does not hold up the host's own player.
host.attach(core.createBot(2));
assert.deepEqual(play(500, undefined, false).map(view => view.players.length), [3, 2]);

// A hidden tab wakes once a second and loses no time; a sleeping one skips most of it.
const elapsed = () => play(200)[0].elapsedMs;
for (const [gapMs, playedMs] of [[1000, 1200], [60_000, 1700]]) {
  const before = elapsed();
  now += gapMs;
  assert.ok(Math.abs(elapsed() - before - playedMs) < 60);
}

const cycle = {};
cycle.cycle = cycle;
for (const junk of [undefined, null, 1n, cycle, '\ud83e', { type: 'input' }, { type: 'delta', data: '!' }]) {
  assert.equal(typeof host.receive(peer.actor, junk), 'string');
  assert.equal(typeof peer.receive(junk, now), 'string');
}
assert.match(host.receive('c'.repeat(64), {}), /not a member/);

while (play(1000)[1].phase !== 'over') assert.ok(now < 400_000);
assert.equal(play(16)[1].result.winnerName, 'Bot');
assert.equal(me.corrections(), 0);

assert.deepEqual([...'cdefgh'].map(actor => host.join(actor)), [true, true, true, true, true, false]);
host.leave('c');
assert.ok(host.join('h') && host.join('h'));
assert.equal(host.members().length, 8);

host.free();
assert.throws(() => host.takeUpdate(), /this host has been freed/);
assert.equal(me.frame(now).me, 0);
console.log('wired');
