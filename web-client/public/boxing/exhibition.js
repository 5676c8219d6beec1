// Two bots sparring, to look at while in a menu.

import { createBot, definitions } from './boxing-rules.js';
import { createLocalFight, randomSeed } from './local-fight.js';
import { reducedMotion } from './stage.js';

/** @import { Picture, Source } from './stage.js' */

const RESULT_MS = 4000;
/** Skips the countdown and the walk-in, so that the first picture is of a fight. */
const OPENING_MS = 5500;

function startFight() {
  const fight = createLocalFight([0, 1].map(seat => createBot('hard', seat, randomSeed())));
  for (let ms = -OPENING_MS; ms <= 0; ms += 100) fight.advance(ms);
  return fight;
}

/** @returns {Source} */
export function createExhibition() {
  let fight = startFight();
  let runningAtMs = 0;
  /** @type {Picture | null} */
  let picture = null;
  return nowMs => {
    if (picture && reducedMotion.matches) return picture;
    if (!fight.result()) runningAtMs = nowMs;
    else if (nowMs - runningAtMs > RESULT_MS) fight = startFight();
    const frame = fight.advance(nowMs);
    picture = { frame, definitions, names: ['Cyan bot', 'Magenta bot'], you: null, bot: null, notice: null, result: fight.result() };
    return picture;
  };
}
