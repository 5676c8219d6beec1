// Chooses where each boxer stands, and in what pose, at a moment of the fight.

import { clamp, ease, lerp, ramp, snap, TURN } from '../../page/art/curves.js';
import { gauge } from './moment.js';
import { facing, SEATS } from '../../page/art/paint.js';
import { hinge, mix, POSES, PUNCHES, skeleton } from './poses.js';

/** @import { Definitions, Fight, Strike } from '../../wire.js' */
/** @import { Point } from '../../page/art/curves.js' */
/** @import { Moment } from './moment.js' */
/** @import { Pose, Skeleton } from './poses.js' */
/** @import { Shot } from './scene.js' */

/** @typedef {'calm' | 'fierce' | 'hurt' | 'panting' | 'out'} Face */

/**
 * @typedef {object} Actor
 * @property {0 | 1} seat
 * @property {number} x In the ring. The points below are from here, as if facing right.
 * @property {Skeleton} bones
 * @property {Face} face
 * @property {{ strike: Strike, age: number, aim: Point } | null} punch
 * @property {(strike: Strike) => Point} aim Where the glove of such a punch would stop.
 */

/** Each is drawn this far behind the rules' x, which leaves room for arms at the closest range. */
const SETBACK = 30;
const STRIDE = 46;
const ARM_BONE = 51;
/** The last part of a wind-up, in which the glove travels. */
export const RELEASE_TICKS = 1.6;
export const FLOORED_MS = 950;

/** @param {Moment} moment */
export const isDecision = ({ from }) => from.phase === 'over' && from.fighters.every(it => it.health > 0);

/** @param {Definitions} definitions @param {Strike} strike */
export const isBodyPunch = ({ punches }, strike) => punches[strike].blockedBy === 'low';

/** From 0 to 1, against the hardest punch. @param {Definitions} definitions @param {Strike} strike */
export const weightOf = ({ punches }, strike) =>
  punches[strike].damage / Math.max(...Object.values(punches).map(rule => rule.damage));

/** @param {Definitions} definitions @param {number} seat */
export const cornerX = ({ ringWidth, ropes }, seat) => (seat ? ringWidth - ropes - 10 : ropes + 10);

/** @param {Moment} moment @param {Definitions} definitions @param {number} seat */
export function placeOf(moment, definitions, seat) {
  const { from, clock } = moment;
  const corner = cornerX(definitions, seat);
  if (from.phase === 'break') return corner;
  if (isDecision(moment)) return corner + facing(seat) * 24;
  const x = gauge(moment, seat, 'x') - facing(seat) * SETBACK;
  const { countdownTicks } = definitions;
  return from.phase === 'countdown' ? lerp(corner, x, ease(clock, countdownTicks, countdownTicks * 0.25)) : x;
}

/** @param {Shot} shot @param {number[]} paces how briskly each seat walks, 0 to 1 @returns {Actor[]} */
export function cast(shot, paces) {
  const { moment, definitions } = shot;
  const places = SEATS.map(seat => placeOf(moment, definitions, seat));
  const bases = SEATS.map(seat => stance(shot, seat));
  return SEATS.map(seat => {
    const other = 1 - seat;
    // The target as it would stand if it neither slipped nor reeled, so that a glove does not follow it.
    const target = skeleton(acrossFrame(moment, state => punching(shot, state, other, bases[other], null)));
    /** @param {Strike} strike */
    const aim = strike => aimAt(shot, seat, strike, target, places[1] - places[0]);
    const pose = acrossFrame(moment, state => acting(shot, state, seat, bases[seat], aim));
    stride(pose, places[seat] * facing(seat), paces[seat], 1 - sitting(moment));
    const punch = punchAt(moment, moment.to, seat) ?? punchAt(moment, moment.from, seat);
    /** @type {Actor} */
    const actor = {
      seat,
      aim,
      x: places[seat],
      bones: skeleton(pose),
      face: faceOf(shot, seat),
      punch: punch && !isDecision(moment) ? { ...punch, aim: aim(punch.strike) } : null,
    };
    return shot.afterMs === null ? actor : { ...actor, ...finale(shot, actor, pose) };
  });
}

/** Both states are posed for the same instant, so they differ only where something new began.
 * @param {Moment} moment @param {(state: Fight) => Pose} poseIn */
const acrossFrame = ({ from, to, blend }, poseIn) => mix(poseIn(from), poseIn(to), blend);

/** @param {Moment} moment @param {Fight} state @param {number} seat */
function punchAt({ tick }, state, seat) {
  const { punch } = state.fighters[seat];
  const age = (punch?.age ?? 0) + tick - state.tick;
  return punch && age > 0 ? { strike: punch.strike, age } : null;
}

/** 1 on the stool, falling to 0 as the break ends. @param {Moment} moment */
const sitting = ({ from, clock }) => (from.phase === 'break' ? ease(clock, 2, 14) : 0);

