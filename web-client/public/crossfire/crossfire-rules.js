// Crossfire's rules, netcode and bot, as the server runs them. Importable in a browser and in Node.
//
// Hosting, or solo practice:                      As a guest:
//   const host = core.createHost(seed);             const me = core.createGuest(actor);
//   const me = core.createGuest(actor);             on a message: me.receive(payload, now)
//   host.attach(me);                                each frame:   draw(me.frame(now, controls))
//   host.attach(core.createBot(seed));              if no send is in flight: me.takeMessage(now)
//   on every wake-up: host.advance(now)
//   each frame: draw(me.frame(now, controls))
//   for peers: host.join, leave and receive; if no send is in flight, host.takeUpdate()
//
// Every `nowMs` is on one clock that never falls, such as `performance.now()`.

import { loadRules } from '../lib/rules-module.js';

/** @import { Rules } from '../lib/rules-module.js' */
/** @import { ArenaDefinitions, ArenaView, Event, MatchPlayer, MatchResult } from '../wire.js' */

/** @typedef {ArenaView} View */
/** @typedef {Awaited<ReturnType<typeof openCore>>} Core */
/** @typedef {Pick<Rules<unknown, unknown>, 'query'>} Module */

/**
 * @typedef {object} Controls
 * @property {number} moveX Rightward. Only the direction counts, so apply a stick's dead zone first.
 * @property {number} moveY Downward.
 * @property {number} aim Radians, as `Math.atan2(dy, dx)` gives them on screen.
 * @property {boolean} fire
 */

/**
 * @typedef {object} Guest
 * @property {string} actor
 * @property {(name: string) => void} setName Offered to a host in a tab; a server ignores it.
 * @property {(message: unknown, nowMs: number) => string | null} receive
 *   Takes the host's message. Returns why it was ignored, if it is malformed; never throws.
 * @property {(nowMs: number, controls?: Controls) => View} frame
 *   Applies the controls to the time since the last frame. A bot has its own controls.
 * @property {(nowMs: number) => object | null} takeMessage For the host, when one is due.
 * @property {() => number} corrections How often the host has contradicted the prediction.
 * @property {boolean} isBot
 * @property {() => void} free
 */

/**
 * @typedef {object} Host
 * @property {(actor: string, name?: string) => boolean} join
 *   Admits an actor, or sends a member a keyframe. False when the arena is full.
 * @property {(guest: Guest) => boolean} attach
 *   Joins a guest or bot of this tab. `advance` then carries its messages, and runs it if a bot.
 * @property {(actor: string) => void} leave
 * @property {() => string[]} members
 * @property {(actor: string, message: unknown) => string | null} receive
 *   Returns why the message was ignored, if it is malformed or not a member's; never throws.
 * @property {(nowMs: number) => void} advance Runs the ticks that are due.
 * @property {() => object | null} takeUpdate For every remote guest, when one is due.
 * @property {() => void} free Attached guests are freed separately.
 */

/**
 * @typedef {object} Recording What a round's receipt and log say.
 * @property {unknown} setup
 * @property {readonly Event[]} events
 * @property {number} ticks
 * @property {readonly MatchPlayer[]} players
 * @property {MatchResult | null} result Shown from the last tick on.
 * @property {number} [round]
 */

/**
 * @typedef {object} Playback
 * @property {(tick: number, seat?: number | null) => View} view
 *   At any tick, whole or not, in any order. `seat` becomes the view's `me`.
 * @property {() => void} free
 */

/** A hidden tab's timers fire once a second. Time beyond this is dropped, not caught up. */
const CATCH_UP_TICKS_MAX = 90;
/** The module refuses more too, but only after it has been copied in. */
const REQUEST_LENGTH_MAX = 1024;
const TURN = 1024;
const STILL = { moveX: 0, moveY: 0, aim: 0, fire: false };

/** A view's `aim` as an angle for a canvas. @param {number} aim */
export const radians = aim => (aim * 2 * Math.PI) / TURN;

/** @param {BufferSource} wasmBytes The contents of crossfire.wasm. */
export async function openCore(wasmBytes) {
  const rules = await loadRules(wasmBytes);
  /** @type {ArenaDefinitions} */
  const definitions = rules.query({ definitions: null });
  return {
    definitions,
    /** @param {number} seed */
    createHost: seed => createHost(rules, definitions, seed),
    /** @param {string} actor 64 hex digits, as the host knows this player. */
    createGuest: actor => wrapGuest(rules, definitions, actor, null),
    /** A guest that plays by itself. @param {number} seed @param {string} [name] @param {string} [actor] */
    createBot(seed, name = 'Bot', actor = (seed >>> 0).toString(16).padStart(64, '0')) {
      const bot = wrapGuest(rules, definitions, actor, seed);
      bot.setName(name);
      return bot;
    },
    /** @param {Recording} recording */
    createReplay: recording => createReplay(rules, recording),
  };
}

