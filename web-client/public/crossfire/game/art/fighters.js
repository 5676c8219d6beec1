// The eight fighters, one to a seat. Each has an outline and a face of its own, so that colour is never the only clue.

import { blend, fill, INK, oval, stroke, WHITE } from '../../../page/art/paint.js';
import { mix } from './palette.js';

/** @import { Pen, Sprites } from '../../../page/art/paint.js' */

/** Fighters are drawn with this radius, about their centre, and scaled to the rules' own. */
export const BODY = 20;

/** @typedef {[path: string, paint: string, width?: number]} Mark Filled, or stroked when it has a width. `own` is the fighter's colour. */
/** @typedef {{ kind: string, colour: string, head: string, behind: Mark[], over: Mark[], face: Mark[] }} Look */

/** @param {number} x @param {number} y @param {number} radius */
const disc = (x, y, radius, tall = radius) =>
  `M${x - radius} ${y}a${radius} ${tall} 0 1 0 ${2 * radius} 0a${radius} ${tall} 0 1 0 ${-2 * radius} 0Z`;

const ROUND = disc(0, 0, 19, 18);
const BONE = '#fff3d6';

/** Marks in `behind` and `face` are given for the right half, and mirrored. @type {Look[]} */
export const LOOKS = [
  {
    kind: 'pilot', colour: '#22e6ff', head: ROUND,
    behind: [['M16 -8H21Q24 -8 24 -4V4Q24 8 21 8H16Z', WHITE]],
    over: [['M-4 -12L0 -22H-5L4 -35L3 -26H9L2 -12Z', '#ffd84a']],
    face: [['M-1 -8H8Q14 -8 14 -1Q14 9 5 9H-1Z', '#0b1238'], ['M3 -1L10 -4V2Q6 4 3 2Z', '#9ff6ff']],
  },
  {
    kind: 'cat', colour: '#ff3df0', head: 'M0 -16Q17 -16 19 0L23 5L18 7Q14 18 0 18Q-14 18 -18 7L-23 5L-19 0Q-17 -16 0 -16Z',
    behind: [['M3 -14L19 -30Q22 -16 17 -5Z', 'own'], ['M10 -14L17 -22L16 -10Z', '#ffd0fb']],
    over: [],
    face: [['M2.5 0Q5 -7 14 -7Q14 3 2.5 0Z', '#fff59a'], ['M8.5 -5V0', INK, 2.2], ['M0 3.5H2.4L0 6.5Z', INK], ['M0 6Q2 11 6 8', INK, 1.5], ['M11 6L18 5M11 9L17 11', WHITE, 1]],
  },
  {
    kind: 'bull', colour: '#ffc933', head: 'M-12 -16H12Q19 -14 19 -2Q19 18 0 18Q-19 18 -19 -2Q-19 -14 -12 -16Z',
    behind: [['M12 -14Q25 -14 24 -30Q37 -10 17 -3Z', BONE]],
    over: [['M-8 -15Q-6 -23 -1 -19Q4 -24 8 -15Q0 -8 -8 -15Z', '#8a4a12']],
    face: [['M3 -3L12 -7Q13 1 6 0Z', WHITE], ['M2 -4L13 -9', INK, 2.4], [disc(7.5, -2.5, 1.7), INK], ['M-1 3H5Q11 3 11 9Q11 14 5 14H-1Z', '#ffe9b8'], [disc(5, 8, 1.6, 2), INK], ['M4 13Q5 20 0 20', INK, 4], ['M4 13Q5 20 0 20', WHITE, 1.8]],
  },
  {
    kind: 'alien', colour: '#6dff5c', head: 'M0 -17Q20 -17 20 -2Q19 10 7 17Q0 20 -7 17Q-19 10 -20 -2Q-20 -17 0 -17Z',
    behind: [['M7 -14Q8 -23 15 -26', INK, 5.5], ['M7 -14Q8 -23 15 -26', 'own', 2.2], [disc(16, -27, 4.5), '#f4ff8a']],
    over: [],
    face: [['M2 4Q2 -7 15 -8Q16 4 2 4Z', INK], [disc(10.5, -3.6, 2, 1.6), WHITE], ['M0 11H3', INK, 1.8]],
  },
  {
    kind: 'robot', colour: '#ff8a2b', head: 'M-13 -17H13L18 -12V13L14 17H-14L-18 13V-12Z',
    behind: [['M17 -7H24V7H17Z', '#c9c4e6'], ['M22 -7V-21', '#c9c4e6', 2.2], ['M-1 -22H7V-15H-1Z', '#c9c4e6']],
    over: [],
    face: [[disc(0, -4, 9), INK], [disc(0, -4, 6), '#ff3355'], [disc(0, -4, 2.6), WHITE], ['M-1 8H10V13.5H-1Z', INK], ['M2 9.6V12M6.5 9.6V12', BONE, 2.4]],
  },
  {
    kind: 'skull', colour: '#e9edff', head: 'M0 -19Q19 -19 19 -2Q19 8 11 10V16Q11 19 8 19H-8Q-11 19 -11 16V10Q-19 8 -19 -2Q-19 -19 0 -19Z',
    behind: [['M8 -12L19 -22Q18 -28 23 -27Q27 -27 26 -23Q30 -19 23 -18L12 -7Z', BONE], ['M8 10L19 18Q18 24 23 22Q27 22 25 18Q28 14 22 14L12 5Z', BONE]],
    over: [['M3 -18L6 -13L3 -10', INK, 1.4]],
    face: [['M2.5 -3L12 -7Q16 4 8 4Q3 4 2.5 -3Z', INK], [disc(8, -0.5, 1.7), '#ff5470'], ['M0 4L2.6 9H0Z', INK], ['M0 13V17M5 13V17', INK, 1.5]],
  },
  {
    kind: 'wizard', colour: '#a678ff', head: ROUND,
    behind: [],
    over: [['M-14 -11Q-8 -30 4 -35Q12 -36 18 -28Q9 -30 8 -25L14 -11Z', 'own'], ['M-27 -6Q0 -21 27 -6Q0 -2 -27 -6Z', 'own'], ['M-1 -25L1 -21L5 -20L1 -18L-1 -14L-3 -18L-7 -20L-3 -21Z', '#ffe86b', 0]],
    face: [['M-1 -5H14Q15 9 -1 10Z', '#170a38'], ['M3 1L11 -1.5Q10 5 3 3.5Z', '#ffe86b'], ['M-1 7Q7 5 12 9Q9 19 -1 23Z', WHITE]],
  },
  {
    kind: 'shark', colour: '#ff4d62', head: disc(0, 0, 20, 18),
    behind: [['M16 0Q26 4 29 14Q20 14 14 10Z', 'own']],
    over: [['M-8 -15Q-5 -31 9 -34Q5 -24 8 -15Q0 -12 -8 -15Z', 'own']],
    face: [['M-1 3Q8 3 14 0Q13 14 -1 14Z', INK], ['M0 3L2.4 8L4.8 2.6L7.4 7L9.4 1.8L12 4.6L13.4 .4ZM0 10L2.4 13.6L5 9.6L6.6 12.4L0 14Z', WHITE], ['M4 -5L13 -10Q14 -2 7 -3Z', WHITE], [disc(9.4, -5.4, 1.7), INK]],
  },
];

