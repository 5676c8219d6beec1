// What the boxers are made of: their colours, and the outline of each rigid part about its joint.

import { NEON } from '../../page/art/paint.js';

/** @import { Face } from './choreography.js' */

/** @typedef {[shade: string, base: string, light: string]} Tones */
/** @typedef {{ neon: string, skin: Tones, kit: Tones, trunks: Tones, hair: Path2D, crest: Path2D }} Look */

/** @param {string} outline in SVG path syntax */
const shape = outline => new Path2D(outline);

/** @type {Look[]} */
export const LOOKS = [
  {
    neon: NEON[0],
    skin: ['#4b2a3f', '#8d5444', '#b87a5a'],
    kit: ['#0a78b8', NEON[0], '#d2fbff'],
    trunks: ['#0b3f8f', '#1391dc', '#5fe0ff'],
    hair: shape('M-17 6C-23-2-25-12-22-19C-26-27-19-33-13-32C-10-39-2-38 1-36C7-40 14-36 15-33C22-32 23-24 20-19L8-17L3-9L2 6L9 15L15 18L22 18C23 30 12 32 5 27L-4 19L-3 7L-2-7L-9-7L-12 4Z'),
    crest: shape('M21-22L22-14Q0-16-21-7L-33 7L-37 1L-28-8L-41-7L-40-14L-23-15Q0-24 21-22Z'),
  },
  {
    neon: NEON[1],
    skin: ['#8c4a68', '#dc957e', '#f8c4a0'],
    kit: ['#a3139f', NEON[1], '#ffd9fb'],
    trunks: ['#5c0f7d', '#bd22c0', '#ff7df2'],
    hair: shape('M-17 7C-26-12-16-28 2-27C10-27 16-24 18-19L7-16L2-8L1 0L-2-7L-9-7L-12 4Z'),
    crest: shape('M19-18L27-33L15-30L16-45L5-35L-1-48L-7-34L-19-42L-17-28L-31-29L-22-17L-31-10L-20-6C-17-22 2-27 19-18Z'),
  },
];

export const TORSO = shape('M-23-6C-21-30-31-44-36-64C-39-82-28-92-11-102L12-100C22-92 34-89 38-75C41-63 36-55 31-50C27-36 25-24 24-6Z');
export const TORSO_LIT = shape('M-8-4C-6-26-15-40-20-58C-24-80-12-90 2-92L50-96V-4Z');
export const TORSO_SHINE = shape('M-10-78C-2-85 8-84 11-80V-68C4-65-6-68-10-78ZM18-81C26-84 33-79 35-70C29-66 22-67 18-69ZM4-47H12V-40H4ZM17-47H24L23-40H17ZM4-34H12V-28H5ZM16-34H22V-28H16Z');
export const MUSCLES = shape('M-14-62C-6-52 8-51 14-58C20-51 30-52 37-59M14-82V-22M2-37Q14-35 26-38M3-25Q14-23 24-26M-4-48Q-3-34 0-22M-12-89Q2-90 11-86M18-86L28-88');
export const SEAT = shape('M-25-14H26C30-2 30 10 24 20H-22C-31 10-30-2-25-14Z');
export const BELT = shape('M-25-21Q0-17 26-21L27-8Q0-4-27-8Z');
export const BADGE = shape('M6-17H18V-8H6Z');
export const HEAD = shape('M-19-6C-20-22-8-27 3-26C14-25 20-19 21-9L20-5L26 5L21 8L22 13L21 22C20 27 13 28 8 26L-6 18C-14 14-18 4-19-6Z');
export const HEAD_LIT = shape('M2-26C14-25 20-19 21-9L20-5L26 5L21 8L22 13L21 22C20 26 13 26 9 23L0 13L-2-8Z');
export const HEAD_SHINE = shape('M8-17L18-17L20-11L9-13ZM7 2L16 3L10 8ZM20-2L24 5L20 5Z');
export const EAR = shape('M-2-3C-6-8-12-4-10 2C-9 7-5 9-2 7');
export const GLOVE = shape('M-16-12C-10-21 8-23 18-16C27-8 26 10 17 17C8 22-8 20-16 12Z');
export const GLOVE_LIT = shape('M-14-10C-8-19 8-21 17-14C24-8 24 4 19 9C8 14-6 12-14 5Z');
export const GLOVE_SHINE = shape('M4-16C13-17 20-11 21-3C17-9 11-13 4-13Z');
export const THUMB = shape('M-11 3C-4-2 8-1 10 5C11 11 2 13-6 12');
export const CUFF = shape('M-28-11L-15-13V13L-28 11Z');
export const BOOT = shape('M-10-6H9C12 2 20 3 26 6C30 8 30 12 29 14H-12C-14 6-11 0-10-6Z');
export const SOLE = shape('M-11 12.5H28');
export const SHAFT = shape('M-27-11L-2-9V9L-27 11Z');
export const ANKLE = shape('M-6-9H2A9 9 0 0 1 2 9H-6Z');
export const LACES = shape('M-19-9V-4M-13-8.5V-3.5M-7-8V-3M-1-8V-3');
export const COLLAR = shape('M-26-9.5V9.5');
export const TRUNK = shape('M-4-19C10-22 26-22 42-21Q45 0 42 21C26 22 10 22-4 19C-18 12-18-12-4-19Z');
export const TRUNK_LIT = shape('M-4-18C10-21 26-21 41-20Q43-4 42 10L20 7L28 13L-4 9C-16 6-16-12-4-18Z');
export const TRUNK_SHINE = shape('M0-15L34-17L14-11L30-8L2-9Z');
export const TRUNK_TRIM = shape('M37-21H42Q45 0 42 21H37Q40 0 37-21Z');

/** @type {Record<Face, { white: Path2D, dark: Path2D, lines: Path2D }>} */
export const FACES = {
  calm: face('M9-6L18-4L17-1L10-2Z', 'M14.5-5H17.5V-1H14.5Z', 'M7-10L20-6M14 14L21 13'),
  fierce: face('M9-6L18-3L17-1L10-2ZM12 12L21 11V16L13 16Z', 'M14.5-4H17.5V-1H14.5Z', 'M7-12L20-5M11 11V17'),
  hurt: face('M15 11H21V14H15Z', 'M11 12L22 10L21 21L13 20Z', 'M9-7L17-3L9-1M9-11L19-12'),
  panting: face('M10-3H18L17-1H11Z', 'M14 12L22 11L21 19L15 18Z', 'M9-4H18M8-8L19-11'),
  out: face('', 'M15 12H22L21 18H16Z', 'M10-8L17-1M17-8L10-1'),
};

/** @param {string} white @param {string} dark @param {string} lines */
function face(white, dark, lines) {
  return { white: shape(white), dark: shape(dark), lines: shape(lines) };
}
