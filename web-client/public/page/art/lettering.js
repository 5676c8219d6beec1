// Text: a neon alphabet for the game's own words, and the system's fonts for people's.

import { INK, WHITE, stroke } from './paint.js';

/** @import { Pen, Sprites } from './paint.js' */

const O = 'M1 0H3L4 1V5L3 6H1L0 5V1Z';
const P = 'M0 6V0H3L4 1V2.4L3 3.4H0';
const S = 'M4 .6L3.4 0H1L0 1V2L1 3H3L4 4V5L3 6H.6L0 5.4';

/** @type {Record<string, string>} Centre lines, 4 wide and 6 high. `^` and `_` are arrows. */
const GLYPHS = {
  A: 'M0 6V1.4L1.4 0H2.6L4 1.4V6M0 3.8H4', B: 'M0 3H3L4 4V5L3 6H0V0H2.8L3.7 .9V2.1L2.8 3',
  C: 'M4 0H1L0 1V5L1 6H4', D: 'M0 0H2.7L4 1.3V4.7L2.7 6H0Z', E: 'M4 0H0V6H4M0 3H3',
  F: 'M4 0H0V6M0 3H3', G: 'M3.8 0H1L0 1V5L1 6H4V3.2H2.4', H: 'M0 0V6M4 0V6M0 3H4', I: 'M0 0V6',
  J: 'M4 0V5L3 6H1L0 5', K: 'M0 0V6M4 0L1.4 3L4 6M0 3H1.4', L: 'M0 0V6H3.6',
  M: 'M0 6V0L2.4 3.4L4.8 0V6', N: 'M0 6V0L4 6V0', O, P, Q: `${O}M2.4 4.2L4 6.4`, R: `${P}M2.2 3.4L4 6`,
  S, T: 'M0 0H4M2 0V6', U: 'M0 0V5L1 6H3L4 5V0', V: 'M0 0L2 6L4 0', W: 'M0 0V6L2.4 2.8L4.8 6V0',
  X: 'M0 0L4 6M4 0L0 6', Y: 'M0 0L2 3.4L4 0M2 3.4V6', Z: 'M0 0H4L0 6H4',
  0: O, 1: 'M.8 1.2L2.4 0V6', 2: 'M0 1L1 0H3L4 1V2.2L0 5V6H4', 3: 'M0 0H4L2 2.6H3L4 3.6V5L3 6H.6L0 5.4',
  4: 'M3 6V0L0 4.2H4', 5: 'M4 0H0V2.6H3L4 3.6V5L3 6H0', 6: 'M3.4 0H1L0 1V5L1 6H3L4 5V3.6L3 2.6H0',
  7: 'M0 0H4L1.4 6', 8: 'M1 3L0 2V1L1 0H3L4 1V2L3 3H1L0 4V5L1 6H3L4 5V4L3 3',
  9: 'M.6 6H3L4 5V1L3 0H1L0 1V2.4L1 3.4H4', '!': 'M0 0V3.8M0 5.9V6', '.': 'M0 5.9V6', '-': 'M.6 3H3.4',
  '^': 'M0 2.6L2 0L4 2.6M2 0V6', _: 'M0 3.4L2 6L4 3.4M2 6V0', ' ': '',
};
/** @type {Record<string, number>} */
const WIDTHS = { I: 0, L: 3.4, M: 4.8, W: 4.8, '!': 0, '.': 0, ' ': 1.4 };
const SPACING = 2.1;
const SLANT = 0.2;

/** @param {string} text @param {number} size the height of a capital */
export function signWidth(text, size) {
  let width = -SPACING;
  for (const letter of text) width += (WIDTHS[letter] ?? 4) + SPACING;
  return (width * size) / 6;
}

/** Neon capitals, centred on a point; dark ones are plain print for a lit background.
 * @param {Sprites} sprites @param {string} text @param {number} x @param {number} y
 * @param {number} size @param {string} colour */
export function sign({ stamp }, text, x, y, size, colour) {
  const margin = size * 0.6;
  const [width, height] = [signWidth(text, size) + 2 * margin, size + 2 * margin];
  stamp(`${size}${colour}${text}`, [x - width / 2, y - height / 2, width, height], (pen, density) => {
    const path = new Path2D();
    let left = 3 * SLANT;
    for (const letter of text) {
      path.addPath(new Path2D(GLYPHS[letter]), { c: -SLANT, e: left });
      left += (WIDTHS[letter] ?? 4) + SPACING;
    }
    pen.transform(size / 6, 0, 0, size / 6, margin, margin);
    if (colour !== INK) {
      stroke(pen, INK, 2.1, path);
      pen.shadowColor = size > 30 ? colour : INK;
      pen.shadowBlur = size * 0.4 * density;
    }
    stroke(pen, colour, 1.2, path);
    if (size > 40) stroke(pen, WHITE, 0.42, path);
  });
}

/** @param {number} size */
const font = size => `700 ${size}px system-ui, "Segoe UI", Roboto, Arial, sans-serif`;

/** Text in any script, kept inside its box: made smaller, then narrower, then cut short.
 * @param {Sprites} sprites @param {string} text
 * @param {[x: number, y: number, width: number, height: number]} box
 * @param {'left' | 'center' | 'right'} align */
export function label({ stamp }, text, box, align, colour = WHITE) {
  const [, , width, height] = box;
  stamp(`${width} ${height}${align}${colour}${text}`, box, pen => {
    const room = width - 8;
    const size = height * 0.72;
    pen.font = font(size);
    pen.font = font(size * Math.max(0.8, Math.min(1, room / pen.measureText(text).width)));
    pen.textAlign = align;
    pen.textBaseline = 'middle';
    pen.fillStyle = colour;
    const x = { left: 4, center: width / 2, right: width - 4 }[align];
    pen.fillText(shorten(pen, text, room * 1.3), x, height * 0.53, room);
  });
}

/** @param {Pen} pen @param {string} text @param {number} width */
function shorten(pen, text, width) {
  // Whole graphemes, so that no accent or half of an emoji is left behind.
  const letters = Array.from(new Intl.Segmenter().segment(text), ({ segment }) => segment);
  while (letters.length > 1 && pen.measureText(text).width > width) {
    // From the middle, since a notice ends with the time that is left.
    const middle = Math.floor(letters.length / 2);
    letters.splice(middle, 1);
    text = letters.toSpliced(middle, 0, '…').join('');
  }
  return text;
}
