// A server-hosted round of eight, won, and then its replay: list, viewer, file and `ringside verify`.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { readFile } from 'node:fs/promises';
import { after, test } from 'node:test';
import { openCore } from '../public/crossfire/crossfire-rules.js';
import { finalScores } from '../public/crossfire/rounds/scores.js';
import { joinBots, launchArenaBrowser, openArenaPlayer } from './support/arena-player.js';
import { openPlayer, openTab, startFight } from './support/player.js';
import { BINARY, startServer } from './support/server.js';
import { until } from './support/until.js';

const server = await startServer();
const { origin } = server;
const browser = await launchArenaBrowser();
after(() => Promise.all([browser.close(), server.stop()]));

test('a round of eight is won, and its replay plays, downloads and verifies', async t => {
  const name = '<b>Ann</b>';
  const player = await openArenaPlayer(t, browser, origin, name, { failingRequests: true });
  const { page } = player;
  const id = await player.host('On the record', 'server');
  const bots = await joinBots(t, browser, origin, id, 'server', 7);
  await player.playsWith(`${name} (you)`, ...bots.names);
  await page.mouse.move(400, 200);
  await page.mouse.down();
  await page.keyboard.down('d');
  const verdict = await page.getByRole('status', { name: 'Round' }).filter({ hasText: 'wins the round' }).textContent({ timeout: 120_000 });
  const headline = verdict.replace(' the round.', '');
  await page.mouse.up();
  await until(async () => (await player.clock()).startsWith('Round 2'));
  await bots.leave();
  await player.leave();

  const entries = page.getByRole('listitem');
  const position = page.getByLabel('Replay position');
  const tick = async () => Number(await position.inputValue());
  const picture = () => page.getByRole('img', { name: 'The arena' }).evaluate(canvas => new Promise(resolve => requestAnimationFrame(() => resolve(canvas.toDataURL()))));
  let replay;

  await t.test('each game lists only its own matches', async t => {
    const boxer = await openTab(t, player.context, `${origin}/boxing`);
    const { rival, room } = await startFight(t, boxer, origin);
    await rival.lobby.leave(room);
    await boxer.press('Menu');
    await boxer.press('Past matches');
    await boxer.sees('resigned');
    assert.equal(await boxer.page.getByRole('listitem').count(), 1);
    await boxer.page.close();

    await page.getByRole('link', { name: 'Past rounds' }).click();
    await entries.first().waitFor();
    const [unfinished, won, ...others] = await entries.allInnerTexts();
    assert.match(unfinished, /^No contest[^]*Round 2/);
    assert.match(won, new RegExp(`^${headline}\\s+${name}, Bot[^]*Round 1 · #${id.slice(0, 8)}`));
    assert.deepEqual(others, []);
  });

  await t.test('the replay plays, pauses, scrubs, changes speed and follows a player', async () => {
    await entries.last().getByRole('button').click();
    await player.heading(headline);
    await until(async () => (await tick()) > 30);
    await player.press('Pause replay');
    await position.fill('600');
    const whole = await picture();
    await page.getByLabel('Camera').selectOption(`Follow ${name}`);
    assert.notEqual(await picture(), whole);
    assert.equal(await tick(), 600);
    const lastTick = Number(await position.getAttribute('max'));
    await position.fill(String(lastTick - 240));
    await page.getByLabel('Replay speed').selectOption('4');
    await player.press('Play replay');
    await until(async () => (await tick()) === lastTick);
    await player.button('Play replay').waitFor();
    const rows = await page.getByRole('table', { name: 'Final scores' }).locator('tbody tr').allInnerTexts();
    assert.deepEqual([rows.length, rows[0]], [8, `${headline.replace(' wins', '')}\t7`]);
  });

  await t.test('a reload comes back to the round, and feedback names it', async () => {
    await page.reload();
    await player.heading(headline);
    await page.getByText('Private feedback').click();
    await page.getByRole('textbox').fill('Close one.');
    const [request] = await Promise.all([page.waitForRequest(/\/feedback$/), player.press('Send feedback')]);
    await player.sees('Sent. Thank you.');
    assert.deepEqual(request.postDataJSON(), { text: 'Close one.', social: false, round: 1 });
  });

  await t.test('the download holds the player’s own controls, and passes ringside verify', async () => {
    const file = await player.download('Download JSON');
    assert.equal(file.name, `crossfire-${id}-round-1.json`);
    replay = JSON.parse(file.bytes);
    const { seat } = replay.match.players.find(each => each.name === name);
    assert.ok(replay.inputs.some(event => event.seat === seat && event.input.f && event.input.w === 1));
    const { status, stdout, stderr } = spawnSync(BINARY, ['verify', '-', '--server', origin], { input: file.bytes, encoding: 'utf8' });
    assert.equal(status, 0, stdout + stderr);
    assert.match(stdout, /re-simulated/);
    await page.goBack();
    await player.heading('Past rounds');
  });

  await t.test('a leaver is listed with the score that they had', async () => {
    await entries.first().getByRole('button').click();
    await player.heading('No contest');
    assert.match(await page.getByRole('table', { name: 'Final scores' }).locator('tbody tr').last().innerText(), /\t\d \(left\)$/);

    // The won round, had the winner left just before the last tick.
    const core = await openCore(await readFile(new URL('../public/crossfire/crossfire.wasm', import.meta.url)));
    const { match } = replay;
    const play = events => core.createReplay({ ...match, events, result: null });
    const tick = match.ticks - 1;
    const [{ seat }] = finalScores(replay, play(replay.inputs));
    const { score } = play(replay.inputs).view(tick).players.find(each => each.seat === seat);
    const last = replay.inputs.findLast(event => event.seat === seat);
    const inputs = [...replay.inputs.filter(event => event.tick < tick), { ...last, tick, input: { w: 0, a: 0, f: false, s: 0, r: 0, d: 'leave' } }];
    assert.ok(score > 0);
    assert.deepEqual(finalScores({ match, inputs }, play(inputs)).at(-1), { seat, name: headline.replace(' wins', ''), score, hasLeft: true });
  });

  await t.test('anyone can open the file, though not the round, and a bad file says what is wrong', async t => {
    const stranger = await openPlayer(t, browser, `${origin}/crossfire/rounds#match=${id}&round=1`, { failingRequests: true });
    await stranger.sees('That round has expired, or was played in another browser.');
    await stranger.sees('Nothing here yet');
    const choose = text => stranger.page.locator('#file').setInputFiles({ name: 'replay.json', mimeType: 'application/json', buffer: Buffer.from(text) });
    const withMatch = changes => JSON.stringify({ ...replay, match: { ...replay.match, ...changes } });
    for (const [text, message] of [
      [JSON.stringify(replay).slice(0, 5000), 'cut short or damaged'],
      [withMatch({ game: 'boxing' }), 'a replay of another game'],
      [withMatch({ finalState: replay.initial }), 'has been altered'],
      [withMatch({ ticks: 2 ** 31 }), 'That replay is damaged'],
      [withMatch({ rulesHash: '0'.repeat(64) }), 'rules that this server does not have'],
    ]) {
      await choose(text);
      await stranger.sees(message);
    }
    await choose(`\uFEFF${JSON.stringify(replay, null, 2).replaceAll('\n', '\r\n')}`);
    await stranger.heading(headline);
    await stranger.sees('From a file · signature not checked');
    assert.equal(await stranger.button('Download JSON').count(), 0);
  });
});
