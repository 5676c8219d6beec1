// The lobby screen: host, join or practise, and hear why the last arena ended.

import { make, setText } from '../../../page/elements.js';
import { createArenaList } from './arena-list.js';
import { createHostForm } from './host-form.js';

/** @import { Mode } from '../runtime.js' */
/** @import { Ending } from '../sessions/endings.js' */
/** @import { Listing } from '../sessions/rooms.js' */

/**
 * @typedef {object} Options
 * @property {HTMLCanvasElement} poster
 * @property {Mode} [preferred] Absent when there is no server hosting.
 * @property {(() => Promise<Listing[]>)[]} sources
 * @property {(mode: Mode, title: string) => void} onHost
 * @property {(arena: Listing) => void} onJoin
 * @property {() => void} onPractice
 * @property {() => void} onCancel
 */

/** @param {string[]} names */
const keys = (...names) => names.map(name => make('kbd', {}, name));

/** @param {Options} options */
export function createLobby({ poster, preferred, sources, onHost, onJoin, onPractice, onCancel }) {
  const practice = make('button', { type: 'button', className: 'cf-big cf-gold', onclick: onPractice }, 'Practice');
  const form = createHostForm(preferred, onHost, practice);
  const arenas = createArenaList(sources, onJoin);
  const name = make('bdi');

  const message = make('p', { role: 'alert' });
  const offer = make('button', { type: 'button', onclick: () => form.hostAs('server') }, 'Host on the server');
  const notice = make('div', { className: 'cf-notice', hidden: true, tabIndex: -1 }, message, offer);

  const help = make(
    'div',
    { className: 'cf-help' },
    make('p', {}, 'Playing as ', name, '. First to seven eliminations wins.'),
    make('p', { className: 'cf-for-keys' }, make('span', {}, ...keys('W', 'A', 'S', 'D'), ' or arrows move'), ' ', make('span', {}, ...keys('Mouse'), ' aims'), ' ', make('span', {}, ...keys('Click'), ' or ', ...keys('Space'), ' fires')),
    make('p', { className: 'cf-for-touch' }, 'The left stick moves. The right stick aims and fires.'),
  );
  const start = make('div', { className: 'cf-start' }, form.element, help);
  const menu = make('div', { className: 'cf-menu' }, notice, start, arenas.element);

  const progress = make('p', { role: 'status' });
  const cancel = make('button', { type: 'button', className: 'cf-quiet', onclick: onCancel }, 'Cancel');
  const waiting = make('div', { className: 'cf-waiting', hidden: true }, make('div', {}, progress, cancel));
  const element = make('section', { className: 'cf-lobby', ariaLabel: 'Lobby' }, menu, waiting);

  /** @param {'idle' | 'waiting' | 'away'} state */
  function enter(state) {
    element.hidden = state === 'away';
    // During play, the arena is the page's only canvas.
    if (state === 'away') poster.remove();
    else start.prepend(poster);
    waiting.hidden = state !== 'waiting';
    menu.inert = state !== 'idle';
    notice.hidden = true;
    arenas.watch(state === 'idle');
  }

  enter('idle');
  return {
    element,
    hide: () => enter('away'),

    /** @param {string} text */
    wait(text) {
      enter('waiting');
      setText(progress, text);
      cancel.focus();
    },

    /** @param {Ending | null} ending */
    comeBack(ending) {
      enter('idle');
      if (!ending) return form.button.focus();
      offer.hidden = !preferred || !['declined', 'unreachable'].includes(ending.kind);
      notice.hidden = false;
      message.textContent = ending.message + (offer.hidden ? '' : ' Server-hosted arenas need no direct link: join one, or host your own.');
      notice.focus();
    },

    /** @param {string} text */
    setName(text) {
      setText(name, text);
      form.setName(text);
    },
  };
}
