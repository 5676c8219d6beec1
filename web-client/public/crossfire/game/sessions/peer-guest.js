// Plays in an arena that another player's tab hosts, linked to that player alone.

import { Ending } from './endings.js';
import { keepMembership } from './membership.js';
import { openPeerLink } from './peer-link.js';
import { hostOf, titleOf } from './rooms.js';
import { createRemoteGuest } from './seats.js';

/** @import { Webrtc } from '../runtime.js' */
/** @import { Listing, Rooms } from './rooms.js' */
/** @import { Session, Stay } from './session.js' */

/** For a host who has yet to agree to links, or a runtime that never says that it has given up. */
const LINK_MS = 30_000;
/** Time for a lost link to come back, or for the room to show that the host has gone. */
const RELINK_MS = 5000;

/** @param {Stay} stay @param {Rooms} rooms @param {Webrtc} webrtc @param {Listing} arena @returns {Promise<Session>} */
export async function joinPeers(stay, rooms, webrtc, { id, host: listedHost }) {
  const { door, signal, end } = stay;
  const { actor, minimumPollMs } = await rooms.session();
  // Going in and out again would end the arena that this player hosts in another tab.
  if (listedHost === actor) throw new Ending('elsewhere', 'To play against yourself, use a private window.');
  const room = await door.enter(() => rooms.join(id), rooms.leave, signal);
  const host = hostOf(room);
  if (!host) throw new Ending('gone');
  const { me, hear, hasHeard, silence } = createRemoteGuest(stay, actor);
  let lost = false;
  let relinking = 0;

  // Being out of the room means that it has ended with its host, unless it is still listed.
  async function explainEviction() {
    const listed = await rooms.list().catch(() => []);
    end(new Ending(listed.some(arena => arena.id === id) ? 'lapsed' : 'hostLeft'));
  }

  const hurry = keepMembership(rooms, id, minimumPollMs, {
    signal,
    onOut: ending => (ending.kind === 'gone' ? void explainEviction() : end(ending)),
    onRoom({ peers }) {
      if (!peers.includes(host)) end(new Ending('hostLeft'));
      else if (!peers.includes(actor)) end(new Ending('lapsed'));
    },
  });

  /** @param {boolean} isUp */
  function setLink(isUp) {
    lost = !isUp;
    clearTimeout(relinking);
    if (isUp) return;
    hurry();
    relinking = setTimeout(() => end(new Ending('hostLost')), RELINK_MS);
  }

  const send = await openPeerLink(webrtc, { room: id, peers: [host] }, {
    signal,
    onClosed: ending => (ending.kind === 'gone' || ending.kind === 'linkLost' ? setLink(false) : end(ending)),
    onMessage: (peer, payload) => peer === host && hear(payload),
    onPeer: (peer, joined) => peer === host && setLink(joined),
  });
  signal.throwIfAborted();

  const linking = setTimeout(() => hasHeard() || end(new Ending('unanswered')), LINK_MS);
  signal.addEventListener('abort', () => [linking, relinking].forEach(timer => clearTimeout(timer)));
  return {
    kind: 'peer',
    id,
    title: titleOf(room),
    me,
    frame(nowMs, controls) {
      const view = me.frame(nowMs, controls);
      send(() => me.takeMessage(nowMs));
      return view;
    },
    trouble: nowMs => (lost ? 'Lost the link to the host…' : silence(nowMs)),
  };
}
