// The guest's identity: made on first need, kept in the given store, and added to each request.

import { hasCode } from './api.js';

/** @import { Api, RequestOptions } from './api.js' */
/** @import { Guest, NewGuest } from '../wire.js' */

/**
 * A `Map` will do, for a guest who need not outlive the process.
 * @typedef {{ get(key: string): string | undefined, set(key: string, value: string): unknown }} Store
 */

/** @typedef {ReturnType<typeof createGuestSession>} GuestSession */

const NAME_CODE_POINTS_MAX = 32;

/** @param {Api} api @param {Store} [store] */
export function createGuestSession(api, store = new Map()) {
  /** @type {Promise<string> | null} Shared, so that parallel requests make one guest. */
  let creating = null;
  /** @type {string | undefined} Once used it is kept, whatever another tab does to the store. */
  let kept;

  const knownToken = () => (kept ||= store.get('token'));
  const name = () => store.get('name') ?? '';

  async function create() {
    /** @type {NewGuest} */
    const { guest, token } = await api.json('POST', '/guests', { body: name() ? { name: name() } : {} });
    store.set('token', (kept = token));
    store.set('name', guest.name);
    return token;
  }

  async function token() {
    return knownToken() || (creating ??= create().finally(() => (creating = null)));
  }

  /** @param {string} method @param {string} path @param {RequestOptions} [options] @returns {Promise<any>} */
  async function request(method, path, options) {
    const used = await token();
    try {
      return await api.json(method, path, { ...options, token: used });
    } catch (error) {
      if (!hasCode(error, 'unauthenticated')) throw error;
      // The server forgets idle guests. Their name carries over to a new one.
      if (kept === used) kept = undefined;
      if (store.get('token') === used) store.set('token', '');
      return api.json(method, path, { ...options, token: await token() });
    }
  }

  /** Needs no server until there is a guest. @param {string} typed @returns {Promise<string>} the name as saved */
  async function rename(typed) {
    let wanted = typed.replace(/\p{Cc}+/gu, ' ').trim();
    if (!wanted || wanted === name()) return name();
    if ([...wanted].length > NAME_CODE_POINTS_MAX) {
      throw new RangeError(`A name can have up to ${NAME_CODE_POINTS_MAX} characters.`);
    }
    if (knownToken() || creating) {
      /** @type {{ guest: Guest }} */
      const { guest } = await request('PATCH', '/me', { body: { name: wanted } });
      wanted = guest.name;
    }
    store.set('name', wanted);
    return wanted;
  }

  return { api, knownToken, name, rename, request };
}
