// An arena's direct links: the host's to each member, or a guest's to the host. Guests call; the host answers.

import { MESSAGE_LENGTH_MAX, openLink } from './link.js';
import { createSignalQueue } from './signal-queue.js';

/** @import { Signal } from './link.js' */
/** @import { Place } from './place.js' */

/** @typedef {{ type: 'members', peers: string[], online: string[] } | { type: 'signal', from: string, data: Signal | null }} Notice */

const LINK_MS = 10_000;
/** Each call costs the host a new connection, so it takes few; a guest leaves a margin. */
const CALL_GAP_MS = { host: 1000, guest: 1500 };
/** The host ignores a call that comes too soon after the last, which another tab may have made. */
const ANSWER_MS = 4000;
/** Only a fallback: the game renews every two seconds while its timers run. */
const RENEW_MS = 4000;

/**
 * @param {Place} place
 * @param {string[] | undefined} allowed Narrows who may be linked.
 * @param {object} handlers
 * @param {(actor: string, isLinked: boolean) => void} handlers.onPeer
 * @param {(actor: string, payload: unknown) => void} handlers.onMessage
 * @param {() => void} handlers.onUnreachable A guest has had no link to the host for too long.
 */
export function openStar(place, allowed, { onPeer, onMessage, onUnreachable }) {
  const host = place.room.hostActor ?? '';
  const isHost = place.actor === host;
  /** @type {Map<string, ReturnType<typeof openLink>>} */
  const links = new Map();
  /** @type {Map<string, number>} */
  const calledAtMs = new Map();
  /** @type {string[]} */
  let members = [];
  let deadline = 0;

  const socket = place.connect('signal', {
    renewMs: RENEW_MS,
    onLive: isLive => isLive || dropUnfinished([]),
    onMessage(/** @type {Notice} */ notice) {
      if (notice.type === 'members') followMembers(notice);
      else if (notice.type === 'signal' && notice.data) hear(notice.from, notice.data);
      signals.flush();
    },
  });
  const signals = createSignalQueue(socket.send);

  /** @param {string} actor */
  const mayLink = actor => members.includes(actor) && isHost !== (actor === host) && (allowed?.includes(actor) ?? true);

  /** @param {string} actor */
  const sinceCallMs = actor => performance.now() - (calledAtMs.get(actor) ?? -Infinity);

  /** @param {string} actor */
  const mayCall = actor => sinceCallMs(actor) >= CALL_GAP_MS[isHost ? 'host' : 'guest'];

  function awaitHost() {
    clearTimeout(deadline);
    if (!isHost) deadline = setTimeout(onUnreachable, LINK_MS);
  }

  /** @param {{ peers: string[], online: string[] }} list */
  function followMembers({ peers, online }) {
    members = peers;
    for (const actor of calledAtMs.keys()) {
      if (peers.includes(actor)) continue;
      drop(actor);
      calledAtMs.delete(actor);
    }
    dropUnfinished(online);
    if (links.get(host)?.isAnswered() === false && sinceCallMs(host) >= ANSWER_MS) drop(host);
    if (isHost || links.has(host) || !mayLink(host)) return;
    // The list comes every second, which makes it the retry too.
    if (online.includes(host) && mayCall(host)) link(host, crypto.getRandomValues(new Uint32Array(1))[0]).call();
    // A host who is still being asked whether to connect is not unreachable.
    else if (!calledAtMs.has(host)) awaitHost();
  }

  /** A link that is up needs no signals; one that is being made has lost some. @param {string[]} online */
  function dropUnfinished(online) {
    for (const [actor, each] of links) if (!each.isUp() && !online.includes(actor)) drop(actor);
  }

  /** @param {string} actor @param {Signal} signal */
  function hear(actor, signal) {
    if (!mayLink(actor)) return;
    if (isHost && signal.offer && mayCall(actor)) link(actor, Number(signal.call));
    links.get(actor)?.hear(signal);
  }

  /** @param {string} actor @param {number} call */
  function link(actor, call) {
    drop(actor);
    calledAtMs.set(actor, performance.now());
    const opened = openLink(call, place.iceServers(), {
      onSignal: data => signals.push({ type: 'signal', to: actor, data }),
      onUp() {
        clearTimeout(deadline);
        onPeer(actor, true);
      },
      onMessage: payload => onMessage(actor, payload),
      onFailed: () => drop(actor),
    });
    links.set(actor, opened);
    return opened;
  }

  /** @param {string} actor */
  function drop(actor) {
    const dropped = links.get(actor);
    links.delete(actor);
    dropped?.close();
    if (!dropped?.isUp()) return;
    awaitHost();
    onPeer(actor, false);
  }

  awaitHost();
  return {
    /** A peer that is not keeping up misses the message, and holds up nobody else. @param {string} text */
    broadcast(text) {
      const up = [...links.values()].filter(each => each.isUp());
      if (up.length === 0) throw new Error('There is no peer to send to.');
      if (text.length > MESSAGE_LENGTH_MAX) throw new Error('The message is too long.');
      if (up.filter(each => each.send(text)).length === 0) throw new Error('QUEUE_FULL');
    },
    close() {
      clearTimeout(deadline);
      signals.stop();
      socket.close();
      links.forEach(each => each.close());
    },
  };
}
