// Downloads a replay and checks it with nothing but Node's standard library (Node 20 or later).
//
//   RINGSIDE_TOKEN=... node check-replay.js http://127.0.0.1:8080 ROOM
//
// It runs the server's rules module with no limit on time or memory. For a server that you do not
// trust that far, use `ringside verify`.

const assert = require('node:assert/strict');
const { createHash, createPublicKey, verify } = require('node:crypto');

/** @typedef {{ tick: number, seat: number, seq: number, input: unknown }} InputEvent */

/** RFC 8785: keys sorted by UTF-16 code unit, no white space. @param {any} value @returns {string} */
function canonical(value) {
  if (value === null || typeof value !== 'object') return JSON.stringify(value);
  if (Array.isArray(value)) return `[${value.map(canonical).join(',')}]`;
  const fields = Object.keys(value).sort().map(key => `${JSON.stringify(key)}:${canonical(value[key])}`);
  return `{${fields.join(',')}}`;
}

/** @param {string | Uint8Array} data */
const sha256 = data => createHash('sha256').update(data).digest('hex');

/** @param {any} match @param {{ id: string, publicKey: string }[]} keys */
function checkSignature({ signature, ...signed }, keys) {
  const known = keys.find(key => key.id === signature?.key);
  assert.ok(known, "the receipt is not signed by any of this server's keys");
  const x = Buffer.from(known.publicKey, 'hex').toString('base64url');
  const key = createPublicKey({ format: 'jwk', key: { kty: 'OKP', crv: 'Ed25519', x } });
  const holds = verify(null, Buffer.from(canonical(signed)), key, Buffer.from(signature.value, 'hex'));
  assert.ok(holds, 'the signature does not match the receipt');
}

/** Answers a function that sends the module one request. @param {BufferSource} wasm */
async function openRules(wasm) {
  const { instance } = await WebAssembly.instantiate(wasm);
  const { memory, ringside_buffer, ringside_call } = /** @type {any} */ (instance.exports);
  /** @param {number} length */
  function buffer(length) {
    // This may grow the memory, which replaces `memory.buffer`.
    const address = ringside_buffer(length);
    return Buffer.from(memory.buffer, address, length);
  }
  return (/** @type {object} */ request) => {
    const bytes = Buffer.from(JSON.stringify(request));
    buffer(bytes.length).set(bytes);
    const answer = JSON.parse(buffer(ringside_call()).toString());
    assert.ok('ok' in answer, `the rules refuse it: ${answer.error}`);
    return answer.ok;
  };
}

/** @param {string} server @param {string} room @param {string} token */
async function check(server, room, token) {
  /** @param {string} path @param {HeadersInit} [headers] */
  async function get(path, headers) {
    const response = await fetch(new URL(`/api/multiplayer${path}`, server), { headers });
    if (!response.ok) throw new Error(`GET ${path} gave ${response.status}: ${await response.text()}`);
    return response;
  }
  const replay = await get(`/rooms/${room}/replay`, { authorization: `Bearer ${token}` });
  const { match, initial, inputs } = await replay.json();
  const { keys } = await (await get('/keys')).json();

  assert.ok(match.format === 1, `this script knows format 1, not ${match.format}`);
  checkSignature(match, keys);
  assert.ok(sha256(canonical(inputs)) === match.inputsHash, 'inputsHash is not the hash of the inputs');
  const wasm = new Uint8Array(await (await get(`/rules/${match.rulesHash}.wasm`)).arrayBuffer());
  assert.ok(sha256(wasm) === match.rulesHash, 'rulesHash is not the hash of the module');

  const call = await openRules(wasm);
  /** @param {InputEvent[]} events @param {number} until */
  const play = (events, until) =>
    call({
      replay: {
        from: { setup: match.setup },
        inputs: events.map(event => event.input),
        events: events.map((event, index) => [event.tick, event.seat, index]),
        until,
        trace: false,
      },
    });
  assert.ok(canonical(play([], 0).state) === canonical(initial), "initial is not the rules' own");
  const end = play(inputs, match.ticks);
  assert.ok(canonical(end.state) === canonical(match.finalState), 'the inputs do not lead to finalState');

  const { outcome, winner, reason } = match.result;
  const isDeclared = outcome === 'void' || (outcome === 'win' && ['forfeit', 'resigned'].includes(reason));
  assert.ok(end.result ? canonical(end.result) === canonical(match.result) : isDeclared, 'the rules give another result');
  const proof = end.result ? 're-simulated' : 'attested';
  console.log(JSON.stringify({ match: match.id, players: match.players, outcome, winner, reason, ticks: match.ticks, proof }));
}

const [server, room] = process.argv.slice(2);
const token = process.env.RINGSIDE_TOKEN?.trim();
if (!room || !token) {
  console.error('usage: RINGSIDE_TOKEN=TOKEN node check-replay.js SERVER ROOM');
  process.exit(2);
}
check(server, room, token).catch(error => {
  const isFault = error instanceof assert.AssertionError;
  console.error(isFault ? 'does not hold:' : 'could not check:', error.cause?.message ?? error.message);
  process.exitCode = isFault ? 1 : 2;
});
