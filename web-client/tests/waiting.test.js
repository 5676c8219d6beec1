// Waits that go on: for the bell in a hidden tab, for a friend, and for a rematch.
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { launchBrowser } from './support/browser.js';
import { codeOf, invite, openPlayer, startFight } from './support/player.js';
import { createRival } from './support/rival.js';
import { startServer } from './support/server.js';
import { until } from './support/until.js';

const server = await startServer();
const browser = await launchBrowser();
after(() => Promise.all([browser.close(), server.stop()]));
const url = `${server.origin}/boxing`;

/** Brings the deadline near, and reloads so that the page learns it as it would have learnt the real one. */
async function runOutOfTime(player, kind) {
  const sql = `update rooms set deadline = now() + interval '4 seconds' where kind = '${kind}' and status = 'waiting'`;
  execFileSync('psql', ['-h', join(server.dataDir, 'postgres'), '-U', 'ringside', 'postgres', '-c', sql]);
  await player.page.reload();
}

async function winByResignation(t) {
  const player = await openPlayer(t, browser, url, { failingRequests: true });
  const { rival, room } = await startFight(t, player, server.origin);
  await rival.lobby.leave(room);
  await player.heading('You win');
  return { player, rival, room };
}

test('a hidden tab that was ready early is called when the fight starts', async t => {
  const player = await openPlayer(t, browser, url);
  const link = await invite(player);
  await player.press('Ready');
  await player.sees('You · ready');
  await player.setHidden(true);
  const rival = createRival(t, server.origin);
  const room = await rival.play(await rival.lobby.join(codeOf(link)));
  await until(async () => (await player.page.title()) === 'Fight on! · Neon Boxing');
  await player.setHidden(false);
  await rival.lobby.leave(room);
  await until(async () => (await player.page.title()) === 'Neon Boxing');
});

test('an invitation that nobody takes expires', async t => {
  const player = await openPlayer(t, browser, url, { failingRequests: true });
  await invite(player);
  await runOutOfTime(player, 'invitation');
  await player.sees('The invitation has expired. Make a new one');
});

test('a rematch that nobody takes is doubted after 30 s, and expires', async t => {
  const { player } = await winByResignation(t);
  await player.press('Rematch');
  await player.sees(/if they want another fight\.$/);
  await player.page.evaluate(() => {
    const now = performance.now.bind(performance);
    performance.now = () => now() + 30_000;
  });
  await player.sees('They have not answered, and may have left.');
  await runOutOfTime(player, 'rematch');
  await player.sees('The rematch has expired.');
});

test('a rematch offer is seen after failed polls, however late it comes', async t => {
  const { player, rival, room } = await winByResignation(t);
  let polls = 0;
  await player.page.route(`**/rooms/${room.id}`, route => (++polls <= 2 ? route.abort() : route.continue()));
  // Only the wait between polls is cut short.
  await player.page.evaluate(() => {
    const later = setTimeout;
    window.setTimeout = (action, ms) => later(action, ms === 2000 ? 0 : ms);
  });
  await until(() => polls > 2);
  await player.page.route(`**/rooms/${room.id}`, route => (++polls <= 160 ? route.fulfill({ status: 503, json: { code: 'unavailable', detail: 'away' } }) : route.continue()));
  await until(() => polls >= 160);
  await rival.lobby.rematch(room.id);
  await player.sees('Your opponent wants a rematch!');
});
