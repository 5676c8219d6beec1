// Reads a replay that someone saved, and re-simulates a replay under its rules.

/** @import { Rules } from './rules-module.js' */
/** @import { Replay } from '../wire.js' */

const MIB = 1024 * 1024;

/**
 * Throws an `Error` whose message is fit to show.
 * @param {Blob} file
 * @param {{ game: string, bytesMax: number }} expected
 * @returns {Promise<Replay>}
 */
export async function readReplayFile(file, { game, bytesMax }) {
  if (file.size > bytesMax) {
    throw new Error(`That file is too large to be a replay: the limit is ${bytesMax / MIB} MiB.`);
  }
  const text = decode(new Uint8Array(await file.arrayBuffer())).trim();
  if (!text) throw new Error('That file is empty.');
  let replay;
  try {
    replay = JSON.parse(text);
  } catch (cause) {
    const beginsAsOne = /^\{\s*"(match|initial|inputs)"/.test(text);
    throw new Error(beginsAsOne ? 'That replay is cut short or damaged. Download it again.' : 'That file is not a Ringside replay.', { cause });
  }
  if (!isReplay(replay)) throw new Error('That file is not a Ringside replay.');
  if (replay.match.game !== game) throw new Error(`That is a replay of another game, not of ${game}.`);
  return replay;
}

/** The decoder drops a BOM. Windows PowerShell's `>` writes UTF-16. @param {Uint8Array} bytes */
function decode(bytes) {
  return new TextDecoder(bytes[0] === 0xff && bytes[1] === 0xfe ? 'utf-16le' : 'utf-8').decode(bytes);
}

/** Checks what a viewer relies on; the rules check the rest. @param {any} value @returns {value is Replay} */
function isReplay(value) {
  const match = value?.match;
  /** @param {unknown} list @param {(item: any) => boolean} check */
  const isListOf = (list, check) => Array.isArray(list) && list.every(check);
  return (
    typeof match?.game === 'string' &&
    typeof match.rulesHash === 'string' &&
    /^[0-9a-f]{64}$/.test(match.rulesHash) &&
    Number.isInteger(match.ticks) &&
    ['win', 'draw', 'void'].includes(match.result?.outcome) &&
    typeof match.result.reason === 'string' &&
    isListOf(match.players, player => Number.isInteger(player?.seat) && typeof player.name === 'string') &&
    (match.result.outcome !== 'win' || match.players.some((/** @type {any} */ player) => player.seat === match.result.winner)) &&
    isListOf(value.inputs, event => Number.isInteger(event?.tick))
  );
}

/**
 * Throws when a replay's inputs do not lead to its final state.
 * @param {Replay} replay
 * @param {Rules<any, any>} rules Those of `match.rulesHash`.
 */
export function checkReplay({ match, inputs }, rules) {
  if (rules.game !== match.game) throw new Error('That replay names the rules of another game.');
  let state;
  try {
    state = rules.stateAt(match.setup, inputs, match.ticks);
  } catch (cause) {
    throw new Error(`That replay is damaged: ${/** @type {Error} */ (cause).message}.`, { cause });
  }
  if (!isSameJson(state, match.finalState)) {
    throw new Error('That replay has been altered: its inputs do not lead to its recorded ending.');
  }
}

/** Key order is free, since formatters sort keys. @param {any} a @param {any} b @returns {boolean} */
function isSameJson(a, b) {
  if (typeof a !== 'object' || typeof b !== 'object' || !a || !b) return a === b;
  return Object.keys(a).length === Object.keys(b).length && Object.keys(a).every(key => isSameJson(a[key], b[key]));
}
