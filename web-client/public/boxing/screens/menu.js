// The first screen: where to play, or what to watch.

import { byId } from '../../page/elements.js';
import { localStore } from '../../page/local-store.js';
import { exhibition, lobby, onPress, openScreen, say, stage } from '../app.js';
import { showHistory } from './history.js';
import { showPractice } from './practice.js';
import { enterRoom } from './room.js';

/** @import { Level } from './practice.js' */

/** @param {string} [message] Why the player is back here. */
export function showMenu(message = '') {
  const signal = openScreen('menu');
  stage.show(exhibition);
  say(message);

  const levels = [...byId('levels').querySelectorAll('input')];
  const saved = levels.find(level => level.value === localStore.get('boxing.level'));
  if (saved) saved.checked = true;

  onPress(byId('find'), signal, () => enterRoom(lobby.queue));
  onPress(byId('invite'), signal, () => enterRoom(lobby.invite));
  onPress(byId('past'), signal, showHistory);
  onPress(byId('practice'), signal, () => {
    const level = /** @type {Level} */ (levels.find(({ checked }) => checked)?.value);
    localStore.set('boxing.level', level);
    showPractice(level);
  });
}
