// Dresses the game in the runtime's theme, when it has one.

import { paletteOf } from './art/palette.js';

/** @import { Napplet, Theme } from './runtime.js' */

/**
 * @param {Napplet['theme']} source @param {HTMLElement} frame
 * @returns {() => Theme | null} The current theme.
 */
export function followTheme(source, frame) {
  /** @type {Theme | null} */
  let current = null;
  let changed = false;

  /** @param {Theme | null} theme */
  function wear(theme) {
    current = theme;
    const { light, ...colours } = paletteOf(theme);
    frame.style.colorScheme = light ? 'light' : 'dark';
    for (const [name, colour] of Object.entries(colours)) frame.style.setProperty(`--${name}`, colour);
  }

  wear(null);
  source?.onChanged(theme => {
    changed = true;
    wear(theme);
  });
  source?.get().then(theme => changed || wear(theme), () => {});
  return () => current;
}