/**
 * A stored round under the module that it was played with. Throws if the log does not replay.
 * @param {Module & { ticksPerSecond: number }} rules
 * @param {Recording} recording
 * @returns {Playback}
 */
export function createReplay({ query, ticksPerSecond }, { setup, events, ticks, players, result, round = 1 }) {
  const names = players.map(({ seat, name }) => [seat, wellFormed(name)]);
  const handle = query({ newReplay: { setup, events, ticks, round, names, result } });
  return {
    view: (tick, seat = null) => query({ replayView: [handle, micros((tick * 1000) / ticksPerSecond), seat] }),
    free: () => void query({ free: handle }),
  };
}

/** @param {Module} rules @param {ArenaDefinitions} definitions @param {number} seed @returns {Host} */
function createHost({ query }, { capacity, ticksPerSecond }, seed) {
  const handle = query({ newHost: seed >>> 0 });
  /** @param {object | string} request */
  const call = request => query({ host: [handle, request] });
  /** @type {(string | null)[]} */
  const places = Array(capacity).fill(null);
  /** @type {Map<string, Guest>} */
  const attached = new Map();
  /** @type {number | undefined} */
  let ticked;

  /** @type {Host} */
  const host = {
    join(actor, name = '') {
      const place = places.indexOf(places.includes(actor) ? actor : null);
      if (place < 0) return false;
      call({ join: [place, actor, wellFormed(name)] });
      places[place] = actor;
      return true;
    },
    attach(guest) {
      const isIn = host.join(guest.actor);
      if (isIn) attached.set(guest.actor, guest);
      return isIn;
    },
    leave(actor) {
      const place = places.indexOf(actor);
      if (place < 0) return;
      call({ leave: place });
      places[place] = null;
      attached.delete(actor);
    },
    members: () => places.filter(actor => actor !== null),
    receive(actor, message) {
      const place = places.indexOf(actor);
      if (place < 0) return 'the sender is not a member';
      const request = text(message);
      return request.length > REQUEST_LENGTH_MAX ? 'the message is over 1 KiB' : call({ receive: [place, request] });
    },
    advance(nowMs) {
      for (const guest of attached.values()) {
        if (guest.isBot) guest.frame(nowMs);
        const message = guest.takeMessage(nowMs);
        if (message) host.receive(guest.actor, message);
      }
      const tick = Math.floor((nowMs * ticksPerSecond) / 1000);
      ticked ??= tick;
      if (tick <= ticked) return;
      call({ tick: Math.min(tick - ticked, CATCH_UP_TICKS_MAX) });
      ticked = tick;
      const update = call('takeLocalUpdate');
      if (update) attached.forEach(guest => guest.receive(update, nowMs));
    },
    takeUpdate: () => call('takeUpdate'),
    free: () => void query({ free: handle }),
  };
  return host;
}

/**
 * @param {Module} rules
 * @param {ArenaDefinitions} definitions
 * @param {string} actor
 * @param {number | null} botSeed
 * @returns {Guest}
 */
function wrapGuest({ query }, { walkDirections }, actor, botSeed) {
  const handle = query(botSeed === null ? { newGuest: actor } : { newBot: [actor, botSeed >>> 0] });
  /** @param {object | string} request */
  const call = (request, nowMs = 0) => query({ guest: [handle, micros(nowMs), request] });
  return {
    actor,
    isBot: botSeed !== null,
    setName: name => void call({ setName: wellFormed(name) }),
    receive: (message, nowMs) => call({ receive: text(message) }, nowMs),
    frame(nowMs, { moveX, moveY, aim, fire } = STILL) {
      const walk = moveX || moveY ? 1 + nearest(Math.atan2(moveY, moveX), walkDirections) : 0;
      return call({ frame: { walk, aim: nearest(aim, TURN), fire } }, nowMs);
    },
    takeMessage: nowMs => call('takeMessage', nowMs),
    corrections: () => call('corrections'),
    free: () => void query({ free: handle }),
  };
}

/** @param {number} angle Radians. @param {number} directions A power of two. */
const nearest = (angle, directions) => Math.round((angle * directions) / (2 * Math.PI)) & (directions - 1);

/** Rounded up, so that a whole tick is not read as the end of the one before. @param {number} ms */
const micros = ms => Math.max(0, Math.ceil(ms * 1000));

/** The module reads UTF-8, which has no half of a surrogate pair. @param {string} name */
const wellFormed = name => name.replace(/\p{Surrogate}/gu, '\uFFFD');

/** A peer's value as JSON, or as text that is refused if it is too deep to write. @param {unknown} message */
function text(message) {
  try {
    return JSON.stringify(message) ?? '';
  } catch {
    return '';
  }
}
