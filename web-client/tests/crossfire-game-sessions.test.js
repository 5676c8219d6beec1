// Crossfire's sessions in Chromium: the real core, over an in-memory napplet and a stand-in for server hosting.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { useGames } from './support/game-page.js';

const openAny = useGames();
const open = (t, prepare) => openAny(t, { viewport: { width: 300, height: 260 }, prepare });

async function hostArena(t, prepare) {
  const game = await open(t, prepare);
  await game.press('Host game');
  await game.read(async () => void (window.ada = await window.joinRival('Ada')));
  await game.run(1200);
  return game;
}

async function joinArena(t) {
  const game = await open(t, async () => {
    window.other = await window.hostRival('Bo', 'Other');
    window.ada = await window.hostRival('Ada', 'Chosen');
  });
  await game.join('Chosen', 1200);
  return game;
}

test('a host waits alone in silence, renews every two seconds, and admits guests to one lasting session', async t => {
  const { read, run, press, players, connection } = await open(t);
  await press('Host game', 4100);
  assert.match(await connection(), /Waiting for players/);
  assert.deepEqual(await read(() => [window.callsOf('soy_room_status').length, window.you.sent.length]), [2, 0]);

  await read(async () => void (window.rivals = [await window.joinRival('Ada'), await window.joinRival('Bo')]));
  await run(1100);
  assert.deepEqual(await players(), ['Ada', 'Bo', 'Guest (you)']);
  await read(() => window.rivals.forEach(rival => rival.leave()));
  await run(1100);
  assert.deepEqual(await players(), ['Guest (you)']);
  assert.equal(await connection(), 'Waiting for players. Everyone else has left.');
  assert.deepEqual(await read(() => [window.you.opened.map(({ scope }) => scope.peers ?? 'anyone'), window.you.sentToNobody]), [['anyone'], 0]);

  await press('Leave');
  assert.deepEqual(await read(() => [[...window.world.rooms.values()][0].peers, window.you.session() ?? null]), [[], null]);
});

test('a host plays only with current members, whoever else is linked', async t => {
  const { read, run, players } = await hostArena(t);
  await read(async () => {
    const visitor = window.world.addPlayer();
    await visitor.napplet.webrtc.open({ scope: { type: 'room', room: window.ada.room, peers: [window.you.actor] } });
    for (const payload of [...window.ada.sent, null, 'text']) await visitor.napplet.webrtc.send('', payload);
  });
  await run(1000);
  assert.deepEqual(await players(), ['Ada', 'Guest (you)']);

  await read(() => {
    window.ada.faults.soy_room_status = () => 'unavailable';
    window.world.rooms.get(window.ada.room).peers.pop();
  });
  await run(2200);
  assert.deepEqual(await players(), ['Guest (you)']);
});

test('a member whose link drops and comes back keeps their seat', async t => {
  const { read, run, players } = await hostArena(t);
  const seat = () => read(() => window.view.players.find(player => player.name === 'Ada')?.seat);
  assert.equal(await seat(), 1);
  const tell = state => read(state => window.you.emit({ type: 'peer', sessionId: window.you.session().id, pubkey: window.ada.actor, state }), state);
  await tell('left');
  await run(3000);
  assert.deepEqual(await players(), ['Ada', 'Guest (you)']);
  await tell('joined');
  await run(500);
  assert.deepEqual([await seat(), await read(() => window.ada.view.awaitingKeyframe)], [1, false]);
});

test('a host passes on no message of over 1 KiB', async t => {
  const { read } = await open(t);
  const answers = await read(() => {
    const host = window.core.createHost(1);
    host.join(window.you.actor);
    return [1024, 1025].map(length => host.receive(window.you.actor, { type: 'profile', name: 'n'.repeat(length - '{"type":"profile","name":""}'.length) }));
  });
  assert.deepEqual(answers, [null, 'the message is over 1 KiB']);
});

