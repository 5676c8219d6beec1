// The guest's past matches, newest first.

import { byId, make } from '../../page/elements.js';
import { GAME, archive, exhibition, onPress, openScreen, stage } from '../app.js';
import { cornersOf } from '../corners.js';
import { describeFight } from '../words.js';
import { showMenu } from './menu.js';
import { openMatch } from './results.js';

/** @import { Fight, Match } from '../../wire.js' */

const WHEN = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'short' });

export async function showHistory() {
  const signal = openScreen('history');
  stage.show(exhibition);
  const [list, empty, more] = [byId('matches'), byId('no-matches'), byId('more')];
  list.replaceChildren();
  empty.hidden = more.hidden = true;
  /** @type {string | null} */
  let cursor = null;

  async function loadPage() {
    const { matches, next } = await archive.history(cursor);
    signal.throwIfAborted();
    list.append(...matches.filter(match => match.game === GAME).map(match => entry(match, signal)));
    cursor = next;
    more.hidden = !next;
    empty.hidden = list.children.length > 0 || Boolean(next);
  }

  onPress(byId('history-back'), signal, () => showMenu());
  onPress(more, signal, loadPage);
  await loadPage();
}

/** @param {Match} match @param {AbortSignal} signal */
function entry(match, signal) {
  const { names } = cornersOf(match);
  const { headline, reason } = describeFight(match.result, /** @type {Fight} */ (match.finalState), names, null);
  const button = make(
    'button',
    {},
    make('strong', {}, make('bdi', { className: 'seat-0' }, names[0]), ' vs ', make('bdi', { className: 'seat-1' }, names[1])),
    make('span', {}, `${headline}. ${reason}`),
    make('time', { dateTime: match.endedAt }, WHEN.format(new Date(match.endedAt))),
  );
  onPress(button, signal, () => openMatch(match.room, signal));
  return make('li', {}, button);
}
