// A room's socket: says hello, and reconnects for as long as the guest has a place there.

/** Every room speaks at least once a second, so this much silence is a dead link. */
const SILENCE_MS = 2500;
/** A new link also needs its TCP, TLS and upgrade round trips. */
const FIRST_MESSAGE_MS = 5000;
/** Eager while a seat's grace can still be running, then gentle on a server that is down. */
const RETRY_MS = { first: 100, eager: 700, gentle: 4000 };
const EAGER_RETRIES = 30;
const OPEN = 1;
const REPLACED = 4410;
/** Bad token, not this guest's room, room not playing: no retry can help. */
const REFUSALS = [4401, 4404, 4409];

/**
 * `replaced` and `ended` are final. After `ended` the room is over or is not the guest's.
 * @typedef {'live' | 'reconnecting' | 'replaced' | 'ended'} Link
 */

/**
 * @typedef {object} SocketOptions
 * @property {string} url
 * @property {string} room
 * @property {string} token
 * @property {(link: Link) => void} onLink Called on each change.
 * @property {() => boolean} [isSuperseded] Whether another client took over while this one was cut off.
 * @property {(url: string) => WebSocket} [openSocket] Outside a browser, it must send an allowed `Origin`.
 */

/** @param {SocketOptions} options @param {(message: any) => void} onMessage */
export function connectRoom({ url, room, token, onLink, isSuperseded, openSocket = to => new WebSocket(to) }, onMessage) {
  /** @type {Link | null} */
  let link = null;
  /** @type {WebSocket | null} */
  let socket = null;
  /** @type {WebSocket | null} Stays open until replaced: if it was only slow, closing it would cost a drop. */
  let silent = null;
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  let timer;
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
    schedule(giveUp, FIRST_MESSAGE_MS);
  }

  /** @param {unknown} message */
  function receive(message) {
    retries = 0;
    silent?.close();
    silent = null;
    schedule(giveUp, SILENCE_MS);
    become('live');
    onMessage(message);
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
    /** Without a live link the message is dropped, never kept for later. @param {unknown} message */
    send(message) {
      if (link === 'live' && socket?.readyState === OPEN) socket.send(JSON.stringify(message));
    },
    /** For a room whose own message says that it is over. */
    end: () => finish('ended'),
    close,
  };
}
