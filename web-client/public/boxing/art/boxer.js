// Paints a boxer over a skeleton: inked, shaded in flat tones, and rimmed with the seat's neon.

import { between, distance, heading, turned } from './curves.js';
import { blend, facing, fill, GOLD, INK, NEON, oval, placed, stroke, trace, WHITE } from './paint.js';

/** @import { Actor, Face } from './choreography.js' */
/** @import { Point } from './curves.js' */
/** @import { Pen, Sprites } from './paint.js' */
/** @import { Skeleton } from './poses.js' */

/** @typedef {[shade: string, base: string, light: string]} Tones */
/** @typedef {{ neon: string, skin: Tones, kit: Tones, trunks: Tones, hair: Path2D, dye: Path2D }} Look */
/** @typedef {[from: Point, to: Point, start: number, middle: number, end: number]} Bone with its radii */

/** @param {string} outline */
const shape = outline => new Path2D(outline);

/** @type {Look[]} */
const LOOKS = [
  {
    neon: NEON[0],
    skin: ['#4b2a3f', '#8d5444', '#b87a5a'],
    kit: ['#0a78b8', NEON[0], '#d2fbff'],
    trunks: ['#0b3f8f', '#1391dc', '#5fe0ff'],
    hair: shape('M-18 6L-23-14L-22-36L19-39L20-19L8-17L3-9L1-1L-2-7L-9-7L-12 4ZM1 8L9 15L15 18L21 18L21 24C19 31 11 30 6 27L-4 19L-3 9Z'),
    dye: shape('M-22-36L19-39L19.4-32L-22-30Z'),
  },
  {
    neon: NEON[1],
    skin: ['#8c4a68', '#dc957e', '#f8c4a0'],
    kit: ['#a3139f', NEON[1], '#ffd9fb'],
    trunks: ['#5c0f7d', '#bd22c0', '#ff7df2'],
    hair: shape('M-17 7C-26-12-16-28 2-27C10-27 16-24 18-19L7-16L2-8L1 0L-2-7L-9-7L-12 4Z'),
    dye: shape('M19-18L27-33L15-30L16-45L5-35L-1-48L-7-34L-19-42L-17-28L-31-29L-22-17L-31-10L-20-6C-17-22 2-27 19-18Z'),
  },
];

const TORSO = shape('M-23-6C-21-30-31-44-36-64C-39-82-28-92-11-102L12-100C22-92 34-89 38-75C41-63 36-55 31-50C27-36 25-24 24-6Z');
const TORSO_LIT = shape('M-8-4C-6-26-15-40-20-58C-24-80-12-90 2-92L50-96V-4Z');
const TORSO_SHINE = shape('M-10-78C-2-85 8-84 11-80V-68C4-65-6-68-10-78ZM18-81C26-84 33-79 35-70C29-66 22-67 18-69ZM4-47H12V-40H4ZM17-47H24L23-40H17ZM4-34H12V-28H5ZM16-34H22V-28H16Z');
const MUSCLES = shape('M-14-62C-6-52 8-51 14-58C20-51 30-52 37-59M14-82V-22M2-37Q14-35 26-38M3-25Q14-23 24-26M-4-48Q-3-34 0-22M-12-89Q2-90 11-86M18-86L28-88');
const SEAT = shape('M-25-14H26C30-2 30 10 24 20H-22C-31 10-30-2-25-14Z');
const BELT = shape('M-25-21Q0-17 26-21L27-8Q0-4-27-8Z');
const BADGE = shape('M6-17H18V-8H6Z');
const HEAD = shape('M-19-6C-20-22-8-27 3-26C14-25 20-19 21-9L20-5L26 5L21 8L22 13L21 22C20 27 13 28 8 26L-6 18C-14 14-18 4-19-6Z');
const HEAD_LIT = shape('M2-26C14-25 20-19 21-9L20-5L26 5L21 8L22 13L21 22C20 26 13 26 9 23L0 13L-2-8Z');
const HEAD_SHINE = shape('M8-17L18-17L20-11L9-13ZM7 2L16 3L10 8ZM20-2L24 5L20 5Z');
const EAR = shape('M-2-3C-6-8-12-4-10 2C-9 7-5 9-2 7');
const GLOVE = shape('M-16-12C-10-21 8-23 18-16C27-8 26 10 17 17C8 22-8 20-16 12Z');
const GLOVE_LIT = shape('M-14-10C-8-19 8-21 17-14C24-8 24 4 19 9C8 14-6 12-14 5Z');
const GLOVE_SHINE = shape('M4-16C13-17 20-11 21-3C17-9 11-13 4-13Z');
const THUMB = shape('M-11 3C-4-2 8-1 10 5C11 11 2 13-6 12');
const CUFF = shape('M-28-11L-15-13V13L-28 11Z');
const BOOT = shape('M-10-6H9C12 2 20 3 26 6C30 8 30 12 29 14H-12C-14 6-11 0-10-6Z');
const SOLE = shape('M-11 12.5H28');

