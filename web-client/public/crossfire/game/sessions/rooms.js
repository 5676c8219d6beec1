// Soy's listed rooms, as arenas. A room has no host field, so its name begins with the host's key.

import { plainText, TITLE_MAX } from '../plain-text.js';

/** @import { Cvm, Mode, Provider } from '../runtime.js' */

/** @typedef {{ room: string, name: string, capacity: number, peers: string[] }} Room */
/** @typedef {{ id: string, mode: Mode, title: string, occupancy: number, capacity: number, host?: string }} Listing */
/** @typedef {ReturnType<typeof createRooms>} Rooms */

export const PROTOCOL = 'ringside-crossfire-1';
const CAPACITY = 8;
const PREFIX_LENGTH = 16;
/** Counted in UTF-16 units, the stricter reading, in which an emoji is two. */
const ROOM_NAME_MAX = 80;
const ROOM_NAME = /^([0-9a-f]{16})\|(.*)$/s;
const ANSWER_MS = 10_000;

/** @param {string} actor @param {string} title */
export function roomName(actor, title) {
  const name = `${actor.slice(0, PREFIX_LENGTH)}|${title}`;
  return plainText(name.slice(0, ROOM_NAME_MAX), ROOM_NAME_MAX);
}

/** @param {unknown} title */
export const shownTitle = title => plainText(title, TITLE_MAX) || 'Arena';

/** @param {Room} room */
export const titleOf = room => shownTitle(ROOM_NAME.exec(room.name)?.[2]);

/** Nobody, in a room that has outlived its host. @param {Room} room */
export function hostOf({ name, peers }) {
  const prefix = ROOM_NAME.exec(name)?.[1];
  return prefix && peers.find(peer => peer.startsWith(prefix));
}

/** Gives up on a call that hangs. @template T @param {Promise<T>} call @returns {Promise<T>} */
export function inTime(call) {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => reject(new Error('There was no answer.')), ANSWER_MS);
    call.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}

/**
 * @param {Cvm} cvm
 * @param {string} address The napplet's own, under which its rooms are listed.
 * @param {Provider} [provider] By default, the runtime's choice.
 */
export function createRooms(cvm, address, provider) {
  const ours = { napplet: address, protocol: PROTOCOL };

  /** Has no deadline, since a shell may ask the player something first. @param {string} tool @param {object} args */
  async function enter(tool, args) {
    const result = await (provider ? cvm.callTool(provider, tool, args) : cvm.registry.call('soy.rooms.v1', tool, args));
    if (!result.isError) return result.structuredContent;
    const detail = result.structuredContent?.error ?? result.structuredContent;
    const message = detail?.message ?? result.content?.[0]?.text ?? '';
    throw Object.assign(new Error(message), { code: detail?.code ?? detail });
  }

  /** @param {string} tool */
  const call = (tool, args = {}) => inTime(enter(tool, args));

  return {
    /** @returns {Promise<{ actor: string, minimumPollMs: number }>} */
    session: () => call('soy_session'),

    /** @returns {Promise<Listing[]>} */
    async list() {
      /** @type {{ rooms: Room[] }} */
      const { rooms } = await call('soy_room_list', ours);
      return rooms.filter(hostOf).map(room => (
        { id: room.room, mode: 'peer', host: hostOf(room), title: titleOf(room), occupancy: room.peers.length, capacity: room.capacity }
      ));
    },

    /** Never retried, since that would make a second room. @param {string} actor @param {string} title @returns {Promise<Room>} */
    create: (actor, title) => enter('soy_room_create', { ...ours, name: roomName(actor, title), capacity: CAPACITY, listed: true }),

    /** @param {string} room @returns {Promise<Room>} */
    join: room => enter('soy_room_join', { room }),

    /** @param {string} room @returns {Promise<Room>} */
    renew: room => call('soy_room_status', { room }),

    /** @param {Room} room */
    leave: ({ room }) => call('soy_room_leave', { room }),
  };
}
