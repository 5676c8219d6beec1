// The private feedback form under a result.

import { byId, setText } from '../../page/elements.js';
import { archive, onPress } from '../app.js';

/** @param {string} room @param {AbortSignal} signal */
export function bindFeedback(room, signal) {
  const text = byId('feedback-text', HTMLTextAreaElement);
  const social = byId('feedback-social', HTMLInputElement);
  const status = byId('feedback-status');
  // Permission given for one match never carries over to another.
  [text.value, social.checked, byId('feedback', HTMLDetailsElement).open] = ['', false, false];
  setText(status, '');

  onPress(byId('feedback-send'), signal, async () => {
    if (!text.value.trim()) return setText(status, 'Write something first.');
    try {
      await archive.sendFeedback(room, { text: text.value, social: social.checked });
      if (!signal.aborted) setText(status, 'Sent. Thank you.');
    } catch (error) {
      if (!signal.aborted) setText(status, `Not sent. ${/** @type {Error} */ (error).message}`);
    }
  });
}
