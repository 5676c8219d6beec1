// The key poses of a boxer who faces right, and the skeleton that a pose gives.
// Lengths are ring units, the floor is at y = 0, and up is negative.

import { between, distance, heading, lerp, turned } from '../../page/art/curves.js';

/** @import { Strike } from '../../wire.js' */
/** @import { Point } from '../../page/art/curves.js' */

/**
 * @typedef {object} Pose
 * @property {number[]} hip x, y
 * @property {number[]} spine Forward lean, twist (1 brings the rear shoulder in front), nod.
 * @property {number[]} rear The near arm's elbow x, y and glove x, y, from the chest.
 * @property {number[]} lead The far arm's.
 * @property {number[]} feet The back foot's x, y and tilt, then the front foot's.
 */

const PLANTED = [-62, 0, 0.15, 42, 0, 0];
const PIVOTED = [-62, 0, 0.7, 60, 0, 0];

/** @param {number[]} hip @param {number[]} spine @param {number[]} rear @param {number[]} lead
 * @returns {Pose} */
const pose = (hip, spine, rear, lead, feet = PLANTED) => ({ hip, spine, rear, lead, feet });

export const POSES = {
  stance: pose([-8, -122], [0.12, 0, 0], [-26, 46, 22, 30], [36, 44, 66, 6]),
  high: pose([-10, -117], [0.18, 0.3, 0.25], [20, 22, 30, -32], [44, 16, 54, -42]),
  low: pose([-20, -108], [0.34, 0.15, -0.3], [-24, 42, 22, 54], [26, 36, 46, 66]),
  winded: pose([-24, -114], [0.62, 0.2, 0.1], [-14, 42, -4, 94], [16, 52, 26, 102]),
  slip: pose([-32, -99], [-0.42, 0.1, 0.6], [-10, 46, 32, 14], [46, 24, 58, -16], [-92, 0, 0, 42, 0, -0.3]),
  headHit: pose([-18, -122], [-0.3, -0.1, -0.5], [-40, 48, -4, 72], [52, 28, 84, 44], [-62, 0, 0, 42, 0, -0.3]),
  chinHit: pose([-12, -140], [-0.42, -0.2, -0.75], [-58, 40, -50, 92], [58, 22, 92, 54], [-46, -5, 0.7, 30, -12, 0.5]),
  bodyHit: pose([-40, -116], [0.78, 0.2, -0.15], [-38, 36, 4, 60], [24, 50, 16, 88], [-62, 0, 0.5, 36, 0, 0.3]),
  falling: pose([-44, -104], [-1.05, -0.2, -0.4], [0, 36, 50, 30], [42, -44, 90, -56], [20, -6, -0.5, 58, -48, -0.9]),
  down: pose([-70, -24], [-1.5, 0, -0.2], [22, 22, 76, 12], [-40, 6, -92, 12], [44, 4, -1.2, 16, -2, -0.1]),
  seated: pose([-14, -80], [0.2, 0.1, 0.1], [-6, 48, 46, 58], [34, 44, 78, 50], [30, 0, 0, 58, 0, 0]),
  victory: pose([-4, -131], [-0.06, -0.25, -0.3], [-58, -34, -56, -90], [58, -38, 62, -94], [-40, 0, 0, 34, 0, 0]),
  beaten: pose([-8, -130], [0.14, 0.1, 0.55], [-24, 46, -16, 100], [22, 48, 32, 100], [-32, 0, 0, 22, 0, 0]),
};

/**
 * Each punch's wind-up and full stretch. The striking arm is aimed, and so not given exactly;
 * `reach` is how far from its shoulder the glove lands best.
 * @type {Record<Strike, { arm: 'lead' | 'rear', reach: number, coil: Pose, blow: Pose }>}
 */
