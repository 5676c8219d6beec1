// Turns the runtime's three colours, or their absence, into all that the menus and the picture use.

import { lerp } from '../../../page/art/curves.js';
import { INK, NEON, WHITE } from '../../../page/art/paint.js';

/** @import { Pen } from '../../../page/art/paint.js' */
/** @import { Theme } from '../runtime.js' */

/** @typedef {ReturnType<typeof paletteOf>} Palette Every colour is `#rrggbb`. */

/** @param {string} colour */
const channels = colour => [1, 3, 5].map(at => parseInt(colour.slice(at, at + 2), 16));

/** @param {readonly number[]} values */
const hex = values => `#${values.map(value => Math.round(value).toString(16).padStart(2, '0')).join('')}`;

/** @param {string} from @param {string} to @param {number} share */
export function mix(from, to, share) {
  const target = channels(to);
  return hex(channels(from).map((value, index) => lerp(value, target[index], share)));
}

/** @param {string} colour */
function isLight(colour) {
  const [red, green, blue] = channels(colour);
  return 0.299 * red + 0.587 * green + 0.114 * blue > 140;
}

/** Any CSS colour, laid over a fallback that shows when it is none. @param {unknown} colour @param {string} fallback */
function solid(colour, fallback) {
  if (typeof colour !== 'string') return fallback;
  const pen = /** @type {Pen} */ (document.createElement('canvas').getContext('2d', { willReadFrequently: true }));
  for (const paint of [fallback, colour]) {
    pen.fillStyle = paint;
    pen.fillRect(0, 0, 1, 1);
  }
  return hex([...pen.getImageData(0, 0, 1, 1).data.slice(0, 3)]);
}

/** @param {Theme | null} [theme] */
export function paletteOf(theme) {
  const ground = solid(theme?.colors?.background, INK);
  const light = isLight(ground);
  const text = solid(theme?.colors?.text, light ? INK : WHITE);
  const primary = solid(theme?.colors?.primary, light ? '#0b62d6' : NEON[0]);
  const tint = theme?.colors ? primary : '#7a4dff';
  return {
    light,
    ground,
    text,
    primary,
    tint,
    onPrimary: isLight(primary) ? INK : '#ffffff',
    panel: light ? mix(ground, '#ffffff', 0.7) : mix(ground, tint, 0.09),
    raised: mix(ground, tint, light ? 0.08 : 0.18),
    line: mix(mix(ground, tint, 0.28), text, 0.1),
    muted: mix(mix(text, ground, 0.26), tint, 0.14),
    accent: light ? '#b5179e' : NEON[1],
    gold: light ? '#8a5a00' : '#ffd84a',
  };
}
