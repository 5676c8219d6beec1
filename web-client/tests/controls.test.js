// Keyboard, touch and gamepad, judged by the frames that the page sends in a real fight.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { launchBrowser } from './support/browser.js';
import { plugInGamepad } from './support/page-stand-ins.js';
import { bell, openPlayer, startFight } from './support/player.js';
import { NEUTRAL } from './support/rival.js';
import { startServer } from './support/server.js';
import { until } from './support/until.js';

const server = await startServer();
const browser = await launchBrowser();
after(() => Promise.all([browser.close(), server.stop()]));
const url = `${server.origin}/boxing`;

/** The frames with a punch or a slip that an action makes the page send. */
async function impulsesOf(player, action) {
  const from = player.sent.length;
  await action();
  await player.heartbeats(4);
  return player.sent.slice(from).map(frame => frame.input).filter(input => input.strike || input.slip);
}

function timeFrames() {
  window.sentAtMs = [];
  const { send } = WebSocket.prototype;
  WebSocket.prototype.send = function (data) {
    window.sentAtMs.push(performance.now());
    send.call(this, data);
  };
}

test('the keyboard', async t => {
  const player = await openPlayer(t, browser, url, { before: timeFrames });
  const { page } = player;
  const { keyboard } = page;
  await startFight(t, player, server.origin);

  await t.test('each held key holds its control until it comes up', async () => {
    const table = [
      [{ move: -1 }, 'KeyA', 'ArrowLeft'],
      [{ move: 1 }, 'KeyD', 'ArrowRight'],
      [{ guard: 'high' }, 'KeyW', 'ArrowUp', 'Space'],
      [{ guard: 'low' }, 'KeyS', 'ArrowDown'],
    ];
    for (const [controls, ...keys] of table) {
      for (const key of keys) {
        await keyboard.down(key);
        await player.sends({ ...NEUTRAL, ...controls });
        await keyboard.up(key);
        await player.sends(NEUTRAL);
      }
    }
  });

  await t.test('each punch and slip goes once, however long its key repeats', async () => {
    const table = { KeyJ: { strike: 'jab' }, KeyK: { strike: 'cross' }, KeyL: { strike: 'hook' }, KeyI: { strike: 'uppercut' }, ShiftLeft: { slip: true }, ShiftRight: { slip: true } };
    for (const [key, controls] of Object.entries(table)) {
      const impulses = await impulsesOf(player, async () => {
        for (let repeat = 0; repeat < 3; repeat++) await keyboard.down(key);
      });
      await keyboard.up(key);
      assert.deepEqual(impulses, [{ ...NEUTRAL, ...controls }]);
    }
  });

  await t.test('a key goes by its position, and is sent within its own event', async () => {
    const framesSent = await page.evaluate(() => {
      const before = window.sentAtMs.length;
      dispatchEvent(new KeyboardEvent('keydown', { code: 'KeyA', key: 'ф' }));
      return window.sentAtMs.length - before;
    });
    assert.equal(framesSent, 1);
    await player.sends({ move: -1 });
    await keyboard.up('KeyA');
  });

  await t.test('of two opposite keys the later wins, and the earlier resumes', async () => {
    await keyboard.down('KeyA');
    await keyboard.down('KeyD');
    await player.sends({ move: 1 });
    await keyboard.up('KeyD');
    await player.sends({ move: -1 });
    await keyboard.up('KeyA');
  });

  await t.test('Meta, the context menu, a blur and a hidden tab each release everything', async () => {
    const interruptions = [
      () => keyboard.press('Meta'),
      () => page.locator('canvas').click({ button: 'right' }),
      () => page.evaluate(() => dispatchEvent(new Event('blur'))),
      () => player.setHidden(true),
    ];
    for (const interrupt of interruptions) {
      await keyboard.down('KeyA');
      await keyboard.down('KeyW');
      await player.sends({ move: -1, guard: 'high' });
      await interrupt();
      await player.sends(NEUTRAL);
      await keyboard.up('KeyA');
      await keyboard.up('KeyW');
    }
    await player.setHidden(false);
  });

  await t.test('Space guards rather than pressing the focused button', async () => {
    await player.button('Mute').focus();
    await keyboard.down('Space');
    await player.sends({ guard: 'high' });
    await keyboard.up('Space');
    assert.equal(await player.button('Mute').getAttribute('aria-pressed'), 'false');
  });

  await t.test('mashing never sends over 30 frames in a second, and the last change still goes', async () => {
    const times = await page.evaluate(async () => {
      const goal = window.sentAtMs.length + 60;
      while (window.sentAtMs.length < goal) {
        for (const type of ['keydown', 'keyup']) for (const code of ['KeyA', 'KeyJ', 'KeyW']) dispatchEvent(new KeyboardEvent(type, { code }));
        await new Promise(resolve => setTimeout(resolve, 2));
      }
      dispatchEvent(new KeyboardEvent('keydown', { code: 'KeyS' }));
      return window.sentAtMs;
    });
    for (let frame = 30; frame < times.length; frame++) assert.ok(times[frame] - times[frame - 30] > 1000);
    await player.sends({ ...NEUTRAL, guard: 'low' });
    await until(() => player.fighter().guard === 'low');
    assert.ok(player.sent.every(({ seq }, index) => seq > (player.sent[index - 1]?.seq ?? 0)));
    assert.equal(player.sockets.length, 1);
  });
});

