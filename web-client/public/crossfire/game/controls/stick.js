// One touch stick. It belongs to the first finger that lands in its half of the arena, and comes to that finger.

import { make } from '../../../page/elements.js';

/** How far the knob goes, in an 88 px stick. */
const TRAVEL_PX = 34;
/** A resting thumb is never quite still. */
const DEAD_PX = 8;

/** @param {'move' | 'aim'} kind @param {string} caption */
export function createStick(kind, caption) {
  const knob = make('span', { className: 'cf-knob' });
  const element = make('div', { className: `cf-stick cf-${kind}`, role: 'img', ariaLabel: `${caption} stick` }, knob, make('small', {}, caption));
  /** @type {{ id: number, x: number, y: number } | null} Where the stick's centre is for this touch. */
  let finger = null;
  let tilt = [0, 0];

  /** @param {PointerEvent} event */
  function follow(event) {
    if (event.pointerId !== finger?.id) return;
    const [x, y] = [event.clientX - finger.x, event.clientY - finger.y];
    const reach = Math.hypot(x, y);
    tilt = reach < DEAD_PX ? [0, 0] : [x, y].map(part => part / Math.max(reach, TRAVEL_PX));
    knob.style.translate = `${tilt[0] * TRAVEL_PX}px ${tilt[1] * TRAVEL_PX}px`;
  }

  function release() {
    [finger, tilt] = [null, [0, 0]];
    element.style.translate = knob.style.translate = '';
    element.classList.remove('cf-held');
  }

  return {
    element,
    follow,
    release,
    tilt: () => tilt,
    isTilted: () => tilt.some(Boolean),
    isHeld: () => finger !== null,

    /** @param {PointerEvent} event */
    grab(event) {
      if (finger) return;
      const box = element.getBoundingClientRect();
      const [x, y] = [box.x + box.width / 2, box.y + box.height / 2];
      const [offX, offY] = Math.hypot(event.clientX - x, event.clientY - y) > box.width / 2 ? [event.clientX - x, event.clientY - y] : [0, 0];
      finger = { id: event.pointerId, x: x + offX, y: y + offY };
      element.style.translate = `${offX}px ${offY}px`;
      element.classList.add('cf-held');
      follow(event);
    },

    /** @param {PointerEvent} event */
    lift(event) {
      if (event.pointerId === finger?.id) release();
    },
  };
}
