// Turns the browser's polled gamepads into presses and releases of named buttons.

/** In the order of the standard mapping, with an Xbox pad's names. */
const BUTTONS = /** @type {const} */ ([
  'a', 'b', 'x', 'y', 'lb', 'rb', 'lt', 'rt', 'back', 'start', 'ls', 'rs', 'up', 'down', 'left', 'right',
]);
/** Far enough that a worn stick's drift, or a sideways push that strays, does not count. */
const STICK_TILT = 0.55;

/** @typedef {typeof BUTTONS[number]} PadButton */

/** The left stick counts as the direction pad. @returns {Set<PadButton>} */
function pressedButtons() {
  /** @type {Set<PadButton>} */
  const pressed = new Set();
  // Some browsers offer gamepads only over HTTPS.
  for (const pad of navigator.getGamepads?.() ?? []) {
    if (!pad) continue;
    BUTTONS.forEach((name, index) => pad.buttons[index]?.pressed && pressed.add(name));
    const [x, y] = pad.axes;
    if (Math.abs(x) > STICK_TILT) pressed.add(x < 0 ? 'left' : 'right');
    if (Math.abs(y) > STICK_TILT) pressed.add(y < 0 ? 'up' : 'down');
  }
  return pressed;
}

/**
 * A button that is already down is not a press.
 * @param {(button: PadButton, isDown: boolean) => void} onChange
 * @param {AbortSignal} [signal]
 */
export function watchGamepads(onChange, signal) {
  let before = pressedButtons();
  requestAnimationFrame(function poll() {
    if (signal?.aborted) return;
    requestAnimationFrame(poll);
    const now = pressedButtons();
    for (const button of before) if (!now.has(button)) onChange(button, false);
    // A pad also reports to a window that is not in front.
    for (const button of now) if (!before.has(button) && document.hasFocus()) onChange(button, true);
    before = now;
  });
}
