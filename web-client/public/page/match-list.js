// The guest's past matches of one game, newest first, in the page's `#matches`.

import { byId, make } from './elements.js';

/** @import { Archive } from '../lib/archive.js' */
/** @import { Messages } from './messages.js' */
/** @import { Match } from '../wire.js' */

const WHEN = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'short' });

/**
 * @param {object} options
 * @param {Archive} options.archive
 * @param {string} options.game
 * @param {(match: Match) => Node[]} options.describe
 * @param {(match: Match) => unknown} options.open
 * @param {Messages['onPress']} options.onPress
 * @param {AbortSignal} options.signal
 */
export async function listMatches({ archive, game, describe, open, onPress, signal }) {
  const [list, empty, more] = [byId('matches'), byId('no-matches'), byId('more')];
  list.replaceChildren();
  empty.hidden = more.hidden = true;
  /** @type {string | null} */
  let cursor = null;

  /** @param {Match} match */
  function entry(match) {
    const button = make('button', {}, ...describe(match), make('time', { dateTime: match.endedAt }, WHEN.format(new Date(match.endedAt))));
    onPress(button, signal, () => open(match));
    return make('li', {}, button);
  }

  /** A page of the history can hold nothing but other games. */
  async function showMore() {
    const shown = list.children.length;
    do {
      const { matches, next } = await archive.history(cursor);
      signal.throwIfAborted();
      list.append(...matches.filter(match => match.game === game).map(entry));
      cursor = next;
    } while (cursor && list.children.length === shown);
    more.hidden = !cursor;
    empty.hidden = list.children.length > 0;
  }

  onPress(more, signal, showMore);
  await showMore();
}
