// What the player is holding and has just tapped, whichever keys, fingers or pads did it.

/** @import { Controls, Strike } from '../../wire.js' */

/** @typedef {'left' | 'right' | 'high' | 'low' | Strike | 'slip'} Action */
/** @typedef {ReturnType<typeof createControls>} ControlState */

/** Whether an action lasts while it is held, rather than happening once. @param {Action} action */
export const isHeld = action => action === 'left' || action === 'right' || action === 'high' || action === 'low';

/** @param {() => void} onChange Called after each press and release. */
export function createControls(onChange) {
  /** @type {Map<string, Action>} By the key, finger or button that is down, oldest first. */
  const down = new Map();
  /** @type {Strike | null} */
  let strike = null;
  let slip = false;

  /** Of two opposites the later press wins, so rolling from key to key has no dead moment. @param {Action[]} pair */
  const latest = (...pair) => [...down.values()].findLast(action => pair.includes(action));

  return {
    /** @param {string} source @param {Action} action */
    press(source, action) {
      down.delete(source);
      down.set(source, action);
      if (action === 'slip') slip = true;
      else if (!isHeld(action)) strike ??= action;
      onChange();
    },
    /** @param {string} source */
    release(source) {
      if (down.delete(source)) onChange();
    },
    releaseAll() {
      if (down.size === 0 && !strike && !slip) return;
      down.clear();
      [strike, slip] = [null, false];
      onChange();
    },
    /** @param {string} source */
    actionOf: source => down.get(source),
    /** @param {Action} action */
    isDown: action => latest(action) !== undefined,
    /** The controls to apply now. A tap is in one answer only. @returns {Controls} */
    take() {
      const [walk, guard] = [latest('left', 'right'), latest('high', 'low')];
      /** @type {Controls} */
      const controls = { move: walk ? (walk === 'left' ? -1 : 1) : 0, guard: guard === 'high' || guard === 'low' ? guard : 'none', strike, slip };
      [strike, slip] = [null, false];
      return controls;
    },
  };
}