/** Guard, bounce and breath. @param {Shot} shot @param {number} seat */
function stance({ moment, nowMs, reducedMotion }, seat) {
  const beat = (nowMs / 620 + seat * 0.37) * TURN;
  const breath = Math.sin(beat * 0.6);
  if (moment.from.phase === 'break') {
    const pose = mix(POSES.stance, POSES.seated, sitting(moment));
    pose.spine[0] += breath * 0.035;
    return pose;
  }
  const pose = acrossFrame(moment, state => {
    const { guard, exhausted } = state.fighters[seat];
    const tired = mix(POSES.winded, POSES.stance, 0.08 + breath * 0.08);
    if (guard === 'none') return exhausted ? tired : POSES.stance;
    return exhausted ? mix(POSES[guard], tired, 0.12) : POSES[guard];
  });
  const bounce = reducedMotion ? 1 : 2.6;
  pose.hip[0] += Math.sin(beat / 2) * bounce;
  pose.hip[1] += Math.sin(beat) * bounce;
  pose.spine[0] += breath * 0.015;
  pose.feet[2] += (1 - Math.sin(beat)) * 0.08;
  // The gloves trail the body's bounce.
  pose.rear[3] += Math.sin(beat - 1.4) * bounce;
  pose.lead[3] += Math.sin(beat - 2) * bounce;
  pose.lead[2] += Math.cos(beat / 2) * bounce;
  return pose;
}

/** Adds footwork. The feet follow from the boxer's place alone: one stays planted while the other steps.
 * @param {Pose} pose @param {number} forward the place, counted the way the boxer faces @param {number} pace
 * @param {number} standing 0 to 1 */
function stride(pose, forward, pace, standing) {
  pose.hip[1] += pace * 3;
  for (const [index, phase] of [
    [0, 0.5],
    [3, 0],
  ]) {
    const cycle = forward / STRIDE + phase;
    const part = cycle - Math.floor(cycle);
    const lift = Math.sin(ramp(part, 0, 0.5) * Math.PI) * pace;
    pose.feet[index] += (ease(part, 0, 0.5) - part - 0.25) * STRIDE * standing;
    pose.feet[index + 1] -= lift * 7;
    pose.feet[index + 2] += lift * 0.25;
  }
}

/** @param {Shot} shot @param {number} seat @param {Strike} strike @param {Skeleton} target
 * @param {number} apart as drawn @returns {Point} */
function aimAt({ moment, definitions }, seat, strike, target, apart) {
  const { range, blockedBy } = definitions.punches[strike];
  const [x, y] = isBodyPunch(definitions, strike) ? target.belly : target.head;
  const covered = acrossGuard(moment, 1 - seat, blockedBy);
  const front = lerp(x + (strike === 'uppercut' ? 28 : 40), target.lead.glove[0] + 30, covered);
  const beyond = Math.max(0, apart - 2 * SETBACK - range);
  return [apart - front - beyond - Math.min(16, beyond * 4), y + (strike === 'uppercut' ? 30 : 7)];
}

/** How far a guard is up, 0 to 1. @param {Moment} moment @param {number} seat @param {string} guard */
export const acrossGuard = ({ from, to, blend }, seat, guard) =>
  lerp(+(from.fighters[seat].guard === guard), +(to.fighters[seat].guard === guard), blend);

/** How deep a slip is, 0 to 1. @param {Shot} shot @param {Fight} state @param {number} seat */
export function slipDepth({ moment, definitions: { slipTicks } }, state, seat) {
  const { slip } = state.fighters[seat];
  const left = slip - (moment.tick - state.tick);
  return slip ? snap(left, slipTicks + 1, slipTicks - 1) * ease(left, -1, 1.5) : 0;
}

/** @param {Shot} shot @param {Fight} state @param {number} seat @param {Pose} base @param {Actor['aim']} aim */
function acting(shot, state, seat, base, aim) {
  const { moment } = shot;
  const punch = punchAt(moment, state, seat);
  const slipping = mix(base, POSES.slip, slipDepth(shot, state, seat));
  // Whichever began later, the punch or the blow taken, shows over the other.
  return punch && punch.age < (moment.impacts[1 - seat]?.age ?? 0)
    ? punching(shot, state, seat, reeling(shot, seat, slipping), aim)
    : reeling(shot, seat, punching(shot, state, seat, slipping, aim));
}

/** @param {Shot} shot @param {Fight} state @param {number} seat @param {Pose} base
 * @param {Actor['aim'] | null} aim */
function punching({ moment, definitions }, state, seat, base, aim) {
  const punch = punchAt(moment, state, seat);
  if (!punch) return base;
  const { strike, age } = punch;
  const { windupTicks, recoveryTicks } = definitions.punches[strike];
  const release = windupTicks - Math.min(RELEASE_TICKS, windupTicks / 2);
  const blow = aim ? aimed(strike, aim(strike), snap(age, windupTicks, windupTicks + 2)) : PUNCHES[strike].blow;
  if (age >= windupTicks) return mix(blow, base, ease(age, windupTicks + 1, windupTicks + recoveryTicks + 0.5));
  // Most of the wind-up shows at once, since that is when the opponent must read it.
  const coiled = mix(base, PUNCHES[strike].coil, 0.85 * snap(age, 0, 2.5) + 0.25 * ramp(age, 0, release));
  return mix(coiled, blow, ramp(age, release, windupTicks) ** 1.6);
}

