// The page's `#message` line, and buttons whose failures are reported there.

import { ApiError } from '../lib/api.js';
import { byId, setText } from './elements.js';

/** @typedef {ReturnType<typeof createMessages>} Messages */

/** @param {Record<string, string>} [ownWords] The page's own, by problem code. */
export function createMessages(ownWords = {}) {
  /** @type {Record<string, string>} */
  const words = { unavailable: 'The server is unavailable for a moment. Try again shortly.', ...ownWords };

  /** Shows a message until the next screen or action. @param {string} text */
  function say(text) {
    setText(byId('message'), text);
    if (text) byId('message').scrollIntoView({ block: 'nearest' });
  }

  /** Shows why something failed. Leaving a screen is no failure. @param {unknown} error */
  function report(error) {
    if (error instanceof DOMException && error.name === 'AbortError') return;
    say((error instanceof ApiError && words[error.code]) || /** @type {Error} */ (error).message);
  }

  /**
   * Runs an action on each press of a button, one at a time, and reports its failure.
   * @param {HTMLElement} button @param {AbortSignal} signal @param {() => unknown} action
   */
  function onPress(button, signal, action) {
    button.addEventListener('click', async event => {
      event.preventDefault();
      if (button.ariaBusy) return;
      button.ariaBusy = 'true';
      say('');
      try {
        await action();
      } catch (error) {
        report(error);
      } finally {
        button.ariaBusy = null;
      }
    }, { signal });
  }

  return { say, report, onPress };
}
