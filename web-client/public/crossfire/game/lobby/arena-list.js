// The list of open arenas, kept fresh while someone is looking at it.

import { delay } from '../../../lib/delay.js';
import { make, setText } from '../../../page/elements.js';

/** @import { Listing } from '../sessions/rooms.js' */

const POLL_MS = 5000;
/** However fast Refresh is pressed, this leaves most of an actor's 120 calls a minute for playing. */
const GAP_MS = 1000;

export const MODE_NAMES = { peer: 'Peer-hosted', server: 'Server-hosted' };

/** @param {Listing} arena */
const keyOf = ({ mode, id }) => `${mode} ${id}`;

let rowsMade = 0;

/** @param {(arena: Listing) => void} onJoin */
function createRow(onJoin) {
  const title = make('bdi', { className: 'cf-arena-title', id: `cf-arena-title-${++rowsMade}` });
  const id = make('span', { className: 'cf-arena-id' });
  const mode = make('span', { className: 'cf-tag' });
  const seats = make('span', { className: 'cf-seats', ariaHidden: 'true' });
  const occupancy = make('span', { className: 'cf-occupancy' });
  const join = make('button', { type: 'button' });
  join.setAttribute('aria-describedby', title.id);
  const element = make('li', {}, title, make('p', {}, mode, ' ', id), make('p', {}, seats, occupancy), join);
  return {
    element,
    /** @param {Listing} arena */
    show(arena) {
      const full = arena.occupancy >= arena.capacity;
      Object.assign(element.dataset, { room: arena.id, mode: arena.mode });
      setText(title, (title.title = arena.title));
      setText(id, `#${arena.id.slice(0, 8)}`);
      setText(mode, MODE_NAMES[arena.mode]);
      setText(occupancy, `${arena.occupancy}/${arena.capacity} players`);
      seats.style.setProperty('--taken', String(arena.occupancy / arena.capacity));
      setText(join, full ? 'Full' : 'Join');
      // Not `disabled`, which would drop the focus of someone waiting for a seat.
      join.ariaDisabled = String(full);
      join.onclick = full ? null : () => onJoin(arena);
    },
  };
}

/**
 * @param {(() => Promise<Listing[]>)[]} sources One that fails does not hide the others' arenas.
 * @param {(arena: Listing) => void} onJoin
 */
export function createArenaList(sources, onJoin) {
  /** @type {Map<string, ReturnType<typeof createRow>>} */
  const rows = new Map();
  const list = make('ul', { ariaLabel: 'Open arenas' });
  const status = make('p', { className: 'cf-list-status', role: 'status' });
  const refresh = make('button', { type: 'button', className: 'cf-quiet', onclick: () => void load(true) }, 'Refresh');
  const element = make('section', { className: 'cf-arenas' }, make('header', {}, make('h2', {}, 'Open arenas'), refresh), status, list);
  let watching = false;
  let loading = false;
  let askedAtMs = -Infinity;
  let timer = 0;

  /** @param {'loading' | 'error' | 'empty' | 'ready'} state @param {string} text */
  function report(state, text) {
    element.dataset.state = state;
    setText(status, text);
  }

  /** Rows keep their element and their order, so that no poll steals the focus. @param {Listing[]} arenas */
  function show(arenas) {
    const open = new Set(arenas.map(keyOf));
    for (const [key, row] of rows) {
      if (open.has(key)) continue;
      if (row.element.contains(document.activeElement)) refresh.focus();
      row.element.remove();
      rows.delete(key);
    }
    for (const arena of arenas) {
      const row = rows.get(keyOf(arena)) ?? createRow(onJoin);
      if (!row.element.parentNode) list.append(row.element);
      rows.set(keyOf(arena), row);
      row.show(arena);
    }
  }

  /** @param {boolean} announced A poll is silent, so that a screen reader is not interrupted every five seconds. */
  async function load(announced) {
    if (!watching || document.hidden) return;
    if (announced) report('loading', 'Looking for arenas…');
    if (loading) return;
    loading = true;
    clearTimeout(timer);
    await delay(askedAtMs + GAP_MS - performance.now());
    askedAtMs = performance.now();
    const answers = await Promise.allSettled(sources.map(source => source()));
    const arenas = answers.flatMap(answer => (answer.status === 'fulfilled' ? answer.value : []));
    show(arenas);
    if (answers.some(answer => answer.status === 'rejected')) {
      report('error', `${arenas.length ? 'Some arenas' : 'The arenas'} could not be loaded. Press Refresh to try again.`);
    } else if (arenas.length === 0) report('empty', 'No arenas are open. Host a game and others can drop in.');
    else report('ready', arenas.length === 1 ? '1 arena is open.' : `${arenas.length} arenas are open.`);
    loading = false;
    timer = setTimeout(load, Math.max(0, askedAtMs + POLL_MS - performance.now()), false);
  }

  document.addEventListener('visibilitychange', () => void load(!element.dataset.state));

  return {
    element,
    /** @param {boolean} wanted Whether the player is idle in the lobby. */
    watch(wanted) {
      watching = wanted;
      void load(true);
    },
  };
}