test('a host keeps one send in flight, saves up nothing, and outlasts QUEUE_FULL', async t => {
  const { read, run } = await hostArena(t);
  const sentIn = async ms => {
    await read(() => (window.you.sent.length = 0));
    await run(ms);
    return read(() => window.you.sent.length);
  };
  await read(() => void (window.you.faults.send = () => new Promise(resolve => (window.finish = resolve))));
  assert.equal(await sentIn(1000), 1);
  await read(() => window.finish(void delete window.you.faults.send));
  assert.ok([2, 3].includes(await sentIn(100)));

  await read(() => void (window.you.faults.send = () => Promise.reject(new Error('QUEUE_FULL'))));
  assert.ok((await sentIn(500)) >= 9);
  await read(() => delete window.you.faults.send);
  await run(1100);
  assert.deepEqual(await read(() => [window.ada.view.phase, window.ada.view.awaitingKeyframe]), ['playing', false]);
});

test('with no frames and one timer a second, as in a hidden tab, the arena keeps its pace', async t => {
  const { read, run } = await hostArena(t, () => {
    const { setInterval, requestAnimationFrame } = window;
    window.setInterval = (action, ms) => setInterval(action, window.callsOf('soy_room_create').length && !window.slowed ? (window.slowed = 1000) : ms);
    window.requestAnimationFrame = action => window.hiddenNow || requestAnimationFrame(action);
  });
  const progress = () => read(() => [window.ada.view.elapsedMs, window.you.sent.length]);
  await read(() => (window.hiddenNow = true));
  const before = await progress();
  await run(3000);
  const [elapsedMs, updates] = (await progress()).map((value, index) => value - before[index]);
  assert.ok(Math.abs(elapsedMs - 3000) < 150 && updates >= 45, `${updates} updates in ${elapsedMs} ms`);
});

test('a guest joins exactly the chosen room, and allows and believes only its host', async t => {
  const { read, run, players } = await joinArena(t);
  assert.deepEqual(await players(), ['Ada', 'Guest (you)']);
  const { scopes, room, host, created } = await read(() => (
    { scopes: window.you.opened.map(({ scope }) => scope), room: window.ada.room, host: window.ada.actor, created: window.callsOf('soy_room_create') }
  ));
  assert.deepEqual([scopes, created], [[{ type: 'room', room, peers: [host] }], []]);

  const deliver = sender => read(sender => {
    window.ada.faults.send = () => new Promise(() => {});
    const elsewhere = window.core.createHost(1);
    elsewhere.join(window.you.actor, 'Elsewhere');
    [0, 200].forEach(elsewhere.advance);
    window.you.emit({ type: 'message', sessionId: window.you.session().id, from: window[sender].actor, payload: elsewhere.takeUpdate() });
  }, sender).then(() => run(40));
  await deliver('other');
  assert.deepEqual(await players(), ['Ada', 'Guest (you)']);
  await deliver('ada');
  assert.deepEqual(await players(), ['Elsewhere (you)']);
});

for (const [event, cause, waitMs, words] of [
  ['the host leaving', () => window.ada.leave(), 900, /^The host left, so the arena has ended/],
  ['the room ending with its host', () => window.world.rooms.delete(window.ada.room), 2100, /^The host left/],
  ['the host’s link dying', () => window.ada.napplet.webrtc.close(), 5100, /^The host left or lost the connection/],
  ['a lapsed membership', () => window.world.rooms.get(window.ada.room).peers.pop(), 2100, /lost your place/],
]) {
  test(`${event} brings a guest back to the lobby, told why and free to join another`, async t => {
    const { read, run, notice, join, players } = await joinArena(t);
    await read(cause);
    await run(waitMs);
    assert.match(await notice(), words);
    await join('Other', 1200);
    assert.deepEqual(await players(), ['Bo', 'Guest (you)']);
  });
}

test('failing renewals are ridden out for as long as the lease could last', async t => {
  const { page, read, run, notice, players } = await joinArena(t);
  await read(() => void (window.you.faults.soy_room_status = () => 'unavailable'));
  await page.clock.fastForward(30_000);
  await run(200);
  assert.deepEqual(await players(), ['Ada', 'Guest (you)']);
  await page.clock.fastForward(31_000);
  assert.match(await notice(), /lost your place/);
});

