// Lets a gamepad move through the page's buttons and press them.

import { watchGamepads } from './gamepads.js';

const STEPS = new Map([['up', -1], ['left', -1], ['down', 1], ['right', 1]]);

/** @param {() => boolean} isInMenus false while the pad is playing the game */
export function bindGamepadMenus(isInMenus) {
  watchGamepads((button, isDown) => {
    if (!isDown || !isInMenus()) return;
    const focused = document.activeElement;
    const step = STEPS.get(button);
    // After this frame's polls, so that the press that closes a dialog is not also a move in the game.
    if (button === 'a' && focused instanceof HTMLElement) setTimeout(() => focused.click());
    if (!step) return;
    const scope = document.querySelector('dialog[open]') ?? document;
    const stops = [.../** @type {NodeListOf<HTMLElement>} */ (scope.querySelectorAll('a, button:enabled, summary, [type=radio]'))].filter(
      stop => stop === focused || stop.getClientRects().length > 0,
    );
    if (step < 0) stops.reverse();
    const onward = step > 0 ? Node.DOCUMENT_POSITION_FOLLOWING : Node.DOCUMENT_POSITION_PRECEDING;
    const next = stops.find(stop => focused && focused.compareDocumentPosition(stop) & onward) ?? stops[0];
    next?.focus(/** @type {FocusOptions} */ ({ focusVisible: true }));
  });
}
