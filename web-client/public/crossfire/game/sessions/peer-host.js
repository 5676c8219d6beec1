// Hosts an arena in this tab: the centre of the star.

import { Ending } from './endings.js';
import { keepMembership } from './membership.js';
import { openPeerLink } from './peer-link.js';
import { titleOf } from './rooms.js';
import { keptUntil, randomSeed } from './seats.js';

/** @import { Webrtc } from '../runtime.js' */
/** @import { Rooms } from './rooms.js' */
/** @import { Session, Stay } from './session.js' */

const WAKE_MS = 16;

/** @param {Stay} stay @param {Rooms} rooms @param {Webrtc} webrtc @param {string} title @returns {Promise<Session>} */
export async function hostPeers({ core, door, signal, end }, rooms, webrtc, title) {
  const { actor, minimumPollMs } = await rooms.session();
  const room = await door.enter(() => rooms.create(actor, title), rooms.leave, signal);
  const host = keptUntil(core.createHost(randomSeed()), signal);
  const me = keptUntil(core.createGuest(actor), signal);
  host.attach(me);

  let members = room.peers;
  /** @type {Set<string>} */
  const linked = new Set();
  /** @type {(take: () => unknown) => void} */
  let send = () => {};

  /** A member plays from their first link until they are out of the room, so a relink keeps seat and score. */
  function admit() {
    const playing = host.members();
    for (const player of playing) if (player !== actor && !members.includes(player)) host.leave(player);
    for (const player of members) if (linked.has(player) && !playing.includes(player)) host.join(player);
  }

  // A hidden tab has no frames and one timer a second, so the guests' messages drive the arena too.
  /** @param {number} nowMs */
  function wake(nowMs = performance.now()) {
    host.advance(nowMs);
    send(host.takeUpdate);
  }

  const hurry = keepMembership(rooms, room.room, minimumPollMs, {
    signal,
    onOut: () => end(new Ending('lapsed')),
    onRoom({ peers }) {
      if (!peers.includes(actor)) return end(new Ending('lapsed'));
      members = peers;
      admit();
      wake();
    },
  });

  send = await openPeerLink(webrtc, { room: room.room }, {
    signal,
    onClosed: end,
    onPeer(peer, joined) {
      if (joined) linked.add(peer);
      else linked.delete(peer);
      // The room has yet to show a newcomer, or may be about to show a leaver.
      if (joined !== members.includes(peer)) hurry();
      // After a relink, this sends the keyframe that the guest needs.
      else if (joined) host.join(peer);
    },
    onMessage(peer, payload) {
      if (peer !== actor && host.receive(peer, payload) === null) wake();
    },
  });
  signal.throwIfAborted();

  const timer = setInterval(() => wake(), WAKE_MS);
  signal.addEventListener('abort', () => clearInterval(timer));
  return {
    kind: 'peer',
    id: room.room,
    title: titleOf(room),
    me,
    frame(nowMs, controls) {
      wake(nowMs);
      return me.frame(nowMs, controls);
    },
    trouble: () => '',
  };
}
