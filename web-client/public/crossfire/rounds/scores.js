// A stored round's final scores, one for each seat.

import { standings } from '../game/words.js';

/** @import { Playback } from '../crossfire-rules.js' */
/** @import { Replay } from '../../wire.js' */

/** Finishers, best first, and then leavers. Someone who came back has a seat for each stay. @param {Replay} replay @param {Playback} playback */
export function finalScores({ match, inputs }, playback) {
  const finishers = standings(playback.view(match.ticks)).map(({ seat, name, score }) => ({ seat, name, score, hasLeft: false }));
  // A leaver's last event is the leaving, and the view at its tick is from just before it.
  const lastTicks = new Map(inputs.map(({ seat, tick }) => [seat, tick]));
  const leavers = match.players.filter(({ seat }) => !finishers.some(player => player.seat === seat)).map(({ seat, name }) => {
    const last = playback.view(lastTicks.get(seat) ?? 0).players.find(player => player.seat === seat);
    return { seat, name, score: last?.score ?? 0, hasLeft: true };
  });
  return [...finishers, ...leavers];
}
