// A guest who plays from Node, through the same library as the page.
import WebSocket from 'ws';
import { createApi } from '../../public/lib/api.js';
import { createArchive } from '../../public/lib/archive.js';
import { createGuestSession } from '../../public/lib/guest-session.js';
import { createInputPacer } from '../../public/lib/input-pacer.js';
import { createLobby } from '../../public/lib/lobby.js';
import { connectSeat } from '../../public/lib/seat-socket.js';
import { cleanUp } from './cleanup.js';

export const NEUTRAL = { move: 0, guard: 'none', strike: null, slip: false };

export function createRival(t, origin, name = 'Rival', game = 'boxing') {
  const session = createGuestSession(createApi(origin), new Map([['name', name]]));
  const lobby = createLobby(session, game);
  const rival = {
    session,
    lobby,
    archive: createArchive(session),
    /** Sent ten times a second. */
    input: NEUTRAL,
    snapshots: [],
    latest: () => rival.snapshots.at(-1),

    /** Says Ready, and takes the seat once the other guest has too. */
    async play(room) {
      room = await lobby.ready(room);
      while (room.status === 'waiting') room = await lobby.change(room, { signal: t.signal });
      const socket = connectSeat({
        url: session.api.socketUrl('/boxing/ws'),
        room: room.id,
        token: session.knownToken(),
        openSocket: url => new WebSocket(url, { origin }),
        onSnapshot: snapshot => rival.snapshots.push(snapshot),
        onLink: link => (rival.link = link),
      });
      const pacer = createInputPacer(() => socket.send(rival.input));
      rival.hangUp = () => {
        pacer.stop();
        socket.close();
      };
      cleanUp(t, rival.hangUp);
      return room;
    },
  };
  return rival;
}
