// What every screen shares: the client, the stage, the sound, and how a screen opens and reports.

import { createApi, isTemporary } from '../lib/api.js';
import { createArchive } from '../lib/archive.js';
import { delay } from '../lib/delay.js';
import { createGuestSession } from '../lib/guest-session.js';
import { createLobby } from '../lib/lobby.js';
import { keepMatchInAddress } from '../page/address.js';
import { byId } from '../page/elements.js';
import { localStore } from '../page/local-store.js';
import { createMessages } from '../page/messages.js';
import { bindNameField } from '../page/name-field.js';
import { createTabClaim } from '../page/tab-claim.js';
import { createExhibition } from './exhibition.js';
import { createSound } from './sound.js';
import { createStage } from './stage.js';

/** @typedef {'menu' | 'room' | 'ring' | 'replaced' | 'results' | 'history'} Screen */

export const GAME = 'boxing';
export const session = createGuestSession(createApi(location.origin), localStore);
export const lobby = createLobby(session, GAME);
export const archive = createArchive(session);
export const tabClaim = createTabClaim();
export const stage = createStage(byId('canvas', HTMLCanvasElement));
export const exhibition = createExhibition();
export const sound = createSound();
export const { say, report, onPress } = createMessages({
  offline: 'The server cannot be reached. Check your connection; practice works without it.',
  at_capacity: 'Every ring is full right now. Try again in a moment, or warm up in practice.',
});
export const { saveName, showName } = bindNameField(session, { say, report });

const RETRY_MS = 2000;
const TITLE = document.title;
let opened = new AbortController();

export const currentScreen = () => document.body.dataset.screen;

/** Aborts when the present screen is left. */
export const screenSignal = () => opened.signal;

/**
 * Leaves the present screen for another.
 * @param {Screen} screen
 * @param {string | null} [room] The match that a reload should come back to.
 * @returns {AbortSignal} Aborts when the new screen is left in turn.
 */
export function openScreen(screen, room = null) {
  opened.abort();
  opened = new AbortController();
  const isFirst = currentScreen() === 'loading';
  document.body.dataset.screen = screen;
  for (const part of /** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll('[data-on]'))) {
    part.hidden = !part.dataset.on?.split(' ').includes(screen);
  }
  keepMatchInAddress(room);
  setTitle(null);
  say('');
  // A heading, never a button: the last fight's Space must not press Rematch.
  if (!isFirst) byId(`${screen}-title`).focus({ preventScroll: true });
  scrollTo(0, 0);
  byId('side').scrollTo(0, 0);
  return opened.signal;
}

/** @param {string | null} news Put first in the tab's title. */
export function setTitle(news) {
  document.title = news ? `${news} · ${TITLE}` : TITLE;
}

/**
 * Repeats a request for as long as the server is away, and says so meanwhile.
 * @template T @param {() => Promise<T>} request @param {AbortSignal} signal
 */
export async function persist(request, signal) {
  for (let isRetry = false; ; isRetry = true) {
    try {
      const answer = await request();
      if (isRetry) say('');
      return answer;
    } catch (error) {
      signal.throwIfAborted();
      if (!isTemporary(error)) throw error;
      report(error);
      await delay(RETRY_MS, signal);
    }
  }
}