test('a room that filled, ended or lost its host since it was listed says so, and no other is made', async t => {
  const { read, join, notice } = await open(t, () => {
    window.listed = ['Filled', 'Ended', 'Hostless'].map(title => window.world.listRoom(title, 7));
    const rooms = structuredClone(window.listed);
    window.you.faults.soy_room_list = () => ({ rooms });
    window.listed[0].peers.push('0'.repeat(64));
    window.world.rooms.delete(window.listed[1].room);
    window.listed[2].peers.shift();
  });
  for (const [title, words] of [['Filled', /is full/], ['Ended', /has ended/], ['Hostless', /has ended/]]) {
    await join(title);
    assert.match(await notice(), words);
  }
  assert.deepEqual(await read(() => [window.callsOf('soy_room_create'), window.you.opened, window.listed[2].peers.length]), [[], [], 6]);
});

test('choosing an arena that one hosts in another tab leaves it running', async t => {
  const { read, join, notice } = await open(t, () => {
    Object.assign(window.world.listRoom('', 1), { name: `${window.you.actor.slice(0, 16)}|Mine`, peers: [window.you.actor] });
  });
  await join('Mine');
  assert.match(await notice(), /another tab/);
  assert.deepEqual(await read(() => window.callsOf('soy_room_leave')), []);
});

test('cancelling while a room is being made leaves it before the next is made', async t => {
  const { read, run, press } = await open(t, () => void (window.you.faults.soy_room_create = () => new Promise(resolve => setTimeout(resolve, 1000))));
  for (const name of ['Host game', 'Cancel', 'Host game']) await press(name);
  await run(1900);
  const tools = await read(() => window.you.calls.map(call => call.tool).filter(tool => /create|leave/.test(tool)));
  assert.deepEqual(tools, ['soy_room_create', 'soy_room_leave', 'soy_room_create']);
  assert.deepEqual(await read(() => [...window.world.rooms.values()].map(room => room.peers.length)), [0, 1]);
});

test('a host who never answers is not blamed on the network, with no other mode to offer in a napplet', async t => {
  const { page, join, notice, connection, button } = await open(t, () => void window.world.listRoom('Silent', 1));
  await join('Silent');
  assert.equal(await connection(), 'Connecting…');
  await page.clock.fastForward(30_000);
  assert.match(await notice(), /^The host did not answer\.[^.]*\.$/);
  assert.equal(await button('Host on the server').count(), 0);
});

test('a declined or unreachable link offers server hosting', async t => {
  const { read, run, press, join, notice, players } = await open(t, () => {
    window.hosting = window.createServerHosting();
    window.world.listRoom('Far', 1);
    window.you.faults.open = () => Promise.reject(Object.assign(new Error('No.'), { reason: 'declined' }));
  });
  await press('Host game');
  assert.match(await notice(), /chose not to connect.*Server-hosted/);
  await read(() => delete window.you.faults.open);
  await join('Far');
  await read(() => window.you.emit({ type: 'closed', sessionId: window.you.session().id, reason: 'unreachable' }));
  await run(50);
  assert.match(await notice(), /could not be made.*Server-hosted/);
  await press('Host on the server');
  assert.deepEqual([await read(() => window.hosting.opened), (await players()).length], [[{ title: 'Guest’s arena' }], 1]);
});

test('a server-hosted arena shows reconnecting, and ends when replaced, ended or full', async t => {
  const { page, read, run, press, join, notice, players, connection } = await open(t, () => {
    window.hosting = Object.assign(window.createServerHosting(['Ada']), { preferred: 'server' });
    window.hosting.arenas = [{ id: 'abc', title: 'Big', occupancy: 1, capacity: 8 }];
  });
  const enter = state => read(state => ((window.hosting.sent = 0), window.hosting.setState(state)), state).then(() => run(300));
  assert.ok(await page.getByRole('radio', { name: 'Server-hosted' }).isChecked());
  await join('Big', 500);
  assert.ok((await players()).includes('Ada'));
  await enter('reconnecting');
  assert.deepEqual([await connection(), await read(() => window.hosting.sent)], ['Reconnecting…', 0]);
  await enter('live');
  assert.deepEqual([await connection(), await read(() => window.hosting.sent > 0)], ['', true]);
  await enter('replaced');
  assert.match(await notice(), /another tab/);

  await press('Host game');
  await enter('ended');
  assert.match(await notice(), /has ended/);
  await read(() => (window.hosting.refusal = 'room_full'));
  await join('Big');
  assert.match(await notice(), /is full/);
  assert.deepEqual(await read(() => window.hosting.opened), [{ id: 'abc' }, { title: 'Guest’s arena' }, { id: 'abc' }]);
});
