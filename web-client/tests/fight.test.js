// The whole path, with two real browsers: queue, Ready, fight, result, replay, rematch.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { loadRules } from '../public/lib/rules-module.js';
import { launchBrowser } from './support/browser.js';
import { bell, openPlayer } from './support/player.js';
import { startServer } from './support/server.js';
import { until } from './support/until.js';

const server = await startServer();
const browser = await launchBrowser();
after(() => Promise.all([browser.close(), server.stop()]));

test('two people queue, box to a knockout, download the replay and meet again', async t => {
  const left = await openPlayer(t, browser, server.origin);
  await left.page.getByRole('link', { name: 'Play Neon Boxing' }).click();
  const right = await openPlayer(t, browser, `${server.origin}/boxing`);
  await left.page.getByLabel('Your name').fill('Southpaw');
  await right.page.getByLabel('Your name').fill('Glass Jaw');

  await left.press('Find a fight');
  await left.heading('Looking for an opponent');
  await right.press('Find a fight');
  await left.sees('Glass Jaw');
  await right.sees('Southpaw');
  await left.press('Ready');
  await left.sees('You · ready');
  assert.equal(left.sockets.length, 0, 'one Ready starts nothing');
  await right.press('Ready');
  await bell(left);

  await left.page.keyboard.down(left.latest().room.seat === 0 ? 'KeyD' : 'KeyA');
  await until(async () => {
    await left.page.keyboard.press('KeyK', { delay: 100 });
    return left.latest().room.result;
  });
  await left.heading('You win');
  await right.heading('You lose');
  await right.sees(/By knockout in round \d/);

  const { name, bytes } = await left.download('Download JSON');
  const { match, inputs } = JSON.parse(bytes);
  assert.equal(name, `neon-boxing-${match.id}.json`);
  assert.deepEqual(match.result, { outcome: 'win', winner: left.latest().room.seat, reason: 'knockout' });
  assert.deepEqual(JSON.parse((await right.download('Download JSON')).bytes).match, match);
  const { landed, thrown } = match.finalState.fighters[match.result.winner];
  assert.match(await left.page.getByRole('row', { name: /^Landed/ }).innerText(), new RegExp(`${landed} of ${thrown}`));

  await t.test('the replay is the same natively, in Node and in the browser', async () => {
    const path = `/api/multiplayer/rules/${match.rulesHash}.wasm`;
    const inNode = (await loadRules(await (await fetch(server.origin + path)).arrayBuffer())).trace(match.setup, inputs, match.ticks);
    const inBrowser = await left.page.evaluate(async ({ path, match, inputs }) => {
      const { loadRules } = await import('/lib/rules-module.js');
      return JSON.stringify((await loadRules(await (await fetch(path)).arrayBuffer())).trace(match.setup, inputs, match.ticks));
    }, { path, match, inputs });
    assert.deepEqual(JSON.parse(inBrowser), inNode);
    assert.deepEqual(inNode.at(-1), match.finalState);
    for (const { room } of left.snapshots) assert.deepEqual(room.state, inNode[room.state.tick]);
  });

  await left.press('Rematch');
  await left.heading('Waiting for your opponent');
  await right.sees('Your opponent wants a rematch!');
  await right.press('Rematch');
  for (const player of [left, right]) {
    await player.heading('Opponent found');
    await player.press('Ready');
  }
  await until(() => right.latest().room.id !== match.id && right.latest().hasStarted);
  await right.page.keyboard.press('Escape');
  await right.press('Resign');
  await left.sees('Glass Jaw resigned.');
  await right.sees('You resigned.');
});
