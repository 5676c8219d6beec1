// The page's button for opening a saved replay.

import { byId } from './elements.js';

/** @import { Messages } from './messages.js' */

/** @param {(file: File) => Promise<unknown>} open @param {Pick<Messages, 'say' | 'report'>} messages */
export function bindReplayPicker(open, { say, report }) {
  const picker = byId('file', HTMLInputElement);
  byId('open-file').addEventListener('click', () => picker.click());
  picker.addEventListener('change', () => {
    const [file] = picker.files ?? [];
    // So that choosing the same file again, once mended, is a change too.
    picker.value = '';
    say('');
    if (file) open(file).catch(report);
  });
}
