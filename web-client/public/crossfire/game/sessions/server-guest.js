// Plays in an arena that the server hosts.

import { Ending } from './endings.js';
import { inTime, shownTitle } from './rooms.js';
import { createRemoteGuest } from './seats.js';

/** @import { Link, LinkHandlers, ServerHosting } from '../runtime.js' */
/** @import { Listing } from './rooms.js' */
/** @import { Session, Stay } from './session.js' */

/** @typedef {ReturnType<typeof serverArenas>} ServerArenas */

/** @param {ServerHosting} hosting */
export function serverArenas(hosting) {
  return {
    preferred: hosting.preferred,
    /** @returns {Promise<Listing[]>} */
    list: async () => (await inTime(hosting.list())).map(arena => ({ ...arena, mode: 'server', title: shownTitle(arena.title) })),
    /** @param {Stay} stay @param {string} title */
    host: (stay, title) => playOnServer(stay, title, handlers => hosting.create(title, handlers)),
    /** @param {Stay} stay @param {Listing} arena */
    join: (stay, { id, title }) => playOnServer(stay, title, handlers => hosting.join(id, handlers)),
  };
}

/** @param {Stay} stay @param {string} title @param {(handlers: LinkHandlers) => Promise<Link>} open @returns {Promise<Session>} */
async function playOnServer(stay, title, open) {
  /** @type {unknown[]} The first keyframe can come before the link says who we are. */
  const early = [];
  /** @type {(payload: unknown) => unknown} */
  let onMessage = payload => early.push(payload);
  let reconnecting = false;

  const link = await stay.door.enter(
    () => open({
      onMessage: payload => onMessage(payload),
      onState(state) {
        reconnecting = state === 'reconnecting';
        if (state === 'replaced') stay.end(new Ending('replaced'));
        if (state === 'ended') stay.end(new Ending('out'));
      },
    }),
    opened => opened.close(),
    stay.signal,
  );
  const { me, hear, silence } = createRemoteGuest(stay, link.actor);
  early.forEach(hear);
  onMessage = hear;

  return {
    kind: 'server',
    id: link.id,
    title,
    me,
    frame(nowMs, controls) {
      const view = me.frame(nowMs, controls);
      const message = reconnecting ? null : me.takeMessage(nowMs);
      if (message) link.send(message);
      return view;
    },
    trouble: nowMs => (reconnecting ? 'Reconnecting…' : silence(nowMs)),
  };
}