test('fingers', async t => {
  const player = await openPlayer(t, browser, url, { viewport: { width: 390, height: 700 }, hasTouch: true, isMobile: true });
  await startFight(t, player, server.origin);
  const session = await player.context.newCDPSession(player.page);
  const touch = (type, ...touchPoints) => session.send('Input.dispatchTouchEvent', { type, touchPoints });
  async function finger(id, name) {
    const { x, y, width, height } = await player.button(name).boundingBox();
    return { id, x: x + width / 2, y: y + height / 2 };
  }

  await t.test('each button does what it says', async () => {
    for (const [name, controls] of Object.entries({ 'Move left': { move: -1 }, 'Move right': { move: 1 }, 'Guard ↑': { guard: 'high' }, 'Guard ↓': { guard: 'low' } })) {
      await touch('touchStart', await finger(1, name));
      await player.sends({ ...NEUTRAL, ...controls });
      await touch('touchEnd');
      await player.sends(NEUTRAL);
    }
    for (const [name, controls] of Object.entries({ Jab: { strike: 'jab' }, Cross: { strike: 'cross' }, 'Body hook': { strike: 'hook' }, Uppercut: { strike: 'uppercut' }, Slip: { slip: true } })) {
      assert.deepEqual(await impulsesOf(player, () => player.button(name).tap()), [{ ...NEUTRAL, ...controls }]);
    }
  });

  await t.test('Guard and Jab work together, and a long press keeps the guard up', async () => {
    const [guard, jab] = [await finger(1, 'Guard ↑'), await finger(2, 'Jab')];
    await touch('touchStart', guard);
    assert.deepEqual(await impulsesOf(player, () => touch('touchStart', guard, jab)), [{ ...NEUTRAL, guard: 'high', strike: 'jab' }]);
    await touch('touchEnd', jab);
    await player.button('Guard ↑').dispatchEvent('contextmenu');
    await player.heartbeats();
    assert.equal(player.sent.at(-1).input.guard, 'high');
    await touch('touchCancel');
    await player.sends(NEUTRAL);
  });

  await t.test('when one of two fingers is cancelled, only its control resets', async () => {
    const [guard, walk] = [await finger(1, 'Guard ↓'), await finger(2, 'Move right')];
    await touch('touchStart', guard);
    await player.page.evaluate(() => addEventListener('pointerdown', event => (window.secondFinger = event.pointerId)));
    await touch('touchStart', guard, walk);
    await player.sends({ move: 1, guard: 'low' });
    // The protocol can only cancel every finger at once.
    await player.button('Move right').dispatchEvent('pointercancel', { pointerId: await player.page.evaluate(() => window.secondFinger) });
    await player.sends({ move: 0, guard: 'low' });
    await touch('touchEnd');
  });

  await t.test('a thumb slides from one arrow to the other', async () => {
    await touch('touchStart', await finger(1, 'Move left'));
    await player.sends({ move: -1 });
    await touch('touchMove', await finger(1, 'Move right'));
    await player.sends({ move: 1 });
    await touch('touchEnd');
    await player.sends(NEUTRAL);
  });
});

test('a gamepad fights, and works the menus', async t => {
  const player = await openPlayer(t, browser, url, { before: plugInGamepad });
  await startFight(t, player, server.origin);
  const change = ({ button, pressed, axes }) => player.page.evaluate(async ([button, pressed, axes]) => {
    if (axes) window.gamepad.axes = axes;
    else window.gamepad.buttons[button].pressed = pressed;
    for (let frame = 0; frame < 2; frame++) await new Promise(requestAnimationFrame);
  }, [button, pressed, axes]);
  async function tap(button) {
    await change({ button, pressed: true });
    await change({ button, pressed: false });
  }

  await change({ axes: [1, -1] });
  await player.sends({ move: 1, guard: 'high' });
  await change({ axes: [0.3, -0.2] });
  await player.sends(NEUTRAL);
  for (const [button, controls] of [[14, { move: -1 }], [15, { move: 1 }], [12, { guard: 'high' }], [6, { guard: 'low' }], [4, { guard: 'high' }], [13, { guard: 'low' }]]) {
    await change({ button, pressed: true });
    await player.sends({ ...NEUTRAL, ...controls });
    await change({ button, pressed: false });
  }
  await bell(player);
  const impulses = [];
  for (const button of [2, 3, 0, 1, 5]) impulses.push(...(await impulsesOf(player, () => tap(button))));
  assert.deepEqual(impulses.map(({ strike, slip }) => strike ?? slip), ['jab', 'cross', 'hook', 'uppercut', true]);
  await until(() => player.fighter().thrown > 0);

  const [start, right, a] = [9, 15, 0];
  await tap(start);
  await player.heading('Resign this fight?');
  await tap(right);
  await tap(a);
  await player.sees('You resigned.');
});
