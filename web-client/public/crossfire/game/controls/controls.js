// Keys, mouse and touch sticks together, as the controls of one fighter.

import { bindKeyboard } from './keyboard.js';
import { createStick } from './stick.js';

/** @import { Controls } from '../../crossfire-rules.js' */

/** @param {HTMLElement} frame The whole game. @param {HTMLElement} field The arena's part of it. @param {AbortSignal} signal */
export function bindControls(frame, field, signal) {
  const options = { signal };
  const sticks = [createStick('move', 'Move'), createStick('aim', 'Aim and fire')];
  const [moveStick, aimStick] = sticks;
  /** @type {number[] | null} */
  let mouse = null;
  let mouseDown = false;
  /** A press shorter than a frame still fires. */
  let shotOwed = false;
  let aim = 0;
  const keyboard = bindKeyboard(frame, { onFire: () => (shotOwed = true), signal });

  field.append(moveStick.element, aimStick.element);
  signal.addEventListener('abort', () => sticks.forEach(stick => stick.element.remove()));
  field.classList.toggle('cf-touch', matchMedia('(pointer: coarse)').matches);

  /** @param {PointerEvent} event */
  function placeOf({ clientX, clientY }) {
    const { x, y } = field.getBoundingClientRect();
    return [clientX - x, clientY - y];
  }

  field.addEventListener('pointerdown', event => {
    const isFinger = event.pointerType !== 'mouse';
    field.classList.toggle('cf-touch', isFinger);
    field.setPointerCapture(event.pointerId);
    mouse = isFinger ? null : placeOf(event);
    if (isFinger) sticks[placeOf(event)[0] < field.clientWidth / 2 ? 0 : 1].grab(event);
    else if (event.button === 0) mouseDown = shotOwed = true;
  }, options);

  addEventListener('pointermove', event => {
    if (event.pointerType !== 'mouse') return sticks.forEach(stick => stick.follow(event));
    mouse = placeOf(event);
    // With a second button down, letting go of the first is only a move.
    mouseDown &&= (event.buttons & 1) === 1;
  }, options);

  for (const type of /** @type {const} */ (['pointerup', 'pointercancel'])) {
    addEventListener(type, event => {
      if (event.pointerType === 'mouse') mouseDown = false;
      else sticks.forEach(stick => stick.lift(event));
    }, options);
  }

  // None of these is followed by the release of what was held.
  function releaseAll() {
    keyboard.release();
    sticks.forEach(stick => stick.release());
    mouseDown = shotOwed = false;
  }
  addEventListener('blur', releaseAll, options);
  document.addEventListener('visibilitychange', releaseAll, options);
  addEventListener('keydown', event => event.metaKey && releaseAll(), options);
  addEventListener('contextmenu', event => {
    // A thumb that rests on a stick is a long press.
    if (sticks.some(stick => stick.isHeld())) event.preventDefault();
    else releaseAll();
  }, options);

  return {
    /** @param {readonly number[] | null} own Where the fighter is drawn, in CSS pixels. @returns {Controls} */
    read(own) {
      const [moveX, moveY] = moveStick.isTilted() ? moveStick.tilt() : keyboard.move();
      const fire = shotOwed || mouseDown || keyboard.isFiring() || aimStick.isTilted();
      shotOwed = false;
      if (aimStick.isTilted()) aim = Math.atan2(aimStick.tilt()[1], aimStick.tilt()[0]);
      else if (mouse && own) aim = Math.atan2(mouse[1] - own[1], mouse[0] - own[0]);
      // With nothing to aim by, a fighter faces the way that it walks.
      else if (!mouse && (moveX || moveY)) aim = Math.atan2(moveY, moveX);
      return { moveX, moveY, aim, fire };
    },
  };
}
