// A person at a browser. Any script error, console error or policy violation fails their test.
import assert from 'node:assert/strict';
import { readFile } from 'node:fs/promises';
import { cleanUp } from './cleanup.js';
import { createRival } from './rival.js';
import { PATIENCE_MS, until } from './until.js';

/** What Chromium logs for a refused or failed request. */
const NETWORK_NOISE = /^Failed to load resource|^WebSocket connection to/;

/**
 * The window is small and the menus still, to spare a machine that draws without a GPU.
 * `failingRequests` is for a test that makes requests fail; `before` runs in the page ahead of its scripts.
 */
export async function openPlayer(t, browser, url, { failingRequests, before, ...options } = {}) {
  const context = await browser.newContext({ viewport: { width: 640, height: 400 }, reducedMotion: 'reduce', ...options });
  if (before) await context.addInitScript(before);
  cleanUp(t, () => context.close());
  return openTab(t, context, url, { failingRequests });
}

export async function openTab(t, context, url, { failingRequests } = {}) {
  const page = await context.newPage();
  page.setDefaultTimeout(PATIENCE_MS);
  const errors = [];
  page.on('pageerror', error => errors.push(error.stack));
  page.on('console', message => {
    if (message.type() === 'error' && !(failingRequests && NETWORK_NOISE.test(message.text()))) errors.push(`${message.text()} ${message.location().url}`);
  });
  page.on('request', request => {
    if (new URL(request.url()).origin !== new URL(url).origin && !/^(blob|data):/.test(request.url())) errors.push(`loaded ${request.url()}`);
  });
  await page.addInitScript(() => addEventListener('securitypolicyviolation', event => console.error(`policy: ${event.violatedDirective}`)));
  cleanUp(t, () => assert.deepEqual(errors, []));

  const player = {
    page,
    context,
    sockets: [],
    /** The input frames that the page sent, and the snapshots that it was sent. */
    sent: [],
    snapshots: [],
    latest: () => player.snapshots.at(-1),
    fighter: () => player.latest().room.state.fighters[player.latest().room.seat],
    button: name => page.getByRole('button', { name, exact: true }),
    press: name => player.button(name).click(),
    sees: text => page.getByText(text).filter({ visible: true }).first().waitFor(),
    heading: name => page.getByRole('heading', { name, exact: true }).waitFor(),
    /** Waits for the page to send controls that have these values. */
    sends: controls => until(() => Object.entries(controls).every(([key, value]) => player.sent.at(-1)?.input[key] === value)),
    /** Waits for some more frames to go, so that anything the page was going to send has gone. */
    async heartbeats(count = 3) {
      const goal = player.sent.length + count;
      await until(() => player.sent.length >= goal);
    },
    /** Really hides the tab: no frames, slow timers. Playwright has no call for it, and keeps pages focused from its own session. */
    async setHidden(isHidden) {
      const session = page._connection.toImpl(page).delegate._mainFrameSession._client;
      const { windowId } = await session.send('Browser.getWindowForTarget');
      await session.send('Emulation.setFocusEmulationEnabled', { enabled: !isHidden });
      await session.send('Browser.setWindowBounds', { windowId, bounds: { windowState: isHidden ? 'minimized' : 'normal' } });
      await until(async () => (await page.evaluate(() => document.hidden)) === isHidden);
    },
    async download(name) {
      const [download] = await Promise.all([page.waitForEvent('download'), player.press(name)]);
      return { name: download.suggestedFilename(), bytes: await readFile(await download.path()) };
    },
  };
  page.on('websocket', socket => {
    player.sockets.push(socket);
    socket.on('framereceived', ({ payload }) => player.snapshots.push(JSON.parse(payload)));
    socket.on('framesent', ({ payload }) => JSON.parse(payload).type === 'input' && player.sent.push(JSON.parse(payload)));
  });
  await page.goto(url);
  return player;
}

/** Answers the invitation's link. */
export async function invite(player) {
  await player.press('Invite a friend');
  await player.heading('Waiting for your friend');
  return player.page.getByLabel('Invitation link').inputValue();
}

export const codeOf = link => link.split('#invite=')[1];

/** Takes a player from the menu into a fight, in seat 0, with a rival in Node. */
export async function startFight(t, player, origin, rivalName) {
  const rival = createRival(t, origin, rivalName);
  const joined = await rival.lobby.join(codeOf(await invite(player)));
  await player.heading('Opponent found');
  const [room] = await Promise.all([rival.play(joined), player.press('Ready')]);
  await until(() => player.latest()?.room.id === room.id && player.latest().hasStarted);
  return { rival, room };
}

export const bell = player => until(() => player.latest()?.room.state.phase === 'fight');