/** @param {number} seat */
export const lookOf = seat => LOOKS[seat % LOOKS.length];

/** @param {Pen} pen @param {string} colour */
const skin = (pen, colour) =>
  blend(pen.createLinearGradient(-8, -22, 8, 22), mix(colour, '#ffffff', 0.35), colour, mix(colour, '#2a0f5e', 0.5));

/** @param {Pen} pen @param {Mark[]} marks @param {string} colour @param {{ sides: number[], outlined: boolean }} style */
function paintMarks(pen, marks, colour, { sides, outlined }) {
  for (const [outline, paint, width] of marks) {
    for (const side of sides) {
      const path = new Path2D();
      path.addPath(new Path2D(outline), { a: side });
      const own = paint === 'own' ? skin(pen, colour) : paint;
      if (width) stroke(pen, own, width, path);
      else {
        if (outlined && width !== 0) stroke(pen, INK, 3.6, path);
        fill(pen, own, path);
      }
    }
  }
}

/**
 * Draws a head at the origin. The face is a layer of its own, which slides to where the fighter looks.
 * @param {Pick<Sprites, 'stamp'>} sprites @param {number} seat @param {readonly number[]} gaze Each part from -1 to 1.
 */
export function drawHead({ stamp }, seat, [gazeX, gazeY] = [0, 0]) {
  const { colour, head, behind, over, face } = lookOf(seat);
  stamp(`head ${seat}`, [-36, -40, 72, 68], pen => {
    pen.translate(36, 40);
    paintMarks(pen, behind, colour, { sides: [1, -1], outlined: true });
    paintMarks(pen, [[head, 'own']], colour, { sides: [1], outlined: true });
    stroke(pen, '#ffffff90', 2, new Path2D('M-14 -7Q-12 -13 -5 -14'));
    paintMarks(pen, over, colour, { sides: [1], outlined: true });
  });
  stamp(`face ${seat}`, [gazeX * 3.6 - 20, gazeY * 2.2 - 16, 40, 42], pen => {
    pen.translate(20, 16);
    paintMarks(pen, face, colour, { sides: [1, -1], outlined: false });
  });
}

/** A blaster in a fist, pointing right from the fighter's centre. @param {Sprites} sprites @param {number} seat */
export function drawBlaster({ stamp }, seat) {
  const { colour } = lookOf(seat);
  stamp(`blaster ${seat}`, [6, -12, 40, 28], pen => {
    pen.translate(-6, 12);
    paintMarks(pen, [
      ['M15 2H22L20 11H14Z', '#4b4378'],
      ['M30 -2.6H41V2.6H30Z', '#8f88bd'],
      ['M11 -3L14 -6H29L33 -3.5V4H11Z', '#dcd8f5'],
      ['M38 -4.4H42V4.4H38Z', colour],
      ['M17 -1.4H29', mix(colour, INK, 0.2), 2.6],
      [disc(19, 7, 4.6), 'own'],
    ], colour, { sides: [1], outlined: true });
  });
}

/** @param {Sprites} sprites @param {number} seat @param {number} x @param {number} y */
export function drawBoot({ stamp }, seat, x, y) {
  stamp(`boot ${seat}`, [x - 9, y - 7, 18, 14], pen => {
    oval(pen, 9, 7, 6.5, 4.4);
    stroke(pen, INK, 3.6);
    fill(pen, mix(lookOf(seat).colour, INK, 0.3));
  });
}
