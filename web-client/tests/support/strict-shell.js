// Runs in the page: a napplet shell with Soy's limits. Each player is a sandboxed frame, which it reaches by messages alone.
import { createWorld } from './memory-napplet.js';

const LIMITS = { messageBytes: 16 * 1024, sendsPerSecond: 120, bytesPerSecond: 512 * 1024, peers: 8, callsPerMinute: 120, nameLength: 80 };
const POLICY = "default-src 'none'; script-src 'unsafe-inline' 'wasm-unsafe-eval'; style-src 'unsafe-inline'";

/** Runs in the frame, ahead of the napplet. */
function installRuntime(domains) {
  for (const name of ['RTCPeerConnection', 'Worker', 'SharedWorker']) delete window[name];
  addEventListener('securitypolicyviolation', event => console.error(`policy: ${event.violatedDirective}`));
  const answers = [];
  const listeners = { webrtc: new Set(), identity: new Set(), theme: new Set() };
  const call = method => (...args) => new Promise((resolve, reject) => parent.postMessage({ id: answers.push({ resolve, reject }) - 1, method, args }, '*'));
  const subscribe = domain => listener => {
    listeners[domain].add(listener);
    return { close: () => listeners[domain].delete(listener) };
  };
  addEventListener('message', ({ data }) => {
    if (data.domain) listeners[data.domain].forEach(listener => listener(data.value));
    else if (data.error) answers[data.id].reject(new Error(data.error));
    else answers[data.id].resolve(data.value);
  });
  const all = {
    cvm: { callTool: call('callTool'), registry: { call: call('registryCall') } },
    webrtc: { open: call('open'), send: call('send'), close: call('close'), onEvent: subscribe('webrtc') },
    identity: { getPublicKey: call('getPublicKey'), getProfile: call('getProfile'), onChanged: subscribe('identity') },
    theme: { get: call('getTheme'), onChanged: subscribe('theme') },
  };
  window.napplet = Object.fromEntries(domains.map(domain => [domain, all[domain]]));
}

/** Adds an amount, and answers the total of the last `ms`. */
function windowOf(ms) {
  let entries = [];
  return amount => {
    entries = entries.filter(([atMs]) => atMs > performance.now() - ms).concat([[performance.now(), amount]]);
    return entries.reduce((sum, entry) => sum + entry[1], 0);
  };
}

export const world = createWorld();
/** By name. */
export const players = {};
/** Every limit that any frame broke. */
export const breaches = [];

function breach(limit) {
  breaches.push(limit);
  throw new Error(limit);
}

export function addFrame(html, name, domains) {
  const player = world.addPlayer();
  const { cvm, webrtc } = player.napplet;
  const [calls, sends, bytes] = [windowOf(60_000), windowOf(1000), windowOf(1000)];
  const peers = new Set();
  const frame = Object.assign(document.createElement('iframe'), { name, width: 400, height: 300 });
  const post = message => frame.contentWindow?.postMessage(message, '*');
  Object.assign((players[name] = player), { frame, post, profile: { name }, providers: [], isQueueFull: false, refused: 0 });

  webrtc.onEvent(event => {
    if (event.type === 'peer') peers[event.state === 'joined' ? 'add' : 'delete'](event.pubkey);
    if (peers.size > LIMITS.peers) breach('too many peers');
    post({ domain: 'webrtc', value: event });
  });

  function callTool(provider, tool, args) {
    if (calls(1) > LIMITS.callsPerMinute) breach('too many calls');
    if (args?.name?.length > LIMITS.nameLength) breach('room name too long');
    player.providers.push(provider);
    return cvm.callTool(provider, tool, args);
  }

  const methods = {
    callTool,
    registryCall: (family, ...rest) => (family === 'soy.rooms.v1' ? callTool(family, ...rest) : breach('unknown family')),
    // The request has been cloned on its way here, so the allowlist is fixed.
    open: request => (request.scope.peers?.length > LIMITS.peers ? breach('allowlist too long') : webrtc.open(request)),
    close(...args) {
      peers.clear();
      return webrtc.close(...args);
    },
    send(id, payload) {
      const size = new Blob([JSON.stringify(payload)]).size;
      if (size > LIMITS.messageBytes) breach('message too large');
      if (sends(1) > LIMITS.sendsPerSecond) breach('too many sends');
      if (bytes(size) > LIMITS.bytesPerSecond) breach('too many bytes');
      // Neither is a breach: the news of a peer's leaving may still be on its way to the frame.
      const refusal = peers.size === 0 ? 'NO_PEERS' : player.isQueueFull && 'QUEUE_FULL';
      if (!refusal) return webrtc.send(id, JSON.parse(JSON.stringify(payload)));
      player.refused++;
      throw new Error(refusal);
    },
    getPublicKey: () => player.actor,
    getProfile: () => player.profile,
    getTheme: () => null,
  };

  addEventListener('message', async ({ source, data: { id, method, args } }) => {
    if (source !== frame.contentWindow) return;
    try {
      post({ id, value: await methods[method](...args) });
    } catch (error) {
      post({ id, error: error.message });
    }
  });
  const prelude = `<meta http-equiv="Content-Security-Policy" content="${POLICY}"><script>(${installRuntime})(${JSON.stringify(domains)})</script>`;
  frame.sandbox = 'allow-scripts';
  frame.srcdoc = html.replace('<title>', () => `${prelude}<title>`);
  document.body.append(frame);
  return new Promise(resolve => (frame.onload = () => resolve()));
}
