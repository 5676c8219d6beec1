// The client's logic that needs no browser and no server, on virtual clocks.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { createBot, rules } from '../public/boxing/boxing-rules.js';
import { countFight } from '../public/boxing/statistics.js';
import { explain } from '../public/boxing/words.js';
import { createLocalMatch } from '../public/duel/local-match.js';
import { createPauseNotice } from '../public/duel/pause-notice.js';
import { createInputPacer } from '../public/lib/input-pacer.js';
import { createClient, createReplayPlayer, describeResult } from '../public/lib/ringside.js';
import { connectSeat } from '../public/lib/seat-socket.js';

function virtualClock(t) {
  t.mock.timers.enable({ apis: ['setTimeout'] });
  const clock = {
    ms: 0,
    pass(ms, eachMs = () => {}) {
      for (const end = clock.ms + ms; clock.ms < end; eachMs()) {
        clock.ms += 1;
        t.mock.timers.tick(1);
      }
    },
  };
  return clock;
}

test('the pacer sends ten heartbeats a second, a change at once, and at most 27 frames a second', t => {
  const clock = virtualClock(t);
  const times = [];
  const pacer = createInputPacer(() => times.push(clock.ms), () => clock.ms);
  clock.pass(1001);
  pacer.changed();
  assert.deepEqual(times, [100, 200, 300, 400, 500, 600, 700, 800, 900, 1000, 1001]);
  clock.pass(5000, pacer.changed);
  assert.ok(times.length > 110);
  for (let frame = 27; frame < times.length; frame++) assert.ok(times[frame] - times[frame - 27] >= 1000);
  pacer.stop();
  const count = times.length;
  clock.pass(500, pacer.changed);
  assert.equal(times.length, count);
});

test('heartbeats keep their rhythm after a change or a stall, and none follows a change closely', t => {
  const clock = virtualClock(t);
  const times = [];
  const pacer = createInputPacer(() => times.push(clock.ms), () => clock.ms);
  clock.pass(130);
  pacer.changed();
  clock.pass(150);
  pacer.changed();
  clock.pass(120);
  clock.ms += 325;
  pacer.poll();
  clock.pass(175);
  assert.deepEqual(times, [100, 130, 200, 280, 400, 725, 800, 900]);
});

function fakeSeat(t, options) {
  const seat = { clock: virtualClock(t), sockets: [], links: [] };
  const { send, close } = connectSeat({
    url: 'ws://unused',
    room: 'room',
    token: 'token',
    onSnapshot() {},
    onLink: link => seat.links.push(link),
    openSocket(url) {
      const socket = { url, readyState: 1, frames: [], send: text => socket.frames.push(JSON.parse(text)), close() {} };
      seat.sockets.push(socket);
      return socket;
    },
    ...options,
  });
  const hear = (ack, node) => seat.sockets.at(-1).onmessage({ data: JSON.stringify({ type: 'state', ack, room: { result: null, node } }) });
  return Object.assign(seat, { send, close, hear });
}

test('a seat sends nothing before a snapshot, and numbers on from its ack', t => {
  const seat = fakeSeat(t);
  seat.sockets[0].onopen();
  seat.send('early');
  seat.hear(41);
  seat.send('late');
  assert.deepEqual(seat.sockets[0].frames, [{ type: 'hello', room: 'room', token: 'token' }, { type: 'input', seq: 42, input: 'late' }]);
});

for (const [link, codes] of [['reconnecting', [1000, 1006, 1012, 1013, 4408, 4429]], ['ended', [4401, 4404, 4409]], ['replaced', [4410]]]) {
  for (const code of codes) {
    test(`a seat whose socket closes with ${code} and no result is ${link}`, t => {
      const seat = fakeSeat(t);
      seat.hear(0);
      seat.sockets[0].onclose({ code });
      seat.clock.pass(1000);
      assert.deepEqual([seat.links, seat.sockets.length], [['live', link], link === 'reconnecting' ? 2 : 1]);
    });
  }
}

