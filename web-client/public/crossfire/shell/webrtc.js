// A napplet's `webrtc`: one session, in the arena that the tab is in, once the player has agreed.

import { createListeners } from './listeners.js';
import { openStar } from './star.js';

/** @import { Webrtc, WebrtcEvent } from '../game/runtime.js' */
/** @import { Arenas } from './arenas.js' */

/** Why a place was lost, as a session's reason. @type {Record<string, string>} */
const REASONS = { left: 'left', ended: 'room ended', replaced: 'replaced' };

/** @param {string} reason */
const refusal = reason => Object.assign(new Error(reason), { reason });

/**
 * @param {Arenas} arenas
 * @param {(isHost: boolean, signal: AbortSignal) => Promise<boolean>} askToConnect
 * @returns {Webrtc}
 */
export function createWebrtc(arenas, askToConnect) {
  /** @type {ReturnType<typeof createListeners<WebrtcEvent>>} */
  const { subscribe, tell } = createListeners();
  /** @type {Map<string, ReturnType<typeof openStar>>} */
  const sessions = new Map();
  let opened = 0;

  /** @param {string} sessionId @param {string} [reason] */
  function close(sessionId, reason) {
    const star = sessions.get(sessionId);
    if (!star) return;
    sessions.delete(sessionId);
    star.close();
    tell({ sessionId, type: 'state', state: 'closed' });
    tell({ sessionId, type: 'closed', reason });
  }

  return {
    onEvent: subscribe,
    close: async (sessionId, reason) => close(sessionId, reason),

    async open({ scope, channel }) {
      const place = arenas.current(scope.room);
      if (!place) throw refusal(REASONS.ended);
      // Asked for each arena, since each has other players.
      const isAgreed = await askToConnect(place.room.hostActor === place.actor, place.signal);
      if (place.signal.aborted) throw refusal(REASONS[place.signal.reason]);
      if (!isAgreed) throw refusal('declined');

      const sessionId = `session-${++opened}`;
      let isOpen = false;
      sessions.set(sessionId, openStar(place, scope.peers?.slice(), {
        onPeer(pubkey, isLinked) {
          if (!isOpen) tell({ sessionId, type: 'state', state: 'open' });
          isOpen = true;
          tell({ sessionId, type: 'peer', pubkey, state: isLinked ? 'joined' : 'left' });
        },
        onMessage: (from, payload) => tell({ sessionId, type: 'message', from, payload }),
        onUnreachable: () => close(sessionId, 'unreachable'),
      }));
      place.signal.addEventListener('abort', () => close(sessionId, REASONS[place.signal.reason]));
      tell({ sessionId, type: 'state', state: 'connecting' });
      const session = { id: sessionId, scope, channel, state: 'connecting' };
      return { session };
    },

    async send(sessionId, payload) {
      const star = sessions.get(sessionId);
      if (!star) throw refusal('the session is closed');
      star.broadcast(JSON.stringify(payload));
    },
  };
}
