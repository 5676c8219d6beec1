// Makes what other people typed safe to show: one bounded line.

export const NAME_MAX = 32;
export const TITLE_MAX = 48;

/** Controls and line breaks, and the direction overrides that would reverse the words around a name. */
const UNPRINTABLE = /[\p{Cc}\u2028\u2029\u202a-\u202e\u2066-\u2069]+/gu;

/** @param {unknown} value Anything but a string gives ''. @param {number} codePointsMax */
export function plainText(value, codePointsMax) {
  if (typeof value !== 'string') return '';
  const line = value.replace(UNPRINTABLE, ' ').replace(/\p{Cs}/gu, '').trim();
  return [...line].slice(0, codePointsMax).join('').trimEnd();
}
