// Bots fighting under the game's sign, to look at in the lobby.

import { randomSeed } from '../sessions/seats.js';
import { createStage, reducedMotion } from '../stage.js';

/** @import { Core, View } from '../../crossfire-rules.js' */
/** @import { Theme } from '../runtime.js' */

const BOTS = 6;
/** Half the display's rate is enough for a poster. */
const FRAME_MS = 30;
/** Skips the walk from the spawns, so that the first picture is of a fight. */
const OPENING_MS = 2400;

/** @param {Core} core @param {() => Theme | null} theme */
export function createPoster(core, theme) {
  const stage = createStage({ className: 'cf-poster', role: 'img', ariaLabel: 'Crossfire' });
  const host = core.createHost(randomSeed());
  const bots = Array.from({ length: BOTS }, () => core.createBot(randomSeed()));
  bots.forEach(bot => host.attach(bot));
  let fightMs = 0;
  let drawnAtMs = -Infinity;
  /** @type {{ size: string, theme: Theme | null } | null} */
  let drawn = null;

  /** @param {number} stepMs @returns {View} */
  function step(stepMs) {
    host.advance((fightMs += stepMs));
    return bots[0].frame(fightMs);
  }

  return {
    canvas: stage.canvas,
    /** @param {number} nowMs */
    frame(nowMs) {
      const isSame = drawn?.size === stage.size() && drawn.theme === theme();
      if (!stage.size() || (isSame && (reducedMotion.matches || nowMs - drawnAtMs < FRAME_MS))) return;
      while (fightMs < OPENING_MS) step(50);
      const view = step(Math.min(100, nowMs - drawnAtMs));
      [drawn, drawnAtMs] = [{ size: stage.size(), theme: theme() }, nowMs];
      stage.draw({ view: { ...view, me: null }, follow: view.me, definitions: core.definitions, theme: theme(), poster: true, nowMs });
    },
  };
}
