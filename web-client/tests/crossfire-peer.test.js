// Peer-hosted arenas: real browsers, the real server, and real WebRTC between them.
import assert from 'node:assert/strict';
import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { after, test } from 'node:test';
import { preferredMode } from '../public/crossfire/shell/preferred-mode.js';
import { createSignalQueue } from '../public/crossfire/shell/signal-queue.js';
import { launchArenaBrowser, listedArenas, openArenaPlayer, openSecondTab } from './support/arena-player.js';
import { checkFull, checkLobby } from './support/arena-scenarios.js';
import { cleanUp } from './support/cleanup.js';
import { startProxy } from './support/proxy.js';
import { startServer } from './support/server.js';
import { until } from './support/until.js';

const PUBLIC_HOST = 'arcade.example';
const proxy = await startProxy();
const publicOrigin = `http://${PUBLIC_HOST}:${proxy.port}`;
// Everyone comes through the proxy, so that a test can cut the server off and leave the peers' links alone.
const { origin } = proxy;
const origins = ['--origin', origin, '--origin', publicOrigin];
const server = await startServer(origins);
proxy.target = server.port;
const browser = await launchArenaBrowser([`--host-resolver-rules=MAP ${PUBLIC_HOST} 127.0.0.1`]);
after(() => Promise.all([browser.close(), server.stop(), proxy.stop()]));

const open = (t, name) => openArenaPlayer(t, browser, origin, name, { failingRequests: true });
const count = (states, wanted) => states.filter(state => state === wanted).length;

test('a peer-hosted arena, from opening to the host leaving', async t => {
  const [host, guest] = [await open(t, 'Ann'), await open(t, 'Ben')];
  const id = await checkLobby(t, { origin, mode: 'peer', host, guest });
  const guestLinks = await guest.connections();
  // A call made straight after the other tab's may have been ignored, and made again.
  assert.deepEqual(guestLinks.filter(state => state !== 'closed'), ['connected']);

  await t.test('the host cannot join from a second tab, and trying does not end the arena', async t => {
    const tab = await openSecondTab(t, host);
    await tab.pressJoin('Second');
    await tab.notice('use a private window');
    await tab.page.close();
    assert.equal((await listedArenas(origin))[0].occupancy, 2);
  });

  await t.test('the channel is reliable and ordered, and nonsense on it is ignored', async () => {
    const settings = await guest.page.evaluate(() => {
      const { channel } = window.connections[0];
      for (const message of ['{', 'null', '['.repeat(8000) + ']'.repeat(8000), `"${'x'.repeat(20_000)}"`, new Uint8Array(9)]) channel.send(message);
      return [channel.ordered, channel.maxRetransmits, channel.maxPacketLifeTime];
    });
    assert.deepEqual(settings, [true, null, null]);
    await guest.clockRuns();
  });

  await t.test('play goes on while the server is out of reach, and signalling comes back by itself', async () => {
    const before = host.sockets.length;
    proxy.cut();
    await guest.clockRuns();
    proxy.restore();
    const heard = host.snapshots.length;
    await until(() => host.sockets.length > before && host.snapshots.slice(heard).some(notice => notice.online?.length === 2));
  });

  await host.setHidden(true);
  const bots = await checkFull(t, { browser, origin, mode: 'peer', id, others: 6 });

  await t.test('a hidden host links with six more at once, and no link is reopened', async () => {
    await guest.playsWith('Ann', 'Ben (you)', ...bots.names);
    assert.deepEqual(await guest.connections(), guestLinks);
    assert.equal(count(await host.connections(), 'connected'), 7);
  });

  await t.test('eight play until one wins, and the next round starts', async () => {
    await guest.clockRuns(11);
    assert.equal((await listedArenas(origin))[0].occupancy, 8);
    await host.setHidden(false);
    const verdicts = [host, guest].map(player => player.page.getByRole('status', { name: 'Round' }).filter({ hasText: 'wins the round' }).textContent({ timeout: 120_000 }));
    const [toHost, toGuest] = await Promise.all(verdicts);
    assert.match(toHost, /^Bot \d wins the round\.$/);
    assert.equal(toGuest, toHost);
    await guest.phase('playing');
  });

  await t.test('a link that breaks is made again, and its player stays seated', async () => {
    await bots.leave();
    await host.playsWith('Ann (you)', 'Ben');
    await host.page.evaluate(() => {
      const scores = document.querySelector('.cf-unseen tbody');
      window.wasUnseated = false;
      new MutationObserver(() => (window.wasUnseated ||= scores.rows.length < 2)).observe(scores, { childList: true });
      window.connections.forEach(connection => connection.close());
    });
    await until(async () => (await guest.connections()).slice(guestLinks.length - 1).join() === 'closed,connected');
    await guest.playsWith('Ann', 'Ben (you)');
    await guest.clockRuns();
    assert.equal(await host.page.evaluate(() => window.wasUnseated), false);
  });

  await t.test('closing the host’s page ends the arena, and the guest can open another', async () => {
    await host.page.goto(origin);
    await guest.notice('The host left');
    assert.deepEqual(await listedArenas(origin), []);
    await guest.host('Mine', 'peer');
    await guest.leave();
    await until(async () => (await listedArenas(origin)).length === 0);
  });
});

