// What each fighter did in a fight, counted from its states.

/** @import { Fight } from '../wire.js' */

/** @param {readonly Fight[]} states Every state, by tick. @param {number} seat */
export function countFight(states, seat) {
  const count = { landed: { jab: 0, cross: 0, hook: 0, uppercut: 0 }, damage: 0, blocked: 0, slipped: 0 };
  for (let tick = 1; tick < states.length; tick++) {
    const [before, now] = [states[tick - 1].fighters, states[tick].fighters];
    const [own, other] = [now[seat], now[1 - seat]];
    if (own.landed > before[seat].landed && own.impact) count.landed[own.impact.strike] += 1;
    count.damage += Math.max(0, own.dealt - before[seat].dealt);
    const faced = other.impact?.tick === tick ? other.impact.landing : null;
    if (faced === 'blocked' || faced === 'slipped') count[faced] += 1;
  }
  return count;
}
