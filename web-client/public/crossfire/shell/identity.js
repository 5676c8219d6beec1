// A napplet's `identity`, from the guest that all of this server's games share.

import { createListeners } from './listeners.js';

/** @import { GuestSession } from '../../lib/guest-session.js' */
/** @import { Me } from '../../wire.js' */
/** @import { Identity } from '../game/runtime.js' */

/** @param {GuestSession} session @param {() => void} onNewGuest */
export function createIdentity(session, onNewGuest) {
  /** @type {ReturnType<typeof createListeners<void>>} */
  const listeners = createListeners();
  let known = '';

  /** Makes the guest if need be. It is always asked for, since the server forgets idle guests. */
  async function actor() {
    /** @type {Me} */
    const { guest } = await session.request('GET', '/me');
    if (guest.actor !== known) {
      known = guest.actor;
      onNewGuest();
      listeners.tell();
    }
    return known;
  }

  /** @type {Identity} */
  const identity = {
    // Someone who has neither played nor given a name is signed out, and leaves no row on the server.
    getPublicKey: async () => known || (session.knownToken() || session.name() ? actor() : ''),
    getProfile: async () => (session.name() ? { name: session.name() } : null),
    onChanged: listeners.subscribe,
  };
  return { identity, actor, changed: () => listeners.tell() };
}
