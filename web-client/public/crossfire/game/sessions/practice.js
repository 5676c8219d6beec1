// A match against one bot, all in this tab.

import { keptUntil, randomSeed } from './seats.js';

/** @import { Session, Stay } from './session.js' */

const ACTOR = 'f'.repeat(64);

/** @param {Stay} stay @returns {Session} */
export function practise({ core, signal }) {
  const host = keptUntil(core.createHost(randomSeed()), signal);
  const me = keptUntil(core.createGuest(ACTOR), signal);
  host.attach(me);
  host.attach(keptUntil(core.createBot(randomSeed(), 'Bot'), signal));
  return {
    kind: 'practice',
    id: '',
    title: 'Practice',
    me,
    // Only frames move it on, so a hidden tab pauses it.
    frame(nowMs, controls) {
      host.advance(nowMs);
      return me.frame(nowMs, controls);
    },
    trouble: () => '',
  };
}
