// Playing Crossfire in Chromium: keys, mouse, sticks, display rates, small frames, and the picture.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { watchConnections } from './support/arena-player.js';
import { setHidden, useGames } from './support/game-page.js';

const open = useGames();
const STILL = [0, 0, false];

/** Alone in an arena, so that nobody interferes. */
async function warmUp(t, options) {
  const game = await open(t, options);
  await game.press('Host game', 300);
  const held = () => game.run(20).then(() => game.read(() => [window.controls.moveX, window.controls.moveY, window.controls.fire]));
  return { ...game, held };
}

test('keys go by position, a brief tap fires, and Space fires again after a click on Mute', async t => {
  const { page, read, press, held, button } = await warmUp(t);
  for (const [keys, expected] of [[['KeyW', 'KeyD'], [1, -1, false]], [['ArrowLeft', 'ArrowDown', 'Space'], [-1, 1, true]], [['KeyA', 'ArrowRight'], STILL]]) {
    for (const key of keys) await page.keyboard.down(key);
    assert.deepEqual(await held(), expected);
    for (const key of keys) await page.keyboard.up(key);
    assert.deepEqual(await held(), STILL);
  }
  await press('Mute', 300);
  await page.keyboard.press('Space');
  const shots = () => read(() => window.view.bullets.filter(bullet => bullet.ageMs < 100).length);
  await held();
  await held();
  assert.deepEqual([await shots(), await button('Mute').getAttribute('aria-pressed')], [1, 'true']);
  await read(() => document.body.dispatchEvent(new KeyboardEvent('keydown', { code: 'KeyW', key: 'z', bubbles: true })));
  assert.deepEqual(await held(), [0, -1, false]);
});

test('the mouse aims from the fighter, and anything that would swallow a release lets go of everything', async t => {
  const { page, read, held } = await warmUp(t);
  for (const [x, y, signs] of [[2, 46, [-1, -1]], [718, 478, [1, 1]], [718, 46, [1, -1]]]) {
    await page.mouse.move(x, y);
    await held();
    assert.deepEqual(await read(() => [Math.cos(window.controls.aim), Math.sin(window.controls.aim)].map(Math.sign)), signs);
  }
  for (const interrupt of [
    () => read(() => dispatchEvent(new Event('blur'))),
    () => read(setHidden, true),
    () => page.keyboard.press('Meta'),
    () => page.locator('.cf-play canvas').dispatchEvent('contextmenu'),
  ]) {
    await page.keyboard.down('KeyD');
    await page.mouse.down();
    assert.deepEqual(await held(), [1, 0, true]);
    await interrupt();
    assert.deepEqual(await held(), STILL);
    await page.keyboard.up('KeyD');
    await page.mouse.up();
  }
});

test('two 88 px sticks work at once, and a cancelled finger resets only its own', async t => {
  const { page, read, held } = await warmUp(t, { viewport: { width: 390, height: 700 }, hasTouch: true, isMobile: true });
  const boxes = await Promise.all(['Move stick', 'Aim and fire stick'].map(name => page.getByRole('img', { name }).boundingBox()));
  assert.deepEqual(boxes.flatMap(box => [box.width, box.height]), [88, 88, 88, 88]);
  const input = await page.context().newCDPSession(page);
  const touch = (type, ...offsets) => input.send('Input.dispatchTouchEvent', {
    type, touchPoints: offsets.map(([x, y], id) => ({ id, x: Math.round(boxes[id].x + 44) + x, y: Math.round(boxes[id].y + 44) + y })),
  });
  await read(() => addEventListener('pointerdown', event => (window.lastFinger = event.pointerId)));
  await touch('touchStart', [2, 0], [0, 2]);
  assert.deepEqual(await held(), STILL);
  await touch('touchMove', [50, 0], [0, -50]);
  await page.waitForFunction(() => [...document.querySelectorAll('.cf-knob')].every(knob => knob.style.translate.match(/3\d/)), null, { polling: 20 });
  assert.deepEqual((await held()).map(Math.round).map(Math.abs), [1, 0, 1]);
  assert.ok(Math.abs((await read(() => window.controls.aim)) + Math.PI / 2) < 0.05);

  // The protocol can cancel only every finger at once.
  await read(() => dispatchEvent(new PointerEvent('pointercancel', { pointerId: window.lastFinger, pointerType: 'touch' })));
  assert.deepEqual((await held()).map(Math.round).map(Math.abs), [1, 0, 0]);
  await touch('touchEnd');
  assert.deepEqual(await held(), STILL);
});

