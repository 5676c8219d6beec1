// Boxing's own words for punches and endings.

import { describeResult } from '../lib/result-words.js';

/** @import { Fight, MatchResult, Strike } from '../wire.js' */

/** @type {[Strike, string][]} */
export const STRIKE_NAMES = [['jab', 'Jab'], ['cross', 'Cross'], ['hook', 'Body hook'], ['uppercut', 'Uppercut']];

/** Each seat's points over the scored rounds. @param {Fight} state */
export const cardTotals = ({ cards }) => [0, 1].map(seat => cards.reduce((sum, card) => sum + card[seat], 0));

/** @param {MatchResult} result @param {Fight} state The last one. @param {readonly string[]} names @param {number | null} you */
export function describeFight(result, state, names, you) {
  const score = cardTotals(state).sort((a, b) => b - a).join('–');
  const ownReason = new Map([
    ['knockout', `By knockout in round ${state.round}.`],
    ['double_knockout', `Both fighters went down together in round ${state.round}.`],
    ['decision', result.outcome === 'draw' ? `The cards are level, ${score}.` : `By decision, ${score} on the cards.`],
  ]).get(result.reason);
  return describeResult(result, { names, you, ownReason });
}
