// What to tell a player while an online fight is held up. Time is an argument.

/** @import { Snapshot } from '../wire.js' */

/** The server's limits on absence, known here because a player who is cut off gets no `grace`. */
const DROP_MAX_MS = 15_000;
const BUDGET_MS = 20_000;
const DROP_COST_MIN_MS = 2000;

/** @param {number} ms */
const seconds = ms => `${Math.max(0, Math.ceil(ms / 1000))} s`;

export function createPauseNotice() {
  /** @type {Snapshot | null} */
  let latest = null;
  let heardAtMs = 0;
  let isCutOff = false;
  let budgetMs = BUDGET_MS;

  return {
    /** @param {Snapshot} snapshot @param {number} nowMs */
    hear(snapshot, nowMs) {
      if (isCutOff && latest) budgetMs -= Math.max(DROP_COST_MIN_MS, nowMs - heardAtMs);
      [latest, heardAtMs, isCutOff] = [snapshot, nowMs, false];
    },
    cutOff() {
      isCutOff = true;
    },
    /** @param {number} nowMs @returns {{ title: string, detail?: string } | null} */
    read(nowMs) {
      if (!latest) return { title: 'Connecting' };
      const silentMs = nowMs - heardAtMs;
      if (isCutOff) {
        const leftMs = Math.min(DROP_MAX_MS, budgetMs) - silentMs;
        return { title: 'Reconnecting', detail: leftMs > 0 ? `About ${seconds(leftMs)} to get back in` : 'Still trying to reach the server' };
      }
      const { room, waiting, connected, hasStarted, grace } = latest;
      if (room.result || !waiting) return null;
      const opponent = room.players.find(player => !connected[player.seat])?.name;
      if (opponent === undefined) return { title: 'Get ready', detail: 'The fight is about to go on' };
      const left = grace === null ? '' : seconds(grace - silentMs);
      if (!hasStarted) return { title: 'Waiting for your opponent', detail: left && `${opponent} has ${left} to connect` };
      return { title: 'Opponent disconnected', detail: left && `${opponent} has ${left} to return` };
    },
  };
}