test('a name typed just before Host game is in the default title', async t => {
  const host = await open(t, '');
  await host.page.getByLabel('Your name').fill('Cleo');
  await host.press('Host game');
  await host.press('Connect');
  await host.phase('alone');
  assert.deepEqual((await listedArenas(origin)).map(room => room.title), ['Cleo’s arena']);
  await host.leave();
  await until(async () => (await listedArenas(origin)).length === 0);
});

test('a call that the host does not answer is made again', async t => {
  const [host, guest] = [await open(t, 'Ann'), await open(t, 'Ben')];
  await host.host('Busy', 'peer');
  await guest.page.evaluate(() => {
    const { send } = WebSocket.prototype;
    WebSocket.prototype.send = function (text) {
      if (window.connections.length !== 1 || !text.includes('"offer"')) send.call(this, text);
    };
  });
  await guest.join('Busy', 'peer');
  assert.deepEqual(await guest.connections(), ['closed', 'connected']);
  await host.leave();
  await until(async () => (await listedArenas(origin)).length === 0);
});

test('nothing connects without consent, and a link that cannot be made offers the server', async t => {
  const [host, guest] = [await open(t, 'Ann'), await open(t, 'Ben')];
  await host.pressHost('Shy', 'peer');
  await host.sees('the other players will learn this device’s network address');
  await guest.pressJoin('Shy');
  await guest.sees('the other players will learn this device’s network address');
  await guest.press('Decline');
  await guest.notice('You chose not to connect directly');
  assert.deepEqual(await guest.connections(), []);

  await guest.pressJoin('Shy');
  await guest.press('Connect');
  await until(() => guest.snapshots.length > 1);
  await host.page.keyboard.press('Escape');
  await host.notice('You chose not to connect directly');
  await guest.notice('The host left');
  assert.deepEqual([await host.connections(), await guest.connections(), await listedArenas(origin)], [[], [], []]);

  await host.host('Far away', 'peer');
  await guest.page.evaluate(() => (window.isWalledIn = true));
  await guest.pressJoin('Far away');
  await guest.press('Connect');
  await guest.notice('A direct link to the host could not be made');
  await guest.press('Host on the server');
  await guest.phase('alone');
  await host.playsWith('Ann (you)');
  assert.deepEqual((await listedArenas(origin)).map(room => [room.host, room.occupancy]), [['peer', 1], ['server', 1]]);
  assert.deepEqual(await host.page.evaluate(() => window.connections[0].getConfiguration().iceServers), []);
});

test('a public origin preselects the server, unless there is an ICE server, which links then use', async t => {
  const preselected = async at => {
    const { page } = await openArenaPlayer(t, browser, at, '', { permissions: [] });
    const mode = await page.getByRole('radio', { checked: true }).inputValue();
    // Left open, it could be asking for the list of arenas just as the proxy is cut.
    await page.close();
    return mode;
  };
  assert.deepEqual([await preselected(origin), await preselected(publicOrigin)], ['peer', 'server']);

  const stun = createSocket('udp4').bind(0, '127.0.0.1');
  await once(stun, 'listening');
  cleanUp(t, () => stun.close());
  const requests = [];
  stun.on('message', request => requests.push(request));
  const withIce = await startServer([...origins, '--ice-server', `stun:127.0.0.1:${stun.address().port}`]);
  cleanUp(t, withIce.stop);
  proxy.cut();
  proxy.restore();
  proxy.target = withIce.port;
  assert.equal(await preselected(publicOrigin), 'peer');
  await (await open(t, 'Ann')).host('Helped', 'peer');
  await (await open(t, 'Ben')).join('Helped', 'peer');
  const request = await until(() => requests[0]);
  assert.equal(request.readUInt32BE(4), 0x2112a442, 'the magic cookie of STUN');
});

test('only loopback, private addresses and local names prefer peers without an ICE server', async () => {
  const modes = hosts => Promise.all(hosts.map(host => preferredMode(new URL(`http://${host}`).hostname, async () => false)));
  const local = ['localhost', 'app.localhost', '127.0.0.1', '10.1.2.3', '172.31.0.1', '192.168.1.9', 'Laptop.local.', 'laptop', '[::1]', '[fd00::2]'];
  assert.deepEqual(await modes(local), local.map(() => 'peer'));
  const far = ['arcade.example', '172.32.0.1', '10.0.0.1.example', 'local.example', '203.0.113.7', '[2001:db8::1]', '[fd::1]'];
  assert.deepEqual(await modes(far), far.map(() => 'server'));
});

test('signals go in order, and at most twenty a second', t => {
  let nowMs = 0;
  const sent = [];
  const queue = createSignalQueue(frame => sent.push([frame, nowMs]), () => nowMs);
  cleanUp(t, queue.stop);
  for (let frame = 0; frame < 70; frame++) queue.push(frame);
  for (; nowMs < 5000; nowMs += 50) queue.flush();
  assert.deepEqual(sent, Array.from({ length: 70 }, (_, frame) => [frame, Math.floor(frame / 20) * 1000]));
});
