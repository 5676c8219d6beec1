// The core's hosts, guests and bots, each freed when its stay is over.

/** @import { Stay } from './session.js' */

/** Longer than the second between the updates of a host whose tab is hidden. */
const SILENCE_MS = 2500;

export const randomSeed = () => crypto.getRandomValues(new Uint32Array(1))[0];

/** @template {{ free(): void }} T @param {T} object @param {AbortSignal} signal */
export function keptUntil(object, signal) {
  signal.addEventListener('abort', () => object.free());
  return object;
}

/** A guest of a host that is somewhere else. @param {Stay} stay @param {string} actor */
export function createRemoteGuest({ core, signal }, actor) {
  const me = keptUntil(core.createGuest(actor), signal);
  let heardAtMs = Infinity;
  return {
    me,
    /** @param {unknown} payload */
    hear(payload) {
      const nowMs = performance.now();
      if (!signal.aborted && me.receive(payload, nowMs) === null) heardAtMs = nowMs;
    },
    hasHeard: () => heardAtMs < Infinity,
    /** @param {number} nowMs */
    silence: nowMs => (nowMs - heardAtMs > SILENCE_MS ? 'Waiting for the host…' : ''),
  };
}
