// Arenas that the server hosts, as the game's second transport.

/** @import { Link, LinkHandlers, Mode, ServerHosting } from '../game/runtime.js' */
/** @import { Arenas } from './arenas.js' */
/** @import { Place } from './place.js' */

const RENEW_MS = 2000;

/** @param {Place} place @param {LinkHandlers} handlers @returns {Link} */
function linkTo(place, { onMessage, onState }) {
  const { signal } = place;
  signal.addEventListener('abort', () => signal.reason === 'left' || onState(signal.reason));
  const { send } = place.connect('ws', { renewMs: RENEW_MS, onMessage, onLive: isLive => onState(isLive ? 'live' : 'reconnecting') });
  return { id: place.room.id, actor: place.actor, send, close: place.leave };
}

/** @param {Arenas} arenas @param {Mode} preferred @returns {ServerHosting} */
export function createServerHosting(arenas, preferred) {
  return {
    preferred,
    list: () => arenas.list('server'),
    create: async (title, handlers) => linkTo(await arenas.open(title, 'server'), handlers),
    join: async (id, handlers) => linkTo(await arenas.join(id), handlers),
  };
}
