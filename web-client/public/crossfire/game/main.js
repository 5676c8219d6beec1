// Crossfire: takes a player from the lobby into an arena and back.

import { make } from '../../page/elements.js';
import { defaultTitle } from './lobby/host-form.js';
import { createLobby } from './lobby/lobby.js';
import { createPoster } from './lobby/poster.js';
import { createPlay } from './play.js';
import { followName, SIGNED_OUT_NAME } from './player-name.js';
import { createDoor } from './sessions/door.js';
import { endingOf } from './sessions/endings.js';
import { joinPeers } from './sessions/peer-guest.js';
import { hostPeers } from './sessions/peer-host.js';
import { practise } from './sessions/practice.js';
import { createRooms } from './sessions/rooms.js';
import { followTheme } from './theme.js';

/** @import { Core } from '../crossfire-rules.js' */
/** @import { Napplet, Provider } from './runtime.js' */
/** @import { Ending } from './sessions/endings.js' */
/** @import { ServerArenas } from './sessions/server-guest.js' */
/** @import { Session, Stay } from './sessions/session.js' */

/**
 * @typedef {object} Options
 * @property {Napplet} napplet
 * @property {Core} core
 * @property {ServerArenas} [server] Given, not imported, so that a napplet holds none of it.
 * @property {() => Promise<string>} [savedName] Where the page has a name field: the name, once what is typed there is saved.
 * @property {string} [address] The napplet's own, under which its rooms are listed.
 * @property {Provider} [provider] Of the rooms; by default the runtime chooses.
 */

/** @param {HTMLElement} root The game fills it, so it needs a height. @param {Options} options */
export function startGame(root, { napplet, core, server, savedName, address = 'crossfire', provider }) {
  const frame = make('div', { className: 'crossfire' });
  const theme = followTheme(napplet.theme, frame);
  const rooms = createRooms(napplet.cvm, address, provider);
  const door = createDoor();
  const poster = createPoster(core, theme);
  let name = SIGNED_OUT_NAME;
  /** @type {{ life: AbortController, session?: Session } | null} */
  let current = null;

  /** @param {Ending | null} ending */
  function goToLobby(ending = null) {
    if (!current) return;
    current.life.abort();
    current = null;
    lobby.comeBack(ending);
  }

  /** @param {string} progress @param {(stay: Stay) => Session | Promise<Session>} open */
  async function enter(progress, open) {
    if (current) return;
    const life = new AbortController();
    const { signal } = life;
    /** @param {Ending} ending */
    const end = ending => void (signal.aborted || goToLobby(ending));
    current = { life };
    lobby.wait(progress);
    try {
      const session = await open({ core, door, signal, end });
      signal.throwIfAborted();
      current = { life, session };
      session.me.setName(name);
      lobby.hide();
      play.show(session, signal);
    } catch (error) {
      end(endingOf(error));
    }
  }

  const play = createPlay(frame, { definitions: core.definitions, theme, onLeave: () => goToLobby() });
  const lobby = createLobby({
    poster: poster.canvas,
    preferred: server?.preferred,
    sources: server ? [rooms.list, server.list] : [rooms.list],
    onCancel: () => goToLobby(),
    onPractice: () => enter('Starting practice…', practise),
    onHost: (mode, typed) => enter('Opening your arena…', async stay => {
      const title = typed || defaultTitle((await savedName?.()) || name);
      return mode === 'server' && server ? server.host(stay, title) : hostPeers(stay, rooms, napplet.webrtc, title);
    }),
    onJoin: arena => enter(`Joining ${arena.title}…`, stay =>
      arena.mode === 'server' && server ? server.join(stay, arena) : joinPeers(stay, rooms, napplet.webrtc, arena)),
  });
  frame.append(lobby.element, play.element);
  root.append(frame);

  lobby.setName(name);
  followName(napplet.identity, newName => {
    name = newName;
    lobby.setName(name);
    current?.session?.me.setName(name);
  });

  addEventListener('pagehide', () => goToLobby());
  requestAnimationFrame(function onFrame() {
    requestAnimationFrame(onFrame);
    // Not the frame's own time, which can be earlier than that of a message already handled.
    const nowMs = performance.now();
    if (current) play.frame(nowMs);
    else poster.frame(nowMs);
  });
}
