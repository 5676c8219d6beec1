// What the game says about a view, both in the picture and to a screen reader.

/** @import { View } from '../crossfire-rules.js' */

/** @param {View} view @param {number | null} place */
export const playerAt = (view, place) => view.players.find(player => player.place === place);

/** Best first. @param {View} view */
export const standings = view => view.players.toSorted((a, b) => b.score - a.score || a.place - b.place);

/** @param {number} ms */
export const seconds = ms => Math.max(1, Math.ceil(ms / 1000));

/** Who eliminated the viewer, while that is in the feed. @param {View} view */
export const nemesisOf = view => playerAt(view, view.feed.findLast(hit => hit.victim === view.me)?.by ?? null);

/** @param {NonNullable<View['result']>} result @param {number | null} me */
export function verdictOf({ outcome, winner, winnerName }, me) {
  if (outcome === 'void') return { headline: 'NO RESULT', sentence: 'The round was called off.' };
  if (outcome === 'draw') return { headline: 'DRAW', sentence: 'Time ran out.' };
  if (winner !== null && winner === me) return { headline: 'YOU WIN!', sentence: 'You win the round!' };
  return { headline: 'WINNER', sentence: `${winnerName} wins the round.` };
}
