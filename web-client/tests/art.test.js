// Draws states of the real rules in Chromium, and checks the pixels and the boxers' geometry.
import assert from 'node:assert/strict';
import { after, before, test } from 'node:test';
import { fileURLToPath } from 'node:url';
import { cast } from '../public/boxing/art/choreography.js';
import { momentOf } from '../public/boxing/art/moment.js';
import { createBot, definitions, finish, initial, neutral, punches, step } from '../public/boxing/boxing-rules.js';
import { launchBrowser } from './support/browser.js';

const STRIKES = Object.keys(punches);
const PUBLIC = fileURLToPath(new URL('../public', import.meta.url));

/** Holds both seats' controls for a number of ticks, or until a state passes a check. */
function play(state, until, left = {}, right = {}) {
  for (let ticks = 0; typeof until === 'number' ? ticks < until : !until(state); ticks++) {
    assert.ok(ticks < 5000, `never reached ${until}`);
    state = step(state, [
      { ...neutral(), ...left },
      { ...neutral(), ...right },
    ]);
  }
  return state;
}

const gapOf = ({ fighters }) => fighters[1].x - fighters[0].x;
const apart = gap =>
  play(play(initial(), definitions.countdownTicks + 20), state => gapOf(state) <= gap, { move: 1 }, { move: -1 });
const thrown = (strike, age, right = {}, gap = definitions.gapMin) =>
  play(play(apart(gap), 1, { strike }, right), age - 1, {}, right);
const knockout = play(apart(definitions.gapMin), state => state.phase === 'over', { strike: 'cross' });

const viewOf = (state, changes = {}) => ({
  frame: { from: state, to: state, blend: 0 },
  definitions,
  names: ['Left', 'Right'],
  you: null,
  bot: null,
  notice: null,
  result: finish(state),
  reducedMotion: true,
  nowMs: 1000,
  ...changes,
});

/** Both boxers' joints, with x in ring units. */
function joints(state, next = state, blend = 0) {
  const view = viewOf(state, { frame: { from: state, to: next, blend } });
  return cast({ ...view, moment: momentOf(view.frame), afterMs: null }, [0, 0]).map(({ x, seat, bones }) => {
    const place = point => [x + (seat ? -point[0] : point[0]), point[1]];
    const { head, belly, lead, rear, front, back } = bones;
    return {
      head: place(head),
      belly: place(belly),
      gloves: [lead.glove, rear.glove].map(place),
      ankles: [front.ankle, back.ankle].map(place),
    };
  });
}

const span = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);

test('a glove touches its target at any distance in range, and falls short beyond it', () => {
  // A glove's radius and a head's or a waist's.
  const touching = 52;
  for (const strike of STRIKES) {
    const { range, windupTicks, blockedBy } = punches[strike];
    const clearance = gap => {
      const [attacker, defender] = joints(thrown(strike, windupTicks, {}, gap));
      return Math.min(
        ...attacker.gloves.map(glove => span(glove, blockedBy === 'low' ? defender.belly : defender.head)),
      );
    };
    for (const gap of [definitions.gapMin, range]) assert.ok(clearance(gap) < touching, `${strike} at ${gap}`);
    assert.ok(clearance(range + 20) > touching, `${strike} beyond its range`);
  }
});

test('a walking boxer always has one foot planted', () => {
  let state = apart(400);
  for (let tick = 0; tick < 15; tick++) {
    const next = play(state, 1, { move: 1 });
    const [before, then] = [0.4, 0.5].map(blend => joints(state, next, blend)[0].ankles);
    assert.ok(Math.min(...[0, 1].map(foot => Math.abs(then[foot][0] - before[foot][0]))) < 0.1);
    state = next;
  }
});