/** The full stretch, stepping in as far as it takes to put the glove on a point.
 * @param {Strike} strike @param {Point} point @param {number} through the follow-through, 0 to 1 */
function aimed(strike, [x, y], through) {
  const { arm, reach, blow } = PUNCHES[strike];
  const pose = mix(blow, blow, 0);
  /** @type {Point} */
  const glove = [x + through * 9, y - (strike === 'uppercut' ? through * 34 : 0)];
  const lunge = clamp(x - reach - skeleton(pose)[arm].shoulder[0], -22, 110);
  pose.hip[0] += lunge;
  pose.hip[1] += Math.max(0, lunge) * 0.12;
  pose.feet[0] += Math.max(0, lunge - 18) * 0.9;
  pose.feet[3] += Math.max(0, lunge);
  const bones = skeleton(pose);
  const elbow = hinge(bones[arm].shoulder, glove, ARM_BONE, 1);
  pose[arm] = [...elbow, ...glove].map((value, index) => value - bones.chest[index % 2]);
  return pose;
}

/** @param {Shot} shot @param {number} seat @param {Pose} base */
function reeling({ moment, definitions }, seat, base) {
  const impact = moment.impacts[1 - seat];
  if (!impact) return base;
  const { strike, landing, age } = impact;
  const weight = weightOf(definitions, strike);
  const { stunTicks } = definitions.punches[strike];
  const hit = isBodyPunch(definitions, strike) ? POSES.bodyHit : strike === 'uppercut' ? POSES.chinHit : POSES.headHit;
  const jolt = snap(age, 0, 1.4) * ease(age, stunTicks + 3, stunTicks * 0.6);
  const pose = mix(base, hit, landing === 'landed' ? jolt * Math.min(1, 0.55 + weight) : 0);
  if (landing === 'blocked') {
    pose.hip[0] -= jolt * (5 + weight * 10);
    pose.spine[0] -= jolt * 0.1;
  }
  return pose;
}

/** @param {Shot} shot @param {number} seat @returns {Face} */
function faceOf({ moment: { from, impacts }, definitions }, seat) {
  const taken = impacts[1 - seat];
  if (taken?.landing === 'landed' && taken.age < definitions.punches[taken.strike].stunTicks + 2) return 'hurt';
  const { punch, exhausted } = from.fighters[seat];
  if (punch) return 'fierce';
  return exhausted || from.phase === 'break' ? 'panting' : 'calm';
}

/** The knockdown, and each boxer's answer to the result.
 * @param {Shot} shot @param {Actor} actor @param {Pose} last @returns {Partial<Actor>} */
function finale({ moment, definitions, result, afterMs, nowMs, reducedMotion }, { seat, x }, last) {
  const ms = afterMs ?? 0;
  const [mine, theirs] = [seat, 1 - seat].map(it => moment.from.fighters[it].health);
  /** @param {number} side */
  const roomBehind = side => {
    const place = placeOf(moment, definitions, side);
    return side ? definitions.ringWidth - place : place;
  };
  // Someone floored at the ropes slides forward to lie inside them, and the winner makes way.
  /** @param {number} side */
  const slide = side => Math.max(0, 225 - roomBehind(side)) * ease(ms, 250, FLOORED_MS);
  if (mine === 0) {
    const struck = mix(last, POSES.chinHit, ease(ms, 60, 380));
    const pose = mix(mix(struck, POSES.falling, ramp(ms, 320, 700)), POSES.down, ramp(ms, 660, FLOORED_MS) ** 1.5);
    pose.hip[1] -= Math.sin(ramp(ms, FLOORED_MS, FLOORED_MS + 240) * Math.PI) * 9;
    return { x: x + facing(seat) * slide(seat), bones: skeleton(pose), face: ms > 500 ? 'out' : 'hurt' };
  }
  const won = result?.winner === seat;
  const start = theirs === 0 ? FLOORED_MS + 150 : 150;
  const share = result ? ease(ms, start, start + 450) : 0;
  const pose = mix(isDecision(moment) ? POSES.stance : last, won ? POSES.victory : POSES.beaten, share);
  if (result?.winner === null) pose.spine[2] *= 1 - share;
  const pump = won && !reducedMotion ? Math.sin(nowMs / 170) * share : Math.sin(nowMs / 500) * 0.3;
  pose.hip[1] += pump * 2;
  pose.rear[3] += pump * 5;
  pose.lead[3] += pump * 5;
  return {
    x: theirs === 0 ? x - facing(seat) * slide(1 - seat) : x,
    bones: skeleton(pose),
    face: won ? 'fierce' : 'calm',
  };
}