test('a seat that another tab took while it was cut off does not take it back', t => {
  const seat = fakeSeat(t, { isSuperseded: () => true });
  seat.hear(0);
  seat.clock.pass(4000);
  assert.deepEqual([seat.links, seat.sockets.length], [['live', 'reconnecting', 'replaced'], 1]);
});

test('a seat whose node waits for its database moves once the lobby names another', async t => {
  let named = 'a';
  const seat = fakeSeat(t, { node: 'a', findNode: async () => named });
  const held = JSON.stringify({ type: 'state', ack: 0, waiting: true, grace: null, room: { result: null, node: 'a' } });
  const wait = async snapshots => {
    for (let count = 0; count < snapshots; count++) {
      seat.sockets[0].onmessage({ data: held });
      await passAsync(seat, 100);
    }
  };
  await wait(70);
  assert.equal(seat.sockets.length, 1);
  named = 'b';
  await wait(35);
  assert.deepEqual(seat.sockets.map(socket => socket.url), ['ws://unused?node=a', 'ws://unused?node=b']);
});

/** Lets time pass, with the promises that were waiting on it. */
async function passAsync({ clock }, ms) {
  for (let passed = 0; passed < ms; passed += 10) {
    clock.pass(10);
    await new Promise(setImmediate);
  }
}

test("each socket names the room's latest node, from the lobby or else from a snapshot", async t => {
  let answer = () => 'new owner';
  const seat = fakeSeat(t, { node: 'first', findNode: async () => answer() });
  async function urlAfterRestart() {
    seat.sockets.at(-1).onclose({ code: 1012 });
    await passAsync(seat, 170);
    return seat.sockets.at(-1).url;
  }
  assert.equal(seat.sockets[0].url, 'ws://unused?node=first');
  assert.equal(await urlAfterRestart(), 'ws://unused?node=new%20owner');
  seat.hear(0, 'heard');
  answer = () => Promise.reject(new Error('503'));
  assert.equal(await urlAfterRestart(), 'ws://unused?node=heard');
  seat.hear(0, 'heard');
  answer = () => undefined;
  assert.equal(await urlAfterRestart(), 'ws://unused');
});

test('a lobby that does not answer holds up one reconnect by 300 ms, and is asked once', async t => {
  const findNode = t.mock.fn(() => new Promise(() => {}));
  const seat = fakeSeat(t, { node: 'a', findNode });
  seat.sockets[0].onclose({ code: 1006 });
  await passAsync(seat, 460);
  seat.sockets[1].onclose({ code: 1006 });
  await passAsync(seat, 1060);
  assert.deepEqual([seat.sockets.map(({ url }) => url), findNode.mock.callCount()], [Array(3).fill('ws://unused?node=a'), 1]);
});

test('a seat that is closed while it asks for the node opens nothing more', async t => {
  let answer;
  const seat = fakeSeat(t, { node: 'a', findNode: () => new Promise(resolve => (answer = resolve)) });
  seat.sockets[0].onclose({ code: 1012 });
  await passAsync(seat, 160);
  seat.close();
  answer('b');
  await passAsync(seat, 1000);
  assert.equal(seat.sockets.length, 1);
});

test('a hello is given time for a takeover, but not for ever', t => {
  const seat = fakeSeat(t);
  seat.sockets[0].onopen();
  seat.clock.pass(9000);
  assert.deepEqual([seat.links, seat.sockets.length], [[], 1]);
  seat.clock.pass(1200);
  assert.deepEqual([seat.links, seat.sockets.length], [['reconnecting'], 2]);
});

test('Ready is said again after a 503 from a draining node', async t => {
  const clock = virtualClock(t);
  const answers = [Response.json({ code: 'unavailable', detail: 'draining' }, { status: 503 }), Response.json({ room: { status: 'playing' } })];
  t.mock.method(globalThis, 'fetch', async url => (url.pathname.endsWith('/rooms/id/ready') ? answers.shift() : assert.fail(url)));
  const { lobby } = createClient('http://127.0.0.1', 'boxing', { store: new Map([['token', 'token']]) });
  const meeting = lobby.meet({ id: 'id', status: 'waiting', seat: 0, players: [] });
  await passAsync({ clock }, 2500);
  assert.deepEqual([await meeting, answers], [{ status: 'playing' }, []]);
});