/** @type {Record<Face, { white: Path2D, dark: Path2D, lines: Path2D }>} */
const FACES = {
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

/** Begins the outline of some bones, thinned by `share`, grown by `grow`, and moved to the light.
 * @param {Pen} pen @param {Bone[]} bones */
function outline(pen, bones, share = 1, grow = 0, shift = 0) {
  pen.beginPath();
  for (const [from, to, ...radii] of bones) {
    const [start, middle, end] = radii.map(radius => radius * share + grow);
    const [angle, length] = [heading(from, to), distance(from, to)];
    const origin = [from[0] + shift * 0.8, from[1] - shift * 0.6];
    const swell = 2 * middle - (start + end) / 2;
    pen.moveTo(...turned(origin, angle, 0, start));
    pen.arc(origin[0], origin[1], start, angle + Math.PI / 2, angle - Math.PI / 2);
    pen.quadraticCurveTo(...turned(origin, angle, length * 0.42, -swell), ...turned(origin, angle, length, -end));
    pen.arc(...turned(origin, angle, length, 0), end, angle - Math.PI / 2, angle + Math.PI / 2);
    pen.quadraticCurveTo(...turned(origin, angle, length * 0.42, swell), ...turned(origin, angle, 0, start));
  }
}

/** Bones are painted together, tone by tone, so that their joint has no seam.
 * @param {Pen} pen @param {Bone[]} bones @param {Tones} tones @param {string} rim */
function limb(pen, bones, [shade, base, light], rim) {
  /** @type {[string, number, number, number][]} */
  const coats = [[INK, 1, 1.8, 0], [rim, 1, 0, 0], [shade, 1, -0.7, 0.9], [base, 0.72, 0, 2.6], [light, 0.26, 0, 5.4]];
  for (const [paint, share, grow, shift] of coats) {
    outline(pen, bones, share, grow, shift);
    fill(pen, paint);
  }
}

/** @param {Pen} pen @param {Path2D} path @param {string} paint */
function inked(pen, path, paint) {
  stroke(pen, INK, 3.6, path);
  fill(pen, paint, path);
}

/** @param {Pen} pen @param {Skeleton['rear']} arm @param {Look} look */
function paintArm(pen, { shoulder, elbow, glove }, { skin, kit, neon }) {
  const angle = heading(elbow, glove);
  const wrist = turned(glove, angle, -18, 0);
  const deltoid = between(shoulder, elbow, 0.24);
  limb(pen, [[shoulder, deltoid, 15.5, 15.5, 13], [shoulder, elbow, 11, 14, 9.5], [elbow, wrist, 10, 11.5, 8]], skin, neon);
  placed(pen, glove, { angle }, () => {
    inked(pen, CUFF, WHITE);
    inked(pen, GLOVE, kit[0]);
    fill(pen, kit[1], GLOVE_LIT);
    fill(pen, kit[2], GLOVE_SHINE);
    stroke(pen, kit[0], 2, THUMB);
  });
}

/** @param {Pen} pen @param {Skeleton['back']} leg @param {Look} look */
function paintLeg(pen, { socket, knee, ankle, tilt }, { skin, kit, trunks, neon }) {
  limb(pen, [[socket, knee, 16, 16.5, 11], [knee, ankle, 10.5, 12.5, 6]], skin, neon);
  placed(pen, ankle, { angle: tilt }, () => {
    inked(pen, BOOT, kit[0]);
    stroke(pen, WHITE, 3.4, SOLE);
  });
  placed(pen, ankle, { angle: heading(knee, ankle) }, () => {
    inked(pen, SHAFT, kit[0]);
    fill(pen, kit[0], ANKLE);
    stroke(pen, WHITE, 1.8, LACES);
    stroke(pen, kit[1], 4, COLLAR);
  });
  placed(pen, socket, { angle: heading(socket, knee) }, () => {
    inked(pen, TRUNK, trunks[0]);
    fill(pen, trunks[1], TRUNK_LIT);
    fill(pen, trunks[2], TRUNK_SHINE);
    fill(pen, WHITE, TRUNK_TRIM);
  });
}

const SHAFT = shape('M-27-11L-2-9V9L-27 11Z');
const ANKLE = shape('M-6-9H2A9 9 0 0 1 2 9H-6Z');
const LACES = shape('M-19-9V-4M-13-8.5V-3.5M-7-8V-3M-1-8V-3');
const COLLAR = shape('M-26-9.5V9.5');
const TRUNK = shape('M-4-19C10-22 26-22 42-21Q45 0 42 21C26 22 10 22-4 19C-18 12-18-12-4-19Z');
const TRUNK_LIT = shape('M-4-18C10-21 26-21 41-20Q43-4 42 10L20 7L28 13L-4 9C-16 6-16-12-4-18Z');
const TRUNK_SHINE = shape('M0-15L34-17L14-11L30-8L2-9Z');
const TRUNK_TRIM = shape('M37-21H42Q45 0 42 21H37Q40 0 37-21Z');

/** @param {Pen} pen @param {Skeleton} bones @param {Look} look */
function paintTorso(pen, { hip, lean, twist }, { skin, neon }) {
  placed(pen, hip, { angle: lean }, () => {
    inked(pen, TORSO, neon);
    pen.clip(TORSO);
    pen.translate(2, 0.6);
    fill(pen, skin[0], TORSO);
    // The chest turns away as the rear shoulder comes through.
    pen.translate(twist * 16 - 2, 0);
    fill(pen, skin[1], TORSO_LIT);
    fill(pen, skin[2], TORSO_SHINE);
    stroke(pen, skin[0], 1.8, MUSCLES);
  });
}

/** @param {Pen} pen @param {Skeleton} bones @param {Look} look @param {Face} mood */
function paintHead(pen, { head, gaze }, { skin, neon, hair, dye }, mood) {
  placed(pen, head, { angle: gaze }, () => {
    inked(pen, HEAD, skin[0]);
    fill(pen, skin[1], HEAD_LIT);
    fill(pen, skin[2], HEAD_SHINE);
    stroke(pen, neon, 1.6, hair);
    fill(pen, '#1d1230', hair);
    inked(pen, dye, neon);
    fill(pen, skin[1], EAR);
    const { white, dark, lines } = FACES[mood];
    const [under, over] = mood === 'hurt' ? [dark, white] : [white, dark];
    for (const part of [under, over]) fill(pen, part === white ? WHITE : INK, part);
    stroke(pen, INK, 2.4, lines);
  });
}

/** Draws in the boxer's own axes. @param {Pen} pen @param {Actor} actor @param {() => void} draw */
export const onActor = (pen, { x, seat }, draw) => placed(pen, [x, 0], { flip: facing(seat) }, draw);

/** All but the near arm, which goes over the opponent too. @param {Sprites} sprites @param {Actor} actor */
export function drawBody({ pen, glow }, actor) {
  const { bones } = actor;
  const look = LOOKS[actor.seat];
  onActor(pen, actor, () => {
    glow(look.neon, bones.lead.glove, 52, 0.6);
    paintArm(pen, bones.lead, look);
    limb(pen, [[turned(bones.neck, bones.lean, -2, 8), bones.head, 14, 12, 12]], look.skin, look.neon);
    paintLeg(pen, bones.front, look);
    paintTorso(pen, bones, look);
    const pelvis = { angle: bones.lean * 0.8 };
    placed(pen, bones.hip, pelvis, () => inked(pen, SEAT, look.trunks[1]));
    paintLeg(pen, bones.back, look);
    placed(pen, bones.hip, pelvis, () => {
      inked(pen, BELT, WHITE);
      fill(pen, GOLD, BADGE);
    });
    paintHead(pen, bones, look, actor.face);
  });
}

/** @param {Sprites} sprites @param {Actor} actor */
export function drawNearArm({ pen, glow }, actor) {
  const look = LOOKS[actor.seat];
  onActor(pen, actor, () => {
    glow(look.neon, actor.bones.rear.glove, 46, 0.45);
    paintArm(pen, actor.bones.rear, look);
  });
}

/** Begins the boxer's whole shape as one path. @param {Pen} pen @param {Skeleton} bones */
export function silhouette(pen, { hip, chest, head, rear, lead, back, front }) {
  /** @type {Bone[]} */
  const parts = [[[hip[0], hip[1]], chest, 25, 28, 32], [head, head, 23, 23, 23]];
  for (const { shoulder, elbow, glove } of [rear, lead]) {
    parts.push([shoulder, elbow, 14, 13, 10], [elbow, glove, 10, 11, 19]);
  }
  for (const { socket, knee, ankle, tilt } of [back, front]) {
    parts.push([socket, knee, 19, 19, 11], [knee, ankle, 11, 12, 8], [ankle, turned(ankle, tilt, 22, 9), 11, 8, 5]);
  }
  outline(pen, parts);
}

/** The shadow and the reflection in the polished floor. @param {Sprites} sprites @param {Actor} actor */
export function drawReflection({ pen, glow }, actor) {
  const neon = NEON[actor.seat];
  onActor(pen, actor, () => {
    glow(neon, [actor.bones.belly[0], 0], 170, 0.4, 0.2);
    oval(pen, actor.bones.hip[0], 1, 78, 8);
    fill(pen, `${INK}70`);
    pen.scale(1, -0.6);
    silhouette(pen, actor.bones);
    fill(pen, blend(pen.createLinearGradient(0, 0, 0, -66), `${neon}66`, `${neon}00`));
  });
}

/** @param {Pen} pen @param {number} x @param {number} seat */
export function drawStool(pen, x, seat) {
  placed(pen, [x - facing(seat) * 16, 0], {}, () => {
    trace(pen, [-26, 0], [-17, -54], [17, -54], [26, 0], [22, -22], [-22, -22]);
    stroke(pen, '#5b5290', 5);
    trace(pen, [-25, -56], [25, -56]);
    stroke(pen, NEON[seat], 9);
  });
}
