// A seat's socket: says hello, numbers the inputs, and reconnects until the match ends.

/** @import { Snapshot } from '../wire.js' */

/** Snapshots come ten times a second, in a pause too, so this much silence is a dead link. */
const SILENCE_MS = 2500;
/** A new link also needs its TCP, TLS and upgrade round trips. */
const FIRST_SNAPSHOT_MS = 5000;
/** Eager while the seat's grace can still be running, then gentle on a server that is down. */
const RETRY_MS = { first: 100, eager: 700, gentle: 4000 };
const EAGER_RETRIES = 30;
const OPEN = 1;
const REPLACED = 4410;
/** Bad token, not this guest's room, room not playing: no retry can help. */
const REFUSALS = [4401, 4404, 4409];

/**
 * `replaced` and `ended` are final. After `ended` the room is over or is not the guest's; when the
 * last snapshot had no result, ask the lobby for it.
 * @typedef {'live' | 'reconnecting' | 'replaced' | 'ended'} Link
 */

/**
 * @param {object} options
 * @param {string} options.url
 * @param {string} options.room
 * @param {string} options.token
 * @param {(snapshot: Snapshot) => void} options.onSnapshot
 * @param {(link: Link) => void} options.onLink Called on each change.
 * @param {() => boolean} [options.isSuperseded] Whether another client took over while this one was cut off.
 * @param {(url: string) => WebSocket} [options.openSocket] Outside a browser, it must send an allowed `Origin`.
 */
export function connectSeat({ url, room, token, onSnapshot, onLink, isSuperseded, openSocket = to => new WebSocket(to) }) {
  /** @type {Link | null} */
  let link = null;
  /** @type {WebSocket | null} */
  let socket = null;
  /** @type {WebSocket | null} Stays open until replaced: if it was only slow, closing it would cost a drop. */
  let silent = null;
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  let timer;
  let seq = 0;
  let retries = 0;

  /** @param {Link} next */
  function become(next) {
    if (link !== next) onLink((link = next));
  }

  /** @param {() => void} action @param {number} ms */
  function schedule(action, ms) {
    clearTimeout(timer);
    timer = setTimeout(action, ms);
  }

  function connect() {
    if (link && isSuperseded?.()) return finish('replaced');
    const opened = (socket = openSocket(url));
    opened.onopen = () => opened === socket && opened.send(JSON.stringify({ type: 'hello', room, token }));
    opened.onmessage = event => opened === socket && receive(JSON.parse(event.data));
    // A close always follows, and says more.
    opened.onerror = () => {};
    opened.onclose = ({ code }) => {
      if (opened !== socket) return;
      if (code === REPLACED) finish('replaced');
      else if (REFUSALS.includes(code)) finish('ended');
      else retry();
    };
    schedule(giveUp, FIRST_SNAPSHOT_MS);
  }

  /** @param {Snapshot} snapshot */
  function receive(snapshot) {
    if (snapshot.type !== 'state') return;
    seq = Math.max(seq, snapshot.ack);
    retries = 0;
    silent?.close();
    silent = null;
    schedule(giveUp, SILENCE_MS);
    become('live');
    onSnapshot(snapshot);
    if (snapshot.room.result) finish('ended');
  }

  function giveUp() {
    if (link === 'live') silent = socket;
    else socket?.close();
    retry();
  }

  function retry() {
    socket = null;
    const waitMs = retries === 0 ? RETRY_MS.first : retries < EAGER_RETRIES ? RETRY_MS.eager : RETRY_MS.gentle;
    retries += 1;
    // Spread out, so that the seats of a restarted server do not all return in one instant.
    schedule(connect, waitMs * (0.5 + Math.random()));
    become('reconnecting');
  }

  function close() {
    clearTimeout(timer);
    socket?.close();
    silent?.close();
    socket = silent = null;
  }

  /** @param {Link} final */
  function finish(final) {
    close();
    become(final);
  }

  connect();
  return {
    /** Without a live link the input is dropped, never kept for later. @param {unknown} input */
    send(input) {
      if (link === 'live' && socket?.readyState === OPEN) socket.send(JSON.stringify({ type: 'input', seq: ++seq, input }));
    },
    close,
  };
}
