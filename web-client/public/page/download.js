// Hands a file to the browser's downloads.

import { make } from './elements.js';

/** The browser may read the blob only after its save dialog. */
const KEEP_MS = 60_000;

/** @param {Blob} blob @param {string} name */
export function download(blob, name) {
  const href = URL.createObjectURL(blob);
  make('a', { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), KEEP_MS);
}

/** @param {unknown} value @param {string} name Without `.json`. */
export function downloadJson(value, name) {
  download(new Blob([JSON.stringify(value)], { type: 'application/json' }), `${name}.json`);
}
