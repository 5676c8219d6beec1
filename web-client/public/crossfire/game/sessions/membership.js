// Keeps a place in a room, and reports who else has one.

import { Ending, endingOf } from './endings.js';

/** @import { Room, Rooms } from './rooms.js' */

const RENEW_MS = 2000;
/** Early renewals stay this far apart, so that all calls fit in the 120 a minute that an actor has. */
const HURRIED_MS = 700;
/** Other failures are ridden out for as long as the lease could have lasted. */
const LEASE_MS = 60_000;

/**
 * @param {Rooms} rooms @param {string} id @param {number} minimumPollMs
 * @param {{ onRoom: (room: Room) => void, onOut: (ending: Ending) => void, signal: AbortSignal }} watcher
 * @returns {() => void} Brings the next renewal forward, when the members seem to have changed.
 */
export function keepMembership(rooms, id, minimumPollMs, { onRoom, onOut, signal }) {
  let askedAtMs = performance.now();
  let renewedAtMs = askedAtMs;
  let asking = false;
  let hurried = false;
  let timer = 0;

  // Set from the answer, not from the last timer: a hidden tab slows a chain of timers to one a minute.
  function schedule() {
    clearTimeout(timer);
    if (asking || signal.aborted) return;
    const gapMs = Math.max(hurried ? HURRIED_MS : RENEW_MS, minimumPollMs || 0);
    timer = setTimeout(renew, askedAtMs + gapMs - performance.now());
  }

  async function renew() {
    [asking, hurried, askedAtMs] = [true, false, performance.now()];
    try {
      const room = await rooms.renew(id);
      renewedAtMs = performance.now();
      if (!signal.aborted) onRoom(room);
    } catch (error) {
      if (endingOf(error).kind === 'gone') onOut(new Ending('gone'));
      else if (performance.now() - renewedAtMs > LEASE_MS) onOut(new Ending('lapsed'));
    }
    asking = false;
    schedule();
  }

  signal.addEventListener('abort', () => clearTimeout(timer));
  schedule();
  return () => {
    if (hurried) return;
    hurried = true;
    schedule();
  };
}
