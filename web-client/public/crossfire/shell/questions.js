// What the shell asks the player, which the game can neither skip nor answer.

import { ask } from '../../page/question.js';

/** @import { Room } from '../../wire.js' */

/** @param {boolean} isHost @param {AbortSignal} signal */
export function askToConnect(isHost, signal) {
  const who = isHost ? 'Everyone who joins connects straight to you' : 'This arena runs in another player’s tab';
  return ask({
    title: 'Connect directly?',
    detail: `${who}, so the other players will learn this device’s network address (its IP address), which can show roughly where you are. A server-hosted arena does not share it.`,
    yes: 'Connect',
    no: 'Decline',
    isYesUsual: true,
  }, signal);
}

/** @param {Room} room */
function heldPlace({ kind, status, title }) {
  if (kind === 'arena') return `You are still in the arena “${title}”, perhaps in another tab. Leaving ends it for everyone if it runs in your tab.`;
  if (status === 'playing') return 'You are in a Neon Boxing fight, perhaps in another tab. Leaving resigns it.';
  return 'You are still waiting for a Neon Boxing fight, perhaps in another tab.';
}

/** @param {Room} room The one that the guest is in. */
export function askToLeave(room) {
  return ask({ title: 'Leave your other game?', detail: heldPlace(room), yes: 'Leave it', no: 'Stay in it' });
}