export const PUNCHES = {
  jab: {
    arm: 'lead', reach: 100,
    coil: pose([-14, -124], [-0.08, 0.2, 0.15], [-14, 44, 20, 2], [10, 26, 52, -18]),
    blow: pose([0, -122], [0.2, -0.3, 0], [-22, 42, 14, 0], [70, -10, 120, -30], [-62, 0, 0.4, 46, 0, 0]),
  },
  cross: {
    arm: 'rear', reach: 102,
    coil: pose([-24, -120], [-0.22, -0.3, 0.3], [-78, 0, -50, -42], [46, 34, 70, -4], [-62, 0, 0, 42, 0, -0.2]),
    blow: pose([4, -120], [0.36, 1, -0.2], [70, -10, 120, -30], [-14, 42, 26, 20], PIVOTED),
  },
  hook: {
    arm: 'rear', reach: 90,
    coil: pose([-14, -108], [0.22, -0.4, -0.15], [-72, 10, -80, 60], [40, 28, 48, -20], [-62, 0, 0.1, 42, 0, 0]),
    blow: pose([0, -102], [0.48, 0.95, -0.3], [40, 40, 96, 34], [14, 24, 40, -22], PIVOTED),
  },
  uppercut: {
    arm: 'rear', reach: 62,
    coil: pose([-26, -84], [0.42, -0.1, -0.45], [-34, 36, 14, 72], [42, 30, 54, -14], [-62, 0, 0.6, 42, 0, 0]),
    blow: pose([6, -116], [0.04, 0.85, -0.25], [62, 16, 84, -34], [-16, 42, 34, 44], [-62, 0, 0.9, 42, 0, 0]),
  },
};

/** A new pose, `share` of the way from one to the other. @param {Pose} from @param {Pose} to
 * @param {number} share @returns {Pose} */
export function mix(from, to, share) {
  /** @param {keyof Pose} part */
  const part = part => from[part].map((value, index) => lerp(value, to[part][index], share));
  return pose(part('hip'), part('spine'), part('rear'), part('lead'), part('feet'));
}

/** Where two bones of one length meet between their ends. Out of reach, they stretch.
 * @param {Point} root @param {Point} end @param {number} bone @param {1 | -1} side */
export function hinge(root, end, bone, side) {
  const bulge = Math.sqrt(Math.max(9, bone ** 2 - (distance(root, end) / 2) ** 2));
  return turned(between(root, end, 0.5), heading(root, end), 0, side * bulge);
}

/** @typedef {ReturnType<typeof skeleton>} Skeleton */

/** @param {Pose} pose */
export function skeleton({ hip, spine: [lean, twist, nod], rear, lead, feet }) {
  const chest = turned(hip, lean, 0, -78);
  const neck = turned(hip, lean, 3, -96);

  /** @param {number[]} arm @param {number} shoulderX */
  const arm = ([elbowX, elbowY, gloveX, gloveY], shoulderX) => ({
    shoulder: turned(chest, lean, shoulderX, 0),
    elbow: turned(chest, 0, elbowX, elbowY),
    glove: turned(chest, 0, gloveX, gloveY),
  });

  /** @param {number[]} foot @param {number} socketX */
  function leg([x, y, tilt], socketX) {
    const socket = turned(hip, lean / 2, socketX, 2);
    // A foot rolls over its toe or over its heel.
    const ankle = tilt > 0 ? turned([x + 24, y], tilt, -24, -14) : turned([x - 8, y], tilt, 8, -14);
    return { socket, knee: hinge(socket, ankle, 60, -1), ankle, tilt };
  }

  return {
    hip, lean, twist, chest, neck,
    head: turned(neck, lean + nod, 5, -22),
    gaze: lean + nod,
    belly: turned(hip, lean, 0, -40),
    rear: arm(rear, lerp(-22, 22, twist)),
    lead: arm(lead, lerp(22, -10, twist)),
    back: leg(feet.slice(0, 3), -8),
    front: leg(feet.slice(3), 8),
  };
}
