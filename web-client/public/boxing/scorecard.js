// The tables of a finished fight: the cards and the punch statistics.

import { byId, make, tableRow } from '../page/elements.js';
import { countFight } from './statistics.js';
import { STRIKE_NAMES, cardTotals } from './words.js';

/** @import { Fight } from '../wire.js' */

/** @param {readonly Fight[]} states Every state by tick, or only the last. @param {readonly string[]} names */
export function showScorecard(states, names) {
  const last = states[states.length - 1];

  /** @param {string} id @param {string} title @param {HTMLElement[]} rows */
  function fill(id, title, rows) {
    const fighters = names.map((name, seat) => make('th', { scope: 'col', className: `seat-${seat}` }, make('bdi', {}, name)));
    const head = make('thead', {}, make('tr', {}, make('th', { scope: 'col' }, title), ...fighters));
    byId(id).replaceChildren(head, make('tbody', {}, ...rows));
    byId(id).hidden = rows.length === 0;
  }

  const rounds = last.cards.map((card, index) => tableRow(`Round ${index + 1}`, card));
  fill('cards', 'Cards', rounds.length > 1 ? [...rounds, tableRow('Total', cardTotals(last))] : rounds);

  const rows = [tableRow('Landed', last.fighters.map(({ landed, thrown }) => `${landed} of ${thrown}`))];
  if (states.length > 1) {
    const counts = [0, 1].map(seat => countFight(states, seat));
    rows.push(
      ...STRIKE_NAMES.map(([strike, name]) => tableRow(make('span', { className: 'part' }, name), counts.map(count => count.landed[strike]))),
      tableRow('Damage', counts.map(count => count.damage)),
      tableRow('Blocks', counts.map(count => count.blocked)),
      tableRow('Slips', counts.map(count => count.slipped)),
    );
  }
  fill('statistics', 'Punches', last.tick > 0 ? rows : []);
}
