// A browser with little to offer: plain HTTP on a LAN, blocked storage and no WebM.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { launchBrowser } from './support/browser.js';
import { bell, invite, openPlayer, startFight } from './support/player.js';
import { startProxy } from './support/proxy.js';
import { startServer } from './support/server.js';
import { until } from './support/until.js';

// Any name but localhost makes an insecure context. The proxy gives a port that is known beforehand.
const proxy = await startProxy();
const lan = `http://arcade.test:${proxy.port}`;
const server = await startServer(['--origin', lan, '--origin', proxy.origin]);
proxy.target = server.port;
const browser = await launchBrowser(['--host-resolver-rules=MAP arcade.test 127.0.0.1']);
after(() => Promise.all([browser.close(), server.stop(), proxy.stop()]));

function blockStorageAndVideo() {
  for (const name of ['localStorage', 'sessionStorage', 'indexedDB']) {
    Object.defineProperty(window, name, {
      get() {
        throw new DOMException('Access is denied for this document.', 'SecurityError');
      },
    });
  }
  MediaRecorder.isTypeSupported = type => type !== 'video/webm' && Boolean(window.recordsMp4);
}

test('invitations, play and the JSON replay work without any of them', async t => {
  const host = await openPlayer(t, browser, `${lan}/boxing`, { before: blockStorageAndVideo });
  assert.deepEqual(await host.page.evaluate(() => [isSecureContext, typeof crypto.subtle, typeof navigator.clipboard]), [false, 'undefined', 'undefined']);
  const link = await invite(host);
  await host.sees('This browser blocks storage');
  await host.press('Copy link');
  await host.sees('Link copied.');

  const friend = await openPlayer(t, browser, link, { before: blockStorageAndVideo });
  for (const player of [friend, host]) await player.press('Ready');
  await bell(friend);
  await friend.page.keyboard.press('KeyJ');
  await until(() => friend.fighter().thrown === 1);
  await host.press('Leave the fight');
  await host.press('Resign');
  await friend.heading('You win');
  assert.equal(await friend.page.getByText('Your recording').isVisible(), false);

  const { bytes } = await friend.download('Download JSON');
  await friend.press('Menu');
  await friend.page.locator('[type=file]').setInputFiles({ name: 'fight.json', mimeType: 'application/json', buffer: bytes });
  await friend.sees('From a file');
  assert.match(await friend.page.getByRole('row', { name: /^Landed/ }).innerText(), /0 of 0\s+0 of 1/);
});

test('a browser that records only MP4 gives an MP4, even with nowhere to keep it', async t => {
  const player = await openPlayer(t, browser, `${lan}/boxing`, { before: blockStorageAndVideo });
  await player.page.evaluate(() => (window.recordsMp4 = true));
  const { rival, room } = await startFight(t, player, proxy.origin);
  await bell(player);
  await rival.lobby.leave(room);
  await player.page.getByText('Your recording').click();
  const { name, bytes } = await player.download('Download video');
  assert.deepEqual([name, bytes.toString('latin1', 4, 8)], [`neon-boxing-${room.id}.mp4`, 'ftyp']);
});
