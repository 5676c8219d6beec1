// A match's result in plain words.

/** @import { MatchResult } from '../wire.js' */

const VOID_CAUSES = new Map([
  ['setup_failed', 'A player did not connect, so the match never started.'],
  ['both_absent', 'Both players lost their connection.'],
  ['rules_changed', 'The rules were updated during the match.'],
  ['server_restart', 'The server restarted during the match.'],
  ['stall', 'The server froze for too long to carry on fairly.'],
  ['storage_unavailable', 'The server could not save the match.'],
  ['internal_error', 'The server hit an error.'],
  ['closed', 'The operator closed the room.'],
]);

/**
 * @param {MatchResult} result
 * @param {object} match
 * @param {readonly string[]} match.names By seat.
 * @param {number | null} match.you The reader's seat.
 * @param {string} [match.ownReason] The game's sentence, for an ending that its own rules decided.
 */
export function describeResult({ outcome, winner, reason }, { names, you, ownReason = '' }) {
  if (outcome === 'void') {
    return { headline: 'No contest', reason: `${VOID_CAUSES.get(reason) ?? 'The match was stopped.'} Nobody wins or loses.` };
  }
  if (winner === null) return { headline: 'Draw', reason: ownReason };
  const headline = you === null ? `${names[winner]} wins` : winner === you ? 'You win' : 'You lose';
  // Only a match of two ends because one player went.
  const loser = 1 - winner === you ? 'You' : names[1 - winner];
  if (reason === 'resigned') return { headline, reason: `${loser} resigned.` };
  if (reason === 'forfeit') return { headline, reason: `${loser} stayed disconnected too long and forfeited.` };
  return { headline, reason: ownReason };
}

/** Each seat's name, from a room's or a match's players. @param {readonly { seat: number, name: string }[]} players @param {number} seats */
export function namesBySeat(players, seats) {
  return Array.from({ length: seats }, (_, seat) => players.find(player => player.seat === seat)?.name ?? `Player ${seat + 1}`);
}
