// Enters one room at a time, and leaves each when its stay is over, even one that was cancelled on the way in.

import { inTime } from './rooms.js';

/** @typedef {ReturnType<typeof createDoor>} Door */

export function createDoor() {
  /** @type {Promise<unknown>} */
  let leaving = Promise.resolve();
  return {
    /**
     * @template Place
     * @param {() => Promise<Place>} open @param {(place: Place) => unknown} leave @param {AbortSignal} signal
     */
    async enter(open, leave, signal) {
      await leaving;
      signal.throwIfAborted();
      const entering = open();
      // If leaving fails, the lease runs out instead.
      signal.addEventListener('abort', () => (leaving = inTime(entering.then(leave)).catch(() => {})));
      const place = await entering;
      signal.throwIfAborted();
      return place;
    },
  };
}
