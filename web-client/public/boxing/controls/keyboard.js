// The keyboard's controls. Keys go by position, so AZERTY and Cyrillic keyboards play alike.

import { isAsking } from '../../page/question.js';
import { isHeld } from './controls.js';

/** @import { Action, ControlState } from './controls.js' */

/** @type {Record<string, Action | undefined>} */
const KEYS = {
  KeyA: 'left', ArrowLeft: 'left',
  KeyD: 'right', ArrowRight: 'right',
  KeyW: 'high', ArrowUp: 'high', Space: 'high',
  KeyS: 'low', ArrowDown: 'low',
  KeyJ: 'jab', KeyK: 'cross', KeyL: 'hook', KeyI: 'uppercut',
  ShiftLeft: 'slip', ShiftRight: 'slip',
};

/** @param {ControlState} controls @param {AbortSignal} signal */
export function bindKeyboard(controls, signal) {
  addEventListener('keydown', event => {
    // macOS sends no keyup for a key that is let go under Command.
    if (event.metaKey) return controls.releaseAll();
    const action = KEYS[event.code];
    if (!action || event.ctrlKey || event.altKey || isAsking()) return;
    event.preventDefault();
    // Auto-repeat throws no punch, but does show that a key released by a blur is still down.
    if (!event.repeat || (isHeld(action) && !controls.actionOf(event.code))) controls.press(event.code, action);
  }, { signal });

  addEventListener('keyup', event => {
    // Firefox clicks the focused button when Space comes up.
    if (controls.actionOf(event.code)) event.preventDefault();
    controls.release(event.code);
  }, { signal });
}
