// A gamepad's controls.

import { watchGamepads } from '../../page/gamepads.js';
import { isAsking } from '../../page/question.js';

/** @import { PadButton } from '../../page/gamepads.js' */
/** @import { Action, ControlState } from './controls.js' */

/** @type {Partial<Record<PadButton, Action>>} */
const BUTTONS = {
  left: 'left', right: 'right',
  up: 'high', lb: 'high',
  down: 'low', lt: 'low',
  x: 'jab', y: 'cross', a: 'hook', b: 'uppercut',
  rb: 'slip', rt: 'slip',
};

/** @param {ControlState} controls @param {() => void} onStart @param {AbortSignal} signal */
export function bindGamepad(controls, onStart, signal) {
  watchGamepads((button, isDown) => {
    const action = BUTTONS[button];
    if (!isDown) controls.release(`pad ${button}`);
    else if (button === 'start') onStart();
    else if (action && !isAsking()) controls.press(`pad ${button}`, action);
  }, signal);
}
