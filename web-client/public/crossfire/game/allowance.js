// Limits how often another player can make this tab do something.

/** @param {number} perSecond @returns {() => boolean} Spends one, if this second has any left. */
export function createAllowance(perSecond) {
  let sinceMs = -Infinity;
  let spent = 0;
  return () => {
    const nowMs = performance.now();
    if (nowMs - sinceMs >= 1000) [sinceMs, spent] = [nowMs, 0];
    return ++spent <= perSecond;
  };
}