let browser;
let page;
before(async () => {
  browser = await launchBrowser();
  page = await browser.newPage();
  await page.route('**/*', route => {
    const { pathname } = new URL(route.request().url());
    const headers = { 'content-security-policy': "default-src 'self'" };
    return route.fulfill(
      pathname === '/' ? { contentType: 'text/html', headers, body: '' } : { path: PUBLIC + pathname },
    );
  });
  await page.goto('http://localhost/');
  await page.evaluate(async () => {
    const { createScene } = await import('/boxing/art/scene.js');
    const WIDTH = 640;
    /** The pixels after a new scene has drawn these views in turn. */
    window.pixelsOf = views => {
      const canvas = Object.assign(document.createElement('canvas'), { width: WIDTH, height: 360 });
      const scene = createScene(canvas);
      for (const view of views) scene.draw(view);
      return canvas.getContext('2d').getImageData(0, 0, WIDTH, 360).data;
    };
    /** How many pixels clearly differ, and the box around them. */
    window.compare = (a, b, top = 0) => {
      const found = { count: 0, left: Infinity, right: 0, bottom: 0 };
      for (let pixel = top * WIDTH; pixel < a.length / 4; pixel++) {
        if ([0, 1, 2].every(channel => Math.abs(a[pixel * 4 + channel] - b[pixel * 4 + channel]) < 48)) continue;
        found.count++;
        found.left = Math.min(found.left, pixel % WIDTH);
        found.right = Math.max(found.right, pixel % WIDTH);
        found.bottom = Math.floor(pixel / WIDTH);
      }
      return found;
    };
  });
});
after(() => browser.close());

/** Each side is a view, or several drawn in turn. */
const difference = (a, b) =>
  page.evaluate(([a, b]) => window.compare(window.pixelsOf([a].flat()), window.pixelsOf([b].flat())), [a, b]);

test('every pose differs clearly from every other in a still frame, wind-ups from their second tick', async () => {
  const close = apart(definitions.gapMin);
  const contact = punches.cross.windupTicks + 1;
  const states = {
    stance: close,
    highGuard: play(close, 1, { guard: 'high' }),
    lowGuard: play(close, 1, { guard: 'low' }),
    slip: play(close, 2, { slip: true }),
    exhausted: { ...close, fighters: [{ ...close.fighters[0], exhausted: true }, close.fighters[1]] },
    block: thrown('cross', contact, { guard: 'high' }),
    headHit: thrown('cross', contact),
    bodyHit: thrown('hook', punches.hook.windupTicks + 1),
    knockout,
    ...Object.fromEntries(STRIKES.map(strike => [strike, thrown(strike, 2)])),
  };
  const views = Object.entries(states).map(([name, state]) => [name, viewOf(state, { result: null })]);
  const pairs = await page.evaluate(views => {
    const stills = views.map(([name, view]) => [name, window.pixelsOf([view])]);
    const belowHud = 70;
    return stills.flatMap(([name, still], index) =>
      stills
        .slice(0, index)
        .map(([other, pixels]) => [`${name} and ${other}`, window.compare(still, pixels, belowHud).count]),
    );
  }, views);
  // A boxer covers about 6,000 pixels at this size.
  for (const [pair, count] of pairs) assert.ok(count > 1500, `${pair} differ in ${count} pixels`);
});

test('the HUD shows health, stamina, the clock, who you are and who is a bot', async () => {
  const state = apart(200);
  const withLeft = change => viewOf({ ...state, fighters: [{ ...state.fighters[0], ...change }, state.fighters[1]] });
  const views = {
    health: withLeft({ health: 80 }),
    stamina: withLeft({ stamina: 70 }),
    clock: viewOf({ ...state, clock: 100 }),
    you: viewOf(state, { you: 0 }),
    bot: viewOf(state, { bot: 1 }),
  };
  for (const [name, view] of Object.entries(views)) {
    const { count, bottom } = await difference(viewOf(state), view);
    assert.ok(count > 100 && bottom < 70, `${name}: ${count} pixels, down to row ${bottom}`);
  }
});

