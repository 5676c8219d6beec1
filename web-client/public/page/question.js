// Asks a yes-or-no question in a modal dialog.

import { make } from './elements.js';

/**
 * Escape, an aborted signal and a stray Enter all answer no.
 * @param {{ title: string, detail: string, yes: string, no: string, isYesUsual?: boolean }} words
 * @param {AbortSignal} [signal]
 * @returns {Promise<boolean>}
 */
export function ask({ title, detail, yes, no, isYesUsual }, signal) {
  const dialog = make(
    'dialog',
    { ariaLabel: title },
    make('h2', {}, title),
    make('p', {}, detail),
    make(
      'div',
      { className: 'row' },
      make('button', { className: isYesUsual ? '' : 'primary', onclick: () => dialog.close() }, no),
      make('button', { className: isYesUsual ? 'primary' : '', onclick: () => dialog.close('yes') }, yes),
    ),
  );
  const dismiss = () => dialog.close();
  signal?.addEventListener('abort', dismiss);
  document.body.append(dialog);
  dialog.showModal();
  return new Promise(resolve => {
    dialog.onclose = () => {
      signal?.removeEventListener('abort', dismiss);
      dialog.remove();
      resolve(dialog.returnValue === 'yes');
    };
  });
}

export const isAsking = () => document.querySelector('dialog[open]') !== null;
