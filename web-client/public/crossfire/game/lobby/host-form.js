// The form that opens an arena: its title and, where there is a choice, who runs it.

import { make } from '../../../page/elements.js';
import { plainText, TITLE_MAX } from '../plain-text.js';
import { MODE_NAMES } from './arena-list.js';

/** @import { Mode } from '../runtime.js' */

/** @type {[Mode, string][]} */
const MODES = [
  ['peer', 'Runs in your tab and ends when you leave. Players connect to you.'],
  ['server', 'Runs on the server, goes on without you and keeps replays.'],
];

/** Not `make`, whose result for an input is too complex for the type checker. @param {object} properties @returns {HTMLInputElement} */
const input = properties => Object.assign(document.createElement('input'), properties);

/** For an arena that is given no title. @param {string} name */
export const defaultTitle = name => plainText(`${name}’s arena`, TITLE_MAX);

/**
 * @param {Mode | undefined} preferred Absent when peer hosting is all there is.
 * @param {(mode: Mode, title: string) => void} onHost The title is empty when none was typed.
 * @param {HTMLElement} beside Shares the button's row.
 */
export function createHostForm(preferred, onHost, beside) {
  const title = input({ type: 'text', autocomplete: 'off', dir: 'auto', enterKeyHint: 'go' });
  // `maxlength` would count an emoji as two.
  const bound = () => {
    const letters = [...title.value.trimStart()];
    if (letters.length > TITLE_MAX) title.value = letters.slice(0, TITLE_MAX).join('');
  };
  title.addEventListener('input', event => /** @type {InputEvent} */ (event).isComposing || bound());
  title.addEventListener('compositionend', bound);

  const radios = MODES.map(([mode]) => input({ type: 'radio', name: 'cf-mode', value: mode, checked: mode === (preferred ?? 'peer') }));
  const choices = MODES.map(([mode, meaning], index) =>
    make('label', {}, radios[index], make('b', {}, MODE_NAMES[mode]), ' ', make('small', {}, meaning)),
  );

  const host = () => onHost(/** @type {Mode} */ (radios.find(radio => radio.checked)?.value), plainText(title.value, TITLE_MAX));
  // Not a <form>: a napplet's sandbox forbids submitting one.
  title.addEventListener('keydown', event => {
    if (event.key !== 'Enter' || event.isComposing) return;
    // The same press would go on to Cancel, which takes the focus.
    event.preventDefault();
    host();
  });
  const button = make('button', { type: 'button', className: 'cf-big cf-primary', onclick: host }, 'Host game');

  return {
    element: make(
      'div',
      { className: 'cf-host' },
      make('label', { className: 'cf-field' }, make('span', {}, 'Arena title'), title),
      preferred ? make('div', { className: 'cf-modes', role: 'radiogroup', ariaLabel: 'Who runs the arena' }, ...choices) : '',
      make('div', { className: 'cf-actions' }, button, beside),
    ),
    button,

    /** @param {string} name */
    setName(name) {
      title.placeholder = defaultTitle(name);
    },

    /** @param {Mode} mode */
    hostAs(mode) {
      for (const radio of radios) radio.checked = radio.value === mode;
      host();
    },
  };
}