test('a long name in any script stays in its own half of the HUD, above the bars', async () => {
  const state = apart(200);
  for (const name of [
    'W'.repeat(32),
    '拳'.repeat(32),
    '🥊'.repeat(32),
    '﷽'.repeat(32),
    'ملاكم '.repeat(5),
    `Z${'\u0316\u0301'.repeat(15)}`,
  ]) {
    for (const seat of [0, 1]) {
      const [blank, named] = ['', name].map(text => viewOf(state, { names: ['', ''].with(seat, text), bot: 1 }));
      const { count, left, right, bottom } = await difference(blank, named);
      assert.ok(count > 20 && bottom < 29, `${name} reaches row ${bottom}`);
      assert.ok(seat ? left > 364 && right < 576 : right < 276, `${name} spans ${left} to ${right}`);
    }
  }
});

test('each kind of ending, and a notice, has its own picture', async () => {
  const state = apart(200);
  const views = [
    { result: null },
    { notice: { title: 'Reconnecting' } },
    { notice: { title: 'Reconnecting', detail: '12 s left' } },
    { result: { outcome: 'win', winner: 0, reason: 'forfeit' } },
    { result: { outcome: 'win', winner: 0, reason: 'resigned' } },
    { result: { outcome: 'win', winner: 1, reason: 'resigned' } },
    { result: { outcome: 'draw', winner: null, reason: 'double_knockout' } },
    { result: { outcome: 'void', winner: null, reason: 'stall' } },
  ].map(changes => viewOf(state, changes));
  for (let index = 1; index < views.length; index++) {
    assert.ok((await difference(views[index - 1], views[index])).count > 300, `view ${index}`);
  }
});

test('a scrubbed frame looks the same whatever was drawn before it', async () => {
  const [hit, ended, start] = [thrown('hook', punches.hook.windupTicks + 1), knockout, initial()].map(state =>
    viewOf(state, { reducedMotion: false }),
  );
  assert.equal((await difference(hit, [ended, start, ended, hit])).count, 0);
  assert.equal((await difference(ended, [hit, ended])).count, 0);
});

test('with reduced motion the hall and the ring hold still through a heavy hit', async () => {
  const states = [apart(400), thrown('uppercut', punches.uppercut.windupTicks + 1)];
  const leftmostChange = async reducedMotion =>
    (
      await page.evaluate(
        views => window.compare(...views.map(view => window.pixelsOf([view])), 70),
        states.map((state, index) => viewOf(state, { reducedMotion, nowMs: index * 777 })),
      )
    ).left;
  assert.ok((await leftmostChange(true)) > 100);
  assert.ok((await leftmostChange(false)) < 20);
});

test('whole fights draw through every phase with finite numbers, as the canvas is resized', async () => {
  const bots = [0, 1].map(seat => createBot('hard', seat, seat));
  const fights = [state => bots.map(bot => bot.next(state)), () => [neutral(), neutral()]].map(controls => {
    const states = [initial()];
    while (!finish(states.at(-1))) states.push(step(states.at(-1), controls(states.at(-1))));
    return { states, result: finish(states.at(-1)) };
  });
  const faults = await page.evaluate(
    async ({ fights, view }) => {
      const { createScene } = await import('/boxing/art/scene.js');
      const canvas = document.createElement('canvas');
      const pen = canvas.getContext('2d');
      const faults = [];
      // A canvas ignores a call with NaN in it, so a vanished limb would raise no error.
      for (const method of ['lineTo', 'arc', 'ellipse', 'transform', 'drawImage']) {
        const real = pen[method].bind(pen);
        pen[method] = (...values) => (values.some(Number.isNaN) ? faults.push(method) : real(...values));
      }
      const scene = createScene(canvas);
      for (const { states, result } of fights) {
        for (let tick = 0; tick < states.length + 80; tick += 3) {
          if (tick % 900 === 0)
            Object.assign(canvas, tick % 1800 ? { width: 160, height: 90 } : { width: 203, height: 114 });
          const [from, to] = [tick, tick + 2].map(index => states[index] ?? states.at(-1));
          const frame = { from, to, blend: (tick % 5) / 4 };
          scene.draw({ ...view, frame, result: from.phase === 'over' ? result : null, nowMs: tick * 50 });
        }
      }
      return faults;
    },
    { fights, view: viewOf(initial(), { reducedMotion: false, you: 0, bot: 1 }) },
  );
  assert.deepEqual(faults, []);
});
