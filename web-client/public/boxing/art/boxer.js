// Paints a boxer over a skeleton: inked, shaded in flat tones, and rimmed with the seat's neon.

import { between, distance, heading, turned } from '../../page/art/curves.js';
import * as parts from './looks.js';
import { blend, facing, fill, GOLD, INK, NEON, oval, placed, stroke, trace, WHITE } from '../../page/art/paint.js';

/** @import { Actor, Face } from './choreography.js' */
/** @import { Point } from '../../page/art/curves.js' */
/** @import { Look, Tones } from './looks.js' */
/** @import { Pen, Sprites } from '../../page/art/paint.js' */
/** @import { Skeleton } from './poses.js' */

/** @typedef {[from: Point, to: Point, start: number, middle: number, end: number]} Bone with its radii */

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
  const coats = [
    [INK, 1, 1.8, 0],
    [rim, 1, 0, 0],
    [shade, 1, -0.7, 0.9],
    [base, 0.72, 0, 2.6],
    [light, 0.26, 0, 5.4],
  ];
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
  limb(
    pen,
    [
      [shoulder, deltoid, 16.5, 16, 12],
      [shoulder, elbow, 11, 14.5, 9.5],
      [elbow, wrist, 10, 11.5, 8],
    ],
    skin,
    neon,
  );
  placed(pen, glove, { angle }, () => {
    inked(pen, parts.CUFF, WHITE);
    inked(pen, parts.GLOVE, kit[0]);
    fill(pen, kit[1], parts.GLOVE_LIT);
    fill(pen, kit[2], parts.GLOVE_SHINE);
    stroke(pen, kit[0], 2, parts.THUMB);
  });
}

/** @param {Pen} pen @param {Skeleton['back']} leg @param {Look} look */
function paintLeg(pen, { socket, knee, ankle, tilt }, { skin, kit, trunks, neon }) {
  limb(
    pen,
    [
      [socket, knee, 16, 16.5, 11],
      [knee, ankle, 10.5, 12.5, 6],
    ],
    skin,
    neon,
  );
  placed(pen, ankle, { angle: tilt }, () => {
    inked(pen, parts.BOOT, kit[0]);
    stroke(pen, WHITE, 3.4, parts.SOLE);
  });
  placed(pen, ankle, { angle: heading(knee, ankle) }, () => {
    inked(pen, parts.SHAFT, kit[0]);
    fill(pen, kit[0], parts.ANKLE);
    stroke(pen, WHITE, 1.8, parts.LACES);
    stroke(pen, kit[1], 4, parts.COLLAR);
  });
  placed(pen, socket, { angle: heading(socket, knee) }, () => {
    inked(pen, parts.TRUNK, trunks[0]);
    fill(pen, trunks[1], parts.TRUNK_LIT);
    fill(pen, trunks[2], parts.TRUNK_SHINE);
    fill(pen, WHITE, parts.TRUNK_TRIM);
  });
}

/** @param {Pen} pen @param {Skeleton} bones @param {Look} look */
function paintTorso(pen, { hip, lean, twist }, { skin, neon }) {
  placed(pen, hip, { angle: lean }, () => {
    inked(pen, parts.TORSO, neon);
    pen.clip(parts.TORSO);
    pen.translate(2, 0.6);
    fill(pen, skin[0], parts.TORSO);
    // The chest turns away as the rear shoulder comes through.
    fill(pen, skin[1], parts.TORSO_LIT);
    pen.translate(twist * 16 - 2, 0);
    fill(pen, skin[2], parts.TORSO_SHINE);
    stroke(pen, skin[0], 1.8, parts.MUSCLES);
  });
}

/** @param {Pen} pen @param {Skeleton} bones @param {Look} look @param {Face} mood */
function paintHead(pen, { head, gaze }, { skin, neon, hair, crest }, mood) {
  placed(pen, head, { angle: gaze }, () => {
    placed(pen, [-2, 0], {}, () => inked(pen, parts.HEAD, neon));
    stroke(pen, INK, 1.8, parts.HEAD);
    fill(pen, skin[0], parts.HEAD);
    fill(pen, skin[1], parts.HEAD_LIT);
    fill(pen, skin[2], parts.HEAD_SHINE);
    placed(pen, [-1.4, -1.2], {}, () => fill(pen, neon, hair));
    fill(pen, '#1c1132', hair);
    stroke(pen, INK, 2.4, crest);
    fill(pen, neon, crest);
    fill(pen, skin[1], parts.EAR);
    const { white, dark, lines } = parts.FACES[mood];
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
  const look = parts.LOOKS[actor.seat];
  onActor(pen, actor, () => {
    glow(look.neon, bones.lead.glove, 52, 0.6);
    paintArm(pen, bones.lead, look);
    limb(pen, [[turned(bones.neck, bones.lean, -2, 8), bones.head, 14, 12, 12]], look.skin, look.neon);
    paintLeg(pen, bones.front, look);
    paintTorso(pen, bones, look);
    const pelvis = { angle: bones.lean * 0.8 };
    placed(pen, bones.hip, pelvis, () => inked(pen, parts.SEAT, look.trunks[1]));
    paintLeg(pen, bones.back, look);
    placed(pen, bones.hip, pelvis, () => {
      inked(pen, parts.BELT, WHITE);
      fill(pen, GOLD, parts.BADGE);
    });
    paintHead(pen, bones, look, actor.face);
  });
}

/** @param {Sprites} sprites @param {Actor} actor */
export function drawNearArm({ pen, glow }, actor) {
  const look = parts.LOOKS[actor.seat];
  onActor(pen, actor, () => {
    glow(look.neon, actor.bones.rear.glove, 46, 0.45);
    paintArm(pen, actor.bones.rear, look);
  });
}

/** Begins the boxer's whole shape as one path. @param {Pen} pen @param {Skeleton} bones */
export function silhouette(pen, { hip, chest, head, rear, lead, back, front }) {
  /** @type {Bone[]} */
  const bones = [
    [[hip[0], hip[1]], chest, 25, 28, 32],
    [head, head, 23, 23, 23],
  ];
  for (const { shoulder, elbow, glove } of [rear, lead]) {
    bones.push([shoulder, elbow, 14, 13, 10], [elbow, glove, 10, 11, 19]);
  }
  for (const { socket, knee, ankle, tilt } of [back, front]) {
    bones.push([socket, knee, 19, 19, 11], [knee, ankle, 11, 12, 8], [ankle, turned(ankle, tilt, 22, 9), 11, 8, 5]);
  }
  outline(pen, bones);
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
