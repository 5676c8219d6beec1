// What each fighter did in a fight, counted from its states.

/** @import { Fight, Strike } from '../wire.js' */

/** @param {readonly Fight[]} states Every state, by tick. @param {number} seat */
export function countFight(states, seat) {
  const tally = () => ({ thrown: 0, landed: 0 });
  /** @type {Record<Strike, { thrown: number, landed: number }>} */
  const strikes = { jab: tally(), cross: tally(), hook: tally(), uppercut: tally() };
  const count = { strikes, damage: 0, blocked: 0, slipped: 0 };
  for (let tick = 1; tick < states.length; tick++) {
    const [before, now] = [states[tick - 1].fighters, states[tick].fighters];
    const [own, other] = [now[seat], now[1 - seat]];
    // A punch that is interrupted in its first tick shows in `thrown` only, with no kind.
    if (own.thrown > before[seat].thrown && own.punch) strikes[own.punch.strike].thrown += 1;
    if (own.landed > before[seat].landed && own.impact) strikes[own.impact.strike].landed += 1;
    count.damage += Math.max(0, own.dealt - before[seat].dealt);
    const faced = other.impact?.tick === tick ? other.impact.landing : null;
    if (faced === 'blocked' || faced === 'slipped') count[faced] += 1;
  }
  return count;
}
