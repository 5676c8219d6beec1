// Menus by keyboard and screen reader, reduced motion, and the fit on a phone either way up.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { launchBrowser } from './support/browser.js';
import { codeOf, openPlayer, startFight } from './support/player.js';
import { createRival } from './support/rival.js';
import { startServer } from './support/server.js';
import { until } from './support/until.js';

const server = await startServer();
const browser = await launchBrowser();
after(() => Promise.all([browser.close(), server.stop()]));
const url = `${server.origin}/boxing`;

test('the keyboard alone goes from the menu to a result, and every control on the way has a name', async t => {
  const player = await openPlayer(t, browser, url);
  const { page } = player;
  const session = await player.context.newCDPSession(page);
  const focused = () => page.evaluate(() => document.activeElement.textContent);
  async function choose(name) {
    await player.button(name).waitFor();
    const { nodes } = await session.send('Accessibility.getFullAXTree');
    const controls = nodes.filter(node => !node.ignored && /^(button|link|textbox|radio|checkbox|slider|combobox|image|dialog)$/.test(node.role.value));
    assert.deepEqual(controls.filter(node => !node.name.value).map(node => node.role.value), []);
    await until(async () => (await focused()) === name || void (await page.keyboard.press('Tab')));
    await page.keyboard.press('Enter');
  }

  await choose('Invite a friend');
  await player.heading('Waiting for your friend');
  assert.equal(await focused(), 'Waiting for your friend');
  const rival = createRival(t, server.origin);
  const room = await rival.lobby.join(codeOf(await page.getByLabel('Invitation link').inputValue()));
  await player.heading('Opponent found');
  await Promise.all([choose('Ready'), rival.play(room)]);
  await page.getByRole('status').getByText('Round 1: fight').waitFor();
  await page.keyboard.press('Escape');
  await choose('Resign');
  await player.heading('You lose');
  assert.equal(await focused(), 'You lose');
  await choose('Menu');
  await choose('Past matches');
  await player.sees('Rival wins.');
});

test('the menu moves only when motion is welcome, and mute is remembered', async t => {
  const player = await openPlayer(t, browser, url);
  const { page } = player;
  await player.press('Mute');
  await page.reload();
  await page.getByRole('button', { name: 'Mute', pressed: true }).waitFor();
  await player.press('Invite a friend');
  await player.heading('Waiting for your friend');
  const motion = () => page.evaluate(async () => {
    const pictures = new Set();
    for (let frame = 0; frame < 8; frame++) {
      await new Promise(requestAnimationFrame);
      if (frame > 2) pictures.add(document.querySelector('canvas').toDataURL());
    }
    return { canvas: pictures.size > 1, styles: document.getAnimations().length > 0 };
  });
  assert.deepEqual(await motion(), { canvas: false, styles: false });
  await page.emulateMedia({ reducedMotion: 'no-preference' });
  assert.deepEqual(await motion(), { canvas: true, styles: true });
});

test('every screen fits a phone either way up, with the longest names', async t => {
  const player = await openPlayer(t, browser, server.origin, { hasTouch: true, isMobile: true });
  const { page } = player;

  /** In a fight nothing scrolls, so everything must be in view and clear of everything else. */
  async function checkFit(screen) {
    for (const [width, height] of [[320, 568], [390, 760], [667, 320], [844, 390]]) {
      await page.setViewportSize({ width, height });
      const faults = await page.evaluate(([width, height, isFight]) => {
        const faults = [...document.querySelectorAll('html, .side')].filter(box => box.scrollWidth > Math.min(width, box.clientWidth) && box.clientWidth).map(box => `${box.tagName} scrolls sideways`);
        for (const element of document.querySelectorAll('button, canvas')) {
          const box = element.getBoundingClientRect();
          const name = element.ariaLabel ?? element.textContent;
          if (box.width === 0) continue;
          if (box.width < 43.5 || box.height < 43.5) faults.push(`${name} is too small for a thumb`);
          if (box.left < -1 || box.right > width + 1 || (isFight && (box.top < -1 || box.bottom > height + 1))) faults.push(`${name} is off the screen`);
          const corners = [[box.left + 8, box.top + 8], [box.right - 8, box.bottom - 8], [box.right - 8, box.top + 8]];
          if (isFight && element.matches('button') && corners.some(at => !element.contains(document.elementFromPoint(...at)))) faults.push(`${name} is covered`);
        }
        return faults;
      }, [width, height, screen === 'fight']);
      assert.deepEqual(faults, [], `${screen} at ${width}×${height}`);
    }
  }

  await checkFit('home');
  await page.goto(url);
  await page.getByLabel('Your name').fill('W'.repeat(32));
  await checkFit('menu');
  const { rival, room } = await startFight(t, player, server.origin, '拳'.repeat(32));
  await checkFit('fight');
  await rival.lobby.leave(room);
  await player.heading('You win');
  await checkFit('results');
  await player.press('Menu');
  await player.press('Past matches');
  await player.sees('resigned');
  await checkFit('history');
  await player.press('Menu');
  await player.press('Invite a friend');
  await player.heading('Waiting for your friend');
  await checkFit('waiting room');
});