test('a restart is named as such and costs no budget, and a long pause with both seats there is the server\'s', () => {
  const notice = createPauseNotice('fight');
  const held = { room: { result: null, players: [] }, waiting: true, connected: [true, true] };
  notice.hear(held, 0);
  notice.cutOff('restart');
  assert.equal(notice.read(1000).detail, 'The server is restarting');
  notice.hear(held, 12_000);
  assert.equal(notice.read(12_000).title, 'Get ready');
  notice.hear(held, 14_000);
  assert.equal(notice.read(14_000).title, 'Waiting for the server');
  notice.cutOff();
  assert.equal(notice.read(15_000).detail, 'About 14 s to get back in');
});

test('the replay player keeps time at any speed, stops at the end, and starts over', () => {
  const player = createReplayPlayer(Array.from({ length: 41 }, (_, tick) => tick), 20);
  player.play();
  player.frame(1000);
  assert.deepEqual(player.frame(1125), { from: 2, to: 3, blend: 0.5 });
  player.setSpeed(4);
  assert.equal(player.frame(1225).from, 10);
  assert.deepEqual([player.frame(1700), player.isPlaying()], [{ from: 40, to: 40, blend: 0 }, false]);
  player.play();
  assert.equal(player.frame(9000).from, 0);
});

test("a cut-off player's countdown allows for their earlier drops", () => {
  const notice = createPauseNotice('fight');
  const running = { room: { result: null }, waiting: false };
  notice.hear(running, 0);
  notice.cutOff();
  assert.equal(notice.read(1000).detail, 'About 14 s to get back in');
  notice.hear(running, 12_000);
  assert.equal(notice.read(12_000), null);
  notice.cutOff();
  assert.equal(notice.read(13_000).detail, 'About 7 s to get back in');
  assert.equal(notice.read(21_000).detail, 'Still trying to reach the server');
});

test("the statistics of whole fights add up to the rules' own counts", () => {
  for (const seed of [1, 2, 3]) {
    const fight = createLocalMatch(rules, [0, 1].map(seat => createBot('normal', seat, seed * 2 + seat)));
    for (let ms = 0; !fight.result(); ms += 250) fight.advance(ms);
    const { states } = fight;
    for (const seat of [0, 1]) {
      const { landed, damage, blocked } = countFight(states, seat);
      const roundEnds = states.filter((state, tick) => states[tick - 1]?.phase === 'fight' && state.phase !== 'fight');
      const dealt = roundEnds.reduce((total, state) => total + state.fighters[seat].dealt, 0);
      assert.deepEqual([landed.jab + landed.cross + landed.hook + landed.uppercut, damage], [states.at(-1).fighters[seat].landed, dealt]);
      assert.ok(blocked > 0);
    }
  }
});

test('each ending is put in plain words, for its reader', () => {
  const state = { round: 3, cards: [[9, 10], [10, 10], [9, 10]] };
  function words(outcome, winner, reason, you) {
    const result = { outcome, winner, reason };
    return Object.values(describeResult(result, { names: ['Left', 'Right'], you, ownReason: explain(result, state) })).join(': ');
  }
  assert.equal(words('win', 1, 'decision', 1), 'You win: By decision, 30–28 on the cards.');
  assert.equal(words('win', 1, 'forfeit', null), 'Right wins: Left stayed disconnected too long and forfeited.');
  assert.equal(words('draw', null, 'double_knockout', 0), 'Draw: Both fighters went down together in round 3.');
  assert.equal(words('void', null, 'server_restart', 0), 'No contest: The server restarted during the match. Nobody wins or loses.');
});
