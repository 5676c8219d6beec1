// The menu and the waiting room: names, the queue, invitations and what can go wrong with them.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { launchBrowser } from './support/browser.js';
import { cleanUp } from './support/cleanup.js';
import { codeOf, invite, openPlayer } from './support/player.js';
import { createRival } from './support/rival.js';
import { startServer } from './support/server.js';
import { until } from './support/until.js';

const server = await startServer();
const browser = await launchBrowser();
after(() => Promise.all([browser.close(), server.stop()]));
const url = `${server.origin}/boxing`;

function countTones() {
  window.tones = 0;
  const { start } = OscillatorNode.prototype;
  OscillatorNode.prototype.start = function (...when) {
    window.tones += 1;
    start.apply(this, when);
  };
}

// The Ready deadline takes 30 real seconds, so the other tests run meanwhile. None of them queues here.
test('the lobby', { concurrency: 2 }, async t => {
  const queued = t.test('a hidden tab keeps its place, is called when paired, and is told if it misses the deadline', async t => {
    const player = await openPlayer(t, browser, url, { before: countTones, failingRequests: true });
    await player.press('Find a fight');
    await player.heading('Looking for an opponent');
    await player.setHidden(true);
    const tones = await player.page.evaluate(() => window.tones);

    const rival = createRival(t, server.origin);
    let room = await rival.lobby.ready(await rival.lobby.queue());
    await until(async () => (await player.page.title()) === 'Opponent found! · Neon Boxing');
    assert.ok((await player.page.evaluate(() => window.tones)) > tones, 'a chime');
    assert.match(await player.page.getByRole('timer').textContent(), /^Time to get ready 0:[0-3]\d$/);

    while (room.players.length === 2) room = await rival.lobby.change(room);
    await rival.lobby.leave(room);
    await until(async () => (await player.page.title()) === 'Room closed · Neon Boxing');
    await player.setHidden(false);
    await player.sees('You were not ready in time');
  });

  await t.test('the home page links to both games', async t => {
    const { page } = await openPlayer(t, browser, server.origin);
    assert.deepEqual(await page.getByRole('link').evaluateAll(links => links.map(link => link.pathname)), ['/boxing', '/crossfire']);
  });

  await t.test('a name stays text, is tidied, and survives a reload with the guest and their room', async t => {
    const player = await openPlayer(t, browser, url);
    const field = player.page.getByLabel('Your name');
    await field.fill('🥊'.repeat(33));
    await player.press('Invite a friend');
    await player.sees('A name can have up to 32 characters.');
    const name = '<img src=x> 拳 "Ж" 🥊';
    await field.fill(`  ${name}\t`);
    const link = await invite(player);
    await player.page.reload();
    await player.heading('Waiting for your friend');
    assert.equal(await player.page.getByLabel('Invitation link').inputValue(), link);
    assert.equal(await field.inputValue(), name);
    await player.sees(name);

    const rival = createRival(t, server.origin);
    assert.equal((await rival.lobby.join(codeOf(link))).players[0].name, name);
    await field.fill('Renamed');
    await field.press('Enter');
    await player.sees('Renamed');
  });

  await t.test('an invitation is copied, pasted into an open page, and taken only once', async t => {
    const host = await openPlayer(t, browser, url, { permissions: ['clipboard-read', 'clipboard-write'] });
    const link = await invite(host);
    assert.equal(link, `${url}#invite=${codeOf(link)}`);
    assert.ok((await host.page.content()).includes(link), 'the link is in the markup');
    await host.press('Copy link');
    await host.sees('Link copied.');
    assert.equal(await host.page.evaluate(() => navigator.clipboard.readText()), link);
    await host.page.goto(link);
    await host.sees('This is your own invitation.');

    const friend = await openPlayer(t, browser, url);
    const requested = [];
    friend.page.on('request', request => requested.push(request.url()));
    await friend.press('Practice');
    await friend.page.goto(`${link}).`);
    for (const player of [host, friend]) await player.heading('Opponent found');
    assert.equal(friend.page.url(), url);
    assert.ok(requested.every(address => !address.endsWith('/main.js') && !address.includes(codeOf(link))), 'no reload, and no code in a URL');

    const late = await openPlayer(t, browser, link, { failingRequests: true });
    await late.sees('That ring is full');
  });

  await t.test('a cancelled or cut-off invitation says so', async t => {
    const player = await openPlayer(t, browser, url, { failingRequests: true });
    const link = await invite(player);
    await Promise.all([player.page.waitForResponse(/\/leave$/), player.press('Cancel')]);
    for (const address of [link, link.slice(0, -3), `${url}#invite=`]) {
      await player.page.goto('about:blank');
      await player.page.goto(address);
      await player.sees('That invitation has expired, was cancelled or is incomplete.');
    }
  });

  await t.test('an invitation that comes while waiting asks before giving up the room', async t => {
    const player = await openPlayer(t, browser, url, { failingRequests: true });
    const own = await invite(player);
    const host = createRival(t, server.origin, 'Host');
    const room = await host.lobby.invite();
    await player.page.goto(`${url}#invite=${room.invite}`);
    await player.press('Stay here');
    await player.page.getByRole('dialog').waitFor({ state: 'detached' });
    assert.equal(await player.page.getByLabel('Invitation link').inputValue(), own);
    await player.page.goto(`${url}#invite=${room.invite}`);
    await player.press('Accept');
    await player.sees('Host');

    await host.lobby.leave(room);
    await player.sees('The room was closed by your opponent');
  });

  await t.test('an opponent who walks out before connecting makes it no contest', async t => {
    const player = await openPlayer(t, browser, url);
    const rival = createRival(t, server.origin);
    const room = await rival.lobby.ready(await rival.lobby.join(codeOf(await invite(player))));
    await player.press('Ready');
    await player.sees(/Rival has \d+ s to connect/);
    await rival.lobby.leave(room);
    await player.heading('No contest');
    await player.sees('the match never started');
  });

  await t.test('a guest whom the server has forgotten becomes a new one with the same name', async t => {
    const player = await openPlayer(t, browser, url, { failingRequests: true });
    await player.page.evaluate(() => Object.assign(localStorage, { 'ringside.token': 'ab'.repeat(32), 'ringside.name': 'Veteran' }));
    await player.page.reload();
    await invite(player);
    await player.sees('Veteran');
  });

  await t.test('a full server says so, and Cancel frees a ring', async t => {
    const small = await startServer(['--max-boxing-rooms', '1']);
    cleanUp(t, small.stop);
    const player = await openPlayer(t, browser, `${small.origin}/boxing`, { failingRequests: true });
    const rival = createRival(t, small.origin);
    const room = await rival.lobby.invite();
    await player.press('Find a fight');
    await player.sees('Every ring is full right now.');
    await rival.lobby.leave(room);
    await player.press('Find a fight');
    await Promise.all([player.page.waitForResponse(/\/leave$/), player.press('Cancel')]);
    assert.equal((await rival.lobby.invite()).status, 'waiting');
  });

  await queued;
});
