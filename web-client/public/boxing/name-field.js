// The field in which a guest names themselves.

import { byId } from '../page/elements.js';
import { report, say, session } from './app.js';

const field = byId('name', HTMLInputElement);
let saving = Promise.resolve();

async function save() {
  const typed = field.value;
  const saved = await session.rename(typed);
  if (field.value === typed) field.value = saved;
}

/** Saves what is typed, after any save under way. Rejects when the name is refused. */
export const saveName = () => (saving = saving.then(save, save));

/** Shows the saved name, which the server makes up for a guest who gave none. */
export function showName() {
  if (document.activeElement !== field) field.value = session.name();
}

export function bindNameField() {
  showName();
  // Not on `change`: that comes as a button goes down, and the message's going would move the button away.
  field.addEventListener('input', () => say(''));
  field.addEventListener('change', () => saveName().catch(report));
  // Another tab's renaming must not be undone by this tab's next save.
  addEventListener('storage', showName);
}
