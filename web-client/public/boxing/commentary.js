// Says in words what the canvas shows, for screen readers.

import { byId, setText } from '../page/elements.js';

/** @import { Picture } from './stage.js' */

const PHASES = { countdown: 'get ready', fight: 'fight', break: 'corner break', over: 'the fight is over' };

/** Phases and pauses are announced; the numbers, which change too fast for that, wait to be read. @param {Picture} picture */
export function commentate({ frame: { from }, names, bot, notice }) {
  setText(byId('commentary'), notice?.title ?? `Round ${from.round}: ${PHASES[from.phase]}`);
  const fighters = from.fighters.map(({ health }, seat) => `${names[seat]}${seat === bot ? ' (a bot)' : ''}: health ${health}.`);
  setText(byId('standing'), notice?.detail ?? fighters.join(' '));
}
