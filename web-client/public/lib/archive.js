// What a server keeps of a guest's finished matches.

import { hasCode } from './api.js';
import { loadRules } from './rules-module.js';

/** @import { GuestSession } from './guest-session.js' */
/** @import { Rules } from './rules-module.js' */
/** @import { History, Replay } from '../wire.js' */

/** @typedef {ReturnType<typeof createArchive>} Archive */

/** @param {GuestSession} session */
export function createArchive(session) {
  return {
    /** A page of matches in any game, newest first. @param {string | null} [cursor] @returns {Promise<History>} */
    async history(cursor = null) {
      if (!session.knownToken()) return { matches: [], next: null };
      return session.request('GET', cursor ? `/history?cursor=${encodeURIComponent(cursor)}` : '/history');
    },

    /** @param {string} room @param {number | null} [round] In an arena. @returns {Promise<Replay>} */
    replay: (room, round) => session.request('GET', `/rooms/${room}/replay${round ? `?round=${round}` : ''}`),

    /** @param {string} room @param {{ text: string, social: boolean, round?: number | null }} feedback @returns {Promise<void>} */
    sendFeedback: (room, feedback) => session.request('POST', `/rooms/${room}/feedback`, { body: feedback }),

    /** The rules that a match was played under. @param {string} hash @returns {Promise<Rules<any, any>>} */
    async rules(hash) {
      try {
        return await loadRules(await session.api.bytes(`/rules/${hash}.wasm`));
      } catch (error) {
        if (!hasCode(error, 'not_found')) throw error;
        throw new Error(
          `This match was played under rules that this server does not have (${hash.slice(0, 12)}…). Open it on the server where it was played.`,
          { cause: error },
        );
      }
    },
  };
}
