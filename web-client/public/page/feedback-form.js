// The private feedback form under a result.

import { byId, setText } from './elements.js';

/** @import { Messages } from './messages.js' */

const FORM = `
  <summary>Private feedback</summary>
  <div class="stack">
    <label class="hint" for="feedback-text">How was the game? Only the people who run this server read it.</label>
    <textarea id="feedback-text" rows="3" dir="auto"></textarea>
    <label class="check"><input id="feedback-social" type="checkbox">They may quote this on social media</label>
    <button id="feedback-send" class="quiet">Send feedback</button>
    <p id="feedback-status" class="status" role="status"></p>
  </div>`;

/**
 * Fills the page's `#feedback`.
 * @param {(feedback: { text: string, social: boolean }) => Promise<void>} send
 * @param {Messages['onPress']} onPress
 * @param {AbortSignal} signal
 * @param {{ open?: boolean }} [options] Whether it starts unfolded.
 */
export function bindFeedback(send, onPress, signal, { open = false } = {}) {
  // Made anew, so that permission given for one match never carries over to another.
  Object.assign(byId('feedback'), { innerHTML: FORM, open });
  const text = byId('feedback-text', HTMLTextAreaElement);
  const social = byId('feedback-social', HTMLInputElement);
  const status = byId('feedback-status');

  onPress(byId('feedback-send'), signal, async () => {
    if (!text.value.trim()) return setText(status, 'Write something first.');
    try {
      await send({ text: text.value, social: social.checked });
      if (!signal.aborted) setText(status, 'Sent. Thank you.');
    } catch (error) {
      if (!signal.aborted) setText(status, `Not sent. ${/** @type {Error} */ (error).message}`);
    }
  });
}
