// The on-screen buttons, each finger on its own.

import { isHeld } from './controls.js';

/** @import { Action, ControlState } from './controls.js' */

/** @param {EventTarget | null} target */
function actionAt(target) {
  const button = target instanceof Element ? target.closest('[data-action]') : null;
  return /** @type {Action | undefined} */ (button?.getAttribute('data-action') ?? undefined);
}

/** @param {ControlState} controls @param {HTMLElement} pad @param {AbortSignal} signal */
export function bindTouch(controls, pad, signal) {
  /** @param {PointerEvent} event */
  const finger = event => `pointer ${event.pointerId}`;

  pad.addEventListener('pointerdown', event => {
    const action = actionAt(event.target);
    if (action && event.button === 0) controls.press(finger(event), action);
  }, { signal });

  // A thumb slides between the held buttons without lifting. It never slides into a punch.
  addEventListener('pointermove', event => {
    const before = controls.actionOf(finger(event));
    if (!before || !isHeld(before)) return;
    const now = actionAt(document.elementFromPoint(event.clientX, event.clientY));
    if (now && now !== before && isHeld(now)) controls.press(finger(event), now);
  }, { signal });

  for (const type of /** @type {const} */ (['pointerup', 'pointercancel'])) {
    addEventListener(type, event => controls.release(finger(event)), { signal });
  }

  // Holding a guard is a long press, which would otherwise open the context menu.
  pad.addEventListener('contextmenu', event => event.preventDefault(), { signal });
}

/** Lights the buttons whose actions are down, on any device. @param {ControlState} controls @param {HTMLElement} pad */
export function lightButtons(controls, pad) {
  for (const button of pad.querySelectorAll('[data-action]')) {
    button.classList.toggle('down', controls.isDown(/** @type {Action} */ (actionAt(button))));
  }
}