test('a fighter walks as fast at 30, 60 and 144 frames a second', async t => {
  const { page, read, run } = await warmUp(t, {
    viewport: { width: 300, height: 260 },
    prepare: () => void (window.requestAnimationFrame = action => setTimeout(action, window.frameMs ?? 16)),
  });
  const { walkSpeed, ticksPerSecond } = await read(() => window.core.definitions);
  const walk = async key => {
    const from = await read(() => window.own.x);
    await page.keyboard.down(key);
    await run(231);
    await page.keyboard.up(key);
    await run(99);
    return Math.abs((await read(() => window.own.x)) - from);
  };
  // Every spawn has room for a leg, once the fighter has gone as far left as it can in one.
  await walk('KeyA');
  const ways = ['KeyD', 'KeyA', 'KeyD'];
  for (const [index, frameMs] of [33, 16.5, 7].entries()) {
    await read(frameMs => (window.frameMs = frameMs), frameMs);
    await run(66);
    const distance = await walk(ways[index]);
    assert.ok(Math.abs(distance - walkSpeed * ticksPerSecond * 0.231) <= 2 * walkSpeed, `${distance} units at ${frameMs} ms a frame`);
  }
});

test('the toolbar and the canvas fill the frame, and below 280 × 240 a notice asks for more', async t => {
  const { page, read, run, button } = await warmUp(t);
  for (const [width, height, tooSmall] of [[900, 400, false], [280, 240, false], [279, 240, true], [280, 239, true]]) {
    await page.setViewportSize({ width, height });
    await run(20);
    assert.deepEqual(await page.locator('.cf-play canvas').boundingBox(), { x: 0, y: 44, width, height: height - 44 });
    assert.equal(await page.getByText('Enlarge this window').isVisible(), tooSmall);
    for (const name of ['Leave', 'Mute']) await button(name).click({ trial: true });
  }
  await button('Leave').click();
  assert.equal(await page.getByText('Enlarge this window').isVisible(), false);
  assert.deepEqual(await read(async () => [localStorage.length, sessionStorage.length, document.cookie, await indexedDB.databases()]), [0, 0, '', []]);
});

test('eliminations, scores and the winner are told as text', async t => {
  const { page, read, run, press } = await open(t, {
    viewport: { width: 300, height: 260 },
    prepare() {
      window.requestAnimationFrame = action => setTimeout(action, 250);
      window.hosting = Object.assign(window.createServerHosting(['A', 'B', 'C', 'D', 'E', 'F', 'G']), { preferred: 'server' });
    },
  });
  await press('Host game', 600);
  const round = page.getByRole('status', { name: 'Round' });
  assert.equal(await round.textContent(), 'Round 1 is on.');
  for (let turns = 0; turns < 100 && (await read(() => window.view.phase)) !== 'over'; turns++) await run(3000);
  const [, winner] = /^([A-G]) wins the round\.$/.exec(await round.textContent());
  assert.match((await page.getByRole('row').nth(1).allInnerTexts())[0], new RegExp(`^${winner}\\s+7\\s`));
  assert.match((await page.getByRole('log').getByRole('listitem').allTextContents()).join(), new RegExp(`${winner} eliminated `));
});

