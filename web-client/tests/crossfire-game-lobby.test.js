// Crossfire's lobby in Chromium, on an in-memory napplet: the list, titles, names, themes and small frames.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { setHidden, useGames } from './support/game-page.js';

const open = useGames();
const listStatus = page => page.locator('.cf-list-status').textContent();
const rows = page => page.getByRole('list', { name: 'Open arenas' }).getByRole('listitem');

test('the list says when it is loading, empty or failing, and one mode failing does not hide the other', async t => {
  const { page, read, press, run } = await open(t, {
    prepare() {
      window.hosting = window.createServerHosting();
      window.you.faults.soy_room_list = () => new Promise(resolve => (window.answer = resolve));
    },
  });
  assert.match(await listStatus(page), /Looking for arenas/);
  await read(() => window.answer());
  assert.match(await listStatus(page), /No arenas are open/);

  await press('Refresh', 1500);
  await read(() => void (window.you.faults.soy_room_list = () => 'unavailable'));
  await run(10_000);
  assert.match(await listStatus(page), /^The arenas could not be loaded/);
  await read(() => (window.hosting.arenas = [{ id: 'abcdef0123', title: 'Kept', occupancy: 2, capacity: 8 }]));
  await run(6000);
  assert.match(await listStatus(page), /^Some arenas could not be loaded/);
  assert.match(await rows(page).innerText(), /Kept\s+Server-hosted\s+#abcdef01\s+2\/8 players\s+Join/);
});

test('rooms show as bounded plain text, a full one cannot be joined, and one without its host is left out', async t => {
  const { page, read, button } = await open(t, {
    prepare() {
      window.world.listRoom('<img src=x> a|b\u202e', 8);
      window.world.listRoom('y'.repeat(63), 3);
      window.world.listRoom('Orphan', 3).peers.shift();
      window.world.listRoom('', 1).name = 'no prefix';
    },
  });
  assert.deepEqual(await page.locator('.cf-arena-title').allTextContents(), ['<img src=x> a|b', 'y'.repeat(48)]);
  assert.match(await rows(page).first().innerText(), /Peer-hosted\s+#[0-9a-f]{8}\s+8\/8 players\s+Full/);
  await button('Full').click({ force: true });
  assert.deepEqual(await read(() => window.callsOf('soy_room_join')), []);
  assert.equal(await page.getByRole('radio').count(), 0);
});

test('the list is polled every five seconds, only while visible and idle, and keeps the focus', async t => {
  const { read, run, press, joinButton } = await open(t, { viewport: { width: 200, height: 200 }, prepare: () => void window.world.listRoom('One', 1) });
  const polls = () => read(() => window.callsOf('soy_room_list').length);
  await joinButton('One').focus();
  await read(() => void window.world.listRoom('Two', 1));
  await run(10_100);
  assert.equal(await polls(), 3);
  assert.equal(await read(() => document.getElementById(document.activeElement.getAttribute('aria-describedby')).textContent), 'One');
  assert.equal(await joinButton('Two').count(), 1);

  await read(setHidden, true);
  await run(11_000);
  assert.equal(await polls(), 3);
  await read(setHidden, false);
  await run(50);
  assert.equal(await polls(), 4);

  for (let presses = 0; presses < 10; presses++) await press('Refresh', 100);
  assert.equal(await polls(), 5);
  await run(1000);
  const before = await polls();
  await press('Practice', 5500);
  assert.equal(await polls(), before);
});

test('the poster is out of the page during play, and back afterwards', async t => {
  const { read, press } = await open(t);
  const canvases = () => read(() => [...document.querySelectorAll('canvas')].map(canvas => [canvas.role, canvas.checkVisibility()]));
  await press('Practice');
  assert.deepEqual(await canvases(), [['application', true]]);
  await press('Leave');
  assert.deepEqual(await canvases(), [['img', true], ['application', false]]);
});

test('a title is 48 code points, and the room name is the host’s prefix and the title within 80 characters', async t => {
  const { page, read, run, press } = await open(t);
  const title = page.getByLabel('Arena title');
  const prefix = await read(() => window.you.actor.slice(0, 16));
  for (const [typed, kept, named] of [['', '', 'Guest’s arena'], ['é'.repeat(60), 'é'.repeat(48), 'é'.repeat(48)], ['🎯'.repeat(60), '🎯'.repeat(48), '🎯'.repeat(31)]]) {
    await title.fill(typed);
    assert.equal(await title.inputValue(), kept);
    await title.press('Enter');
    await run(100);
    assert.deepEqual(await read(() => window.callsOf('soy_room_create').at(-1).args), {
      napplet: 'crossfire', protocol: 'ringside-crossfire-1', name: `${prefix}|${named}`, capacity: 8, listed: true,
    });
    await press('Leave');
  }
});

test('the name falls back from display name to name, key and Guest, and no profile holds up play', async t => {
  const { read, run, press, players } = await open(t, {
    viewport: { width: 300, height: 260 },
    prepare() {
      window.you.napplet.identity = window.changing({ getPublicKey: async () => 'ab12'.repeat(16), getProfile: () => new Promise(resolve => (window.late = resolve)) });
    },
  });
  await press('Practice', 400);
  assert.deepEqual(await players(), ['Bot', 'ab12ab12… (you)']);

  for (const [key, profile, name] of [
    ['cd', { displayName: ' <b>Nova</b>\n', name: 'nova' }, '<b>Nova</b>'],
    ['cd', { displayName: ' ', name: 'n'.repeat(99) }, 'n'.repeat(32)],
    ['ef', 'fails', 'efefefef…'],
    ['', { name: 'Left over' }, 'Guest'],
  ]) {
    await read(([key, profile]) => {
      window.you.napplet.identity.change({ getPublicKey: async () => key.repeat(32), getProfile: () => (profile === 'fails' ? Promise.reject(new Error('No relay.')) : Promise.resolve(profile)) });
      setTimeout(() => window.late({ name: 'Too late' }), 10);
    }, [key, profile]);
    await run(3200);
    assert.deepEqual(await players(), [`${name} (you)`, 'Bot'].sort());
  }
});

test('the theme is dark until the runtime gives one, and reaches the menus and the arena', async t => {
  const { page, read, run, press } = await open(t, { prepare: () => void (window.you.napplet.theme = window.changing({ get: () => Promise.reject(new Error('None.')) })) });
  await press('Practice');
  const look = () => page.locator('.cf-play canvas').evaluate(canvas => {
    const pixels = canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height).data;
    const green = pixels.reduce((sum, value, index) => (index % 4 === 1 ? sum + value : sum), 0) / (pixels.length / 4);
    return [getComputedStyle(document.querySelector('.crossfire')).backgroundColor, green > 128 ? 'light' : 'dark'];
  });
  assert.deepEqual(await look(), ['rgb(10, 6, 24)', 'dark']);
  for (const [background, expected] of [['hsl(0 0% 100%)', ['rgb(255, 255, 255)', 'light']], ['no colour', ['rgb(10, 6, 24)', 'dark']]]) {
    await read(background => window.you.napplet.theme.change({}, { colors: { background, text: 'grey', primary: '#06c' } }), background);
    await run(50);
    assert.deepEqual(await look(), expected);
  }
});

test('a long list scrolls inside itself, in columns when wide, and every control can be reached at any size', async t => {
  const { page, read, run, button, joinButton } = await open(t, {
    prepare() {
      window.hosting = window.createServerHosting();
      for (let room = 0; room < 40; room++) window.world.listRoom(`Room ${room}`, 2);
    },
  });
  for (const [width, height, columns] of [[1280, 720, 2], [390, 780, 1], [800, 360, 1], [280, 240, 1], [180, 120, 1]]) {
    await page.setViewportSize({ width, height });
    await run(50);
    const layout = await read(() => {
      const [list, menu] = ['.cf-arenas ul', '.cf-menu'].map(selector => document.querySelector(selector));
      return {
        columns: new Set([...list.children].map(row => row.offsetLeft)).size,
        scrolls: list.scrollHeight > list.clientHeight,
        spills: [list, menu, ...menu.children].some(box => box.scrollWidth > box.clientWidth),
      };
    });
    assert.deepEqual(layout, { columns, scrolls: true, spills: false }, `${width}x${height}`);
    for (const name of ['Host game', 'Practice', 'Refresh']) await button(name).click({ trial: true });
    await joinButton('Room 39').click({ trial: true });
  }
});
