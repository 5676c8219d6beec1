// The built napplet, in sandboxed frames with no network, under a shell that enforces Soy's limits.
import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { mkdtemp, readFile, readdir, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { gameActions } from './support/arena-player.js';
import { launchBrowser } from './support/browser.js';
import { cleanUp } from './support/cleanup.js';
import { openTab } from './support/player.js';
import { until } from './support/until.js';

const here = path => fileURLToPath(new URL(path, import.meta.url));
const out = await mkdtemp(join(tmpdir(), 'ringside-napplet-'));
const browser = await launchBrowser();
after(() => Promise.all([browser.close(), rm(out, { recursive: true })]));

async function build(...settings) {
  await promisify(execFile)(process.execPath, [here('../napplet/build.js'), '--out', out, ...settings]);
  return readFile(join(out, 'index.html'), 'utf8');
}

async function openShell(t, html) {
  const context = await browser.newContext({ viewport: { width: 840, height: 640 }, reducedMotion: 'reduce' });
  cleanUp(t, () => context.close());
  await context.route('http://localhost/**', route => {
    const { pathname } = new URL(route.request().url());
    return route.fulfill(pathname.endsWith('.js') ? { path: here(`support${pathname}`) } : { contentType: 'text/html', body: '<!doctype html>' });
  });
  const { page } = await openTab(t, context, 'http://localhost/');
  await page.evaluate(async () => void (window.shell = await import('/strict-shell.js')));
  return {
    read: (...given) => page.evaluate(...given),
    async add(name, domains = ['cvm', 'webrtc', 'identity', 'theme']) {
      await page.evaluate(args => window.shell.addFrame(...args), [html, name, domains]);
      const frame = await (await page.$(`iframe[name=${name}]`)).contentFrame();
      return { frame, ...gameActions(frame) };
    },
    page,
  };
}

test('the napplet is one file and a manifest, with nothing of the server’s in it', async () => {
  const html = await build();
  assert.deepEqual((await readdir(out)).sort(), ['index.html', 'napplet.json']);
  const { requires, optionalDomains } = JSON.parse(await readFile(join(out, 'napplet.json'), 'utf8'));
  assert.deepEqual([requires, optionalDomains], [['cvm', 'webrtc'], ['identity', 'theme']]);
  assert.ok(Buffer.byteLength(html) < 10 * 1024 * 1024);
  for (const word of ['fetch(', 'WebSocket', 'RTCPeerConnection', 'localStorage', 'indexedDB', 'Worker(', '/api/', 'Reconnecting']) {
    assert.ok(!html.includes(word), word);
  }
});

test('the address and the provider are build settings, and bad ones are refused', async t => {
  await assert.rejects(build('--provider', 'npub1xyz'), /64 hex digits/);
  await assert.rejects(build('--relay', 'wss://relay.example'), /needs --provider/);
  const [address, pubkey] = ['mine</script>$&', 'ab'.repeat(32)];
  const shell = await openShell(t, await build('--address', address, '--provider', ` ${pubkey.toUpperCase()} `, '--relay', 'wss://relay.example'));
  await (await shell.add('Ann')).frame.getByText('No arenas are open').waitFor();
  assert.deepEqual(await shell.read(() => [window.shell.players.Ann.providers[0], window.shell.players.Ann.calls[0].args]), [
    { pubkey, relays: ['wss://relay.example'] },
    { napplet: address, protocol: 'ringside-crossfire-1' },
  ]);
  await (await shell.add('Bare', [])).frame.getByText('Open it in a shell that offers cvm and webrtc').waitFor();
});

test('the test shell refuses what Soy would', async t => {
  const shell = await openShell(t, '<title>Probe</title>');
  const [probe, other] = [await shell.add('Probe'), await shell.add('Other')];
  const attempt = action => probe.frame.evaluate(action).then(() => 'allowed', error => error.message);
  const openSession = () => window.napplet.webrtc.open({ scope: { type: 'room', room: 'room' } });
  await probe.frame.evaluate(openSession);
  assert.match(await attempt(() => window.napplet.webrtc.send('', 1)), /NO_PEERS/);
  await other.frame.evaluate(openSession);
  assert.equal(await attempt(() => window.napplet.webrtc.send('', 1)), 'allowed');
  assert.match(await attempt(() => window.napplet.webrtc.send('', 'x'.repeat(16_384))), /message too large/);
  assert.match(await attempt(() => Promise.all(Array.from({ length: 80 }, () => window.napplet.webrtc.send('', 'x'.repeat(16_000))))), /too many bytes/);
  assert.match(await attempt(() => Promise.all(Array.from({ length: 121 }, () => window.napplet.cvm.registry.call('soy.rooms.v1', 'soy_session')))), /too many calls/);
  assert.match(await attempt(() => localStorage.length), /sandboxed/);
});

test('three play in sandboxed frames, within every limit', async t => {
  const shell = await openShell(t, await build());
  const [ann, ben, nameless] = [await shell.add('Ann'), await shell.add('Ben'), await shell.add('Nameless', ['cvm', 'webrtc'])];
  const title = '🎯'.repeat(48);
  assert.equal(await ann.frame.getByRole('radio').count(), 0);
  await ann.pressHost(title);
  await ann.phase('alone');
  await ann.frame.getByText('Waiting for players').waitFor();
  assert.deepEqual(await shell.read(() => [window.shell.players.Ann.sent.length, window.shell.players.Ann.refused]), [0, 0]);

  for (const guest of [ben, nameless]) {
    await guest.pressJoin('🎯'.repeat(31));
    await guest.phase('playing');
  }
  await Promise.all([ann.playsWith('Ann (you)', 'Ben', 'Guest'), nameless.playsWith('Ann', 'Ben', 'Guest (you)')]);
  const { opened, host } = await shell.read(() => ({
    opened: Object.values(window.shell.players).map(player => player.opened.map(request => request.scope.peers ?? 'anyone')),
    host: window.shell.players.Ann.actor,
  }));
  assert.deepEqual(opened, [['anyone'], [[host]], [[host]]]);

  await t.test('the keyboard and mouse work in the frame', async () => {
    await ben.frame.getByRole('application').click();
    await shell.page.keyboard.down('d');
    await shell.page.mouse.down();
    await until(() => shell.read(() => window.shell.players.Ben.sent.at(-1).commands?.some(([walk, , fire]) => walk === 1 && fire)));
    await nameless.clockRuns();
  });

  await t.test('play recovers from a full queue', async () => {
    await shell.read(() => (window.shell.players.Ann.isQueueFull = true));
    await ben.trouble('Waiting for the host…');
    assert.ok((await shell.read(() => window.shell.players.Ann.refused)) > 0);
    await shell.read(() => (window.shell.players.Ann.isQueueFull = false));
    await ben.trouble('');
    await ben.clockRuns();
  });

  await t.test('a changed identity and theme are followed', async () => {
    await shell.read(() => {
      const { Ben } = window.shell.players;
      Ben.profile = { name: 'ben', displayName: 'Benedict' };
      Ben.post({ domain: 'identity' });
      Ben.post({ domain: 'theme', value: { colors: { background: '#ffffff', text: '#111111', primary: '#0055cc' } } });
    });
    await ann.playsWith('Ann (you)', 'Benedict', 'Guest');
    assert.equal(await ben.frame.locator('.crossfire').evaluate(element => getComputedStyle(element).backgroundColor), 'rgb(255, 255, 255)');
  });

  await t.test('the host’s leaving ends the arena', async () => {
    await shell.page.mouse.up();
    await ann.leave();
    await Promise.all([ben.notice('The host left'), nameless.notice('The host left')]);
  });

  // A short run cannot break a limit that is by the minute, so the pace is checked too.
  const { breaches, times } = await shell.read(() => ({ breaches: window.shell.breaches, times: window.shell.players.Ben.calls.map(call => call.atMs) }));
  assert.deepEqual(breaches, []);
  assert.ok(times.length <= (times.at(-1) - times[0]) / 500, `${times.length} calls`);
});
