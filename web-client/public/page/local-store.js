// Small values that outlive the page, or last as long as the tab where storage is blocked or full.

const PREFIX = 'ringside.';

/** @type {Map<string, string>} What storage refused. */
const unsaved = new Map();

export const localStore = {
  /** @param {string} key */
  get(key) {
    try {
      return unsaved.get(key) ?? localStorage.getItem(PREFIX + key) ?? undefined;
    } catch {
      return undefined;
    }
  },
  /** @param {string} key @param {string} value */
  set(key, value) {
    try {
      localStorage.setItem(PREFIX + key, value);
      unsaved.delete(key);
    } catch {
      unsaved.set(key, value);
    }
  },
  /** Whether the value would be lost by a reload. @param {string} key */
  isUnsaved: key => unsaved.has(key),
};
