// The field in which a guest names themselves: the page's `#name`.

import { byId } from './elements.js';

/** @import { GuestSession } from '../lib/guest-session.js' */
/** @import { Messages } from './messages.js' */

/**
 * @param {GuestSession} session
 * @param {Pick<Messages, 'say' | 'report'>} messages
 * @param {() => void} [onRenamed] Here or in another tab.
 */
export function bindNameField(session, { say, report }, onRenamed) {
  const field = byId('name', HTMLInputElement);
  let saving = Promise.resolve();

  async function save() {
    const typed = field.value;
    const saved = await session.rename(typed);
    if (field.value === typed) field.value = saved;
  }

  /** Saves what is typed, after any save under way. Rejects when the name is refused. */
  const saveName = () => (saving = saving.then(save, save));

  /** Shows the saved name, which the server makes up for a guest who gave none. */
  function showName() {
    if (document.activeElement !== field) field.value = session.name();
  }

  showName();
  // Not on `change`: that comes as a button goes down, and the message's going would move the button away.
  field.addEventListener('input', () => say(''));
  field.addEventListener('change', () => saveName().then(onRenamed, report));
  // Another tab's renaming must not be undone by this tab's next save.
  addEventListener('storage', () => {
    showName();
    onRenamed?.();
  });
  return { saveName, showName };
}