test('the scene fits a whole arena, follows in portrait, shows more when wide, and forgets a scrub', async t => {
  const { read } = await open(t);
  const seen = await read(async () => {
    const { createScene } = await import('/crossfire/game/art/scene.js');
    const { definitions, createHost, createBot } = window.core;
    const host = createHost(3);
    const bots = [1, 2, 3, 4, 5, 6, 7, 8].map(seed => createBot(seed));
    bots.forEach(host.attach);
    const views = Array.from({ length: 200 }, (_, step) => (host.advance(step * 50), bots[0].frame(step * 50)));
    const film = (width, height, frames, follow) => {
      const canvas = Object.assign(document.createElement('canvas'), { width, height });
      const scene = createScene(canvas);
      for (const view of frames) scene.draw({ view, definitions, follow, reducedMotion: true, nowMs: 0 });
      return { spot: scene.ownSpot(), canvas };
    };
    const at = (x, y) => [{ ...views[20], players: views[20].players.map(player => ({ ...player, x, y })) }];
    const unitsAcross = (width, height) => (width * 10) / (film(width, height, at(10, 0)).spot[0] - film(width, height, at(0, 0)).spot[0]);
    return {
      corners: [at(0, 0), at(definitions.width, definitions.height)].map(frames => film(400, 700, frames, false).spot),
      followed: [2000, 4000].map(x => Math.round(film(400, 700, at(x, 1800)).spot[0])),
      across: [unitsAcross(400, 700), unitsAcross(900, 600), unitsAcross(1500, 600)],
      scrubbed: [[views[100]], [...views.slice(190), views[100]], [views[101]]].map(frames => film(500, 300, frames).canvas.toDataURL()),
    };
  });
  assert.ok(seen.corners.every(([x, y]) => x > 0 && x < 400 && y > 0 && y < 700), String(seen.corners));
  assert.deepEqual(seen.followed, [200, 200]);
  assert.ok(seen.across[0] < seen.across[1] && seen.across[1] < seen.across[2], String(seen.across));
  assert.ok(seen.scrubbed[0] === seen.scrubbed[1] && seen.scrubbed[0] !== seen.scrubbed[2]);
});

test('a flood of hits starts few sounds, and only the newest are drawn', async t => {
  const { read, run } = await warmUp(t);
  await read(async () => {
    const { createSound } = await import('/crossfire/game/sound.js');
    window.tones = 0;
    window.OscillatorNode = class extends OscillatorNode {
      start = () => window.tones++;
      stop() {}
    };
    Object.defineProperty(AudioContext.prototype, 'state', { value: 'running' });
    const sound = createSound();
    sound.unlock();
    sound.hear(window.view);
    let id = 0;
    const { x, y, place } = window.own;
    window.flood = () => ({ ...window.view, hits: Array.from({ length: 256 }, (_, index) => ({ id: id++, ageMs: 20, x: x + index, y, aim: 0, by: place, victim: place, fatal: true })) });
    window.tonesIn = frames => {
      window.tones = 0;
      for (let frame = 0; frame < frames; frame++) sound.hear(window.flood());
      return window.tones;
    };
  });
  assert.deepEqual(await read(() => [1, 59].map(window.tonesIn)), [16, 104]);
  await run(1000);
  assert.equal(await read(() => window.tonesIn(1)), 16);

  const [all, newest, none] = await read(async () => {
    const { createScene } = await import('/crossfire/game/art/scene.js');
    const view = window.flood();
    return [0, -32, 256].map(from => {
      const canvas = document.createElement('canvas');
      createScene(canvas).draw({ view: { ...view, hits: view.hits.slice(from) }, definitions: window.core.definitions, reducedMotion: true, nowMs: 0 });
      return canvas.toDataURL();
    });
  });
  assert.ok(all === newest && all !== none);
});

test('a link reads at most 120 messages a second', async t => {
  const { read, run } = await open(t, { prepare: watchConnections });
  await read(async () => {
    const { openLink } = await import('/crossfire/shell/link.js');
    openLink(1, Promise.resolve([]), { onMessage: () => window.heard++ });
  });
  const flood = () => read(() => {
    window.heard = 0;
    for (let sent = 0; sent < 500; sent++) window.connections[0].channel.dispatchEvent(new MessageEvent('message', { data: '[[]]' }));
    return window.heard;
  });
  assert.deepEqual([await flood(), await flood()], [120, 0]);
  await run(1000);
  assert.equal(await flood(), 120);
});
