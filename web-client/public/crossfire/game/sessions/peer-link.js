// One WebRTC room session, open for as long as the player is in the arena.

import { endingOf } from './endings.js';
import { PROTOCOL } from './rooms.js';

/** @import { Webrtc, WebrtcEvent } from '../runtime.js' */
/** @import { Ending } from './endings.js' */

/**
 * @typedef {object} Listener
 * @property {(actor: string, joined: boolean) => void} onPeer
 * @property {(actor: string, payload: unknown) => void} onMessage
 * @property {(ending: Ending) => void} onClosed
 * @property {AbortSignal} signal Closes the session.
 */

/**
 * @param {Webrtc} webrtc
 * @param {{ room: string, peers?: string[] }} scope
 * @param {Listener} listener
 * @returns {Promise<(take: () => unknown) => void>} Sends what `take` gives, unless that is null.
 *   It is asked only when a message can go at once, so nothing waits in a queue and grows stale.
 */
export async function openPeerLink(webrtc, scope, { onPeer, onMessage, onClosed, signal }) {
  /** @type {Set<string>} */
  const peers = new Set();
  /** @type {WebrtcEvent[]} Events can overtake the answer that names the session. */
  const early = [];
  /** @type {string | null} */
  let id = null;
  let sending = false;

  /** @param {WebrtcEvent} event */
  function handle(event) {
    if (id === null) early.push(event);
    if (event.sessionId !== id || signal.aborted) return;
    if (event.type === 'closed') onClosed(endingOf(event.reason, 'linkLost'));
    else if (event.type === 'message') onMessage(event.from, event.payload);
    else if (event.type === 'peer') {
      if (event.state === 'joined') peers.add(event.pubkey);
      else peers.delete(event.pubkey);
      onPeer(event.pubkey, event.state === 'joined');
    }
  }

  const events = webrtc.onEvent(handle);
  signal.addEventListener('abort', () => events.close());
  const { session } = await webrtc.open({ scope: { type: 'room', ...scope }, channel: 'crossfire', protocol: PROTOCOL });
  const close = () => void webrtc.close(session.id, 'left').catch(() => {});
  if (signal.aborted) close();
  signal.addEventListener('abort', close);
  id = session.id;
  early.splice(0).forEach(handle);

  return take => {
    if (sending || peers.size === 0 || signal.aborted) return;
    const payload = take();
    if (payload === null) return;
    sending = true;
    // A refusal such as QUEUE_FULL loses one message, which the next keyframe or batch makes good.
    webrtc.send(session.id, payload).catch(() => {}).finally(() => (sending = false));
  };
}
