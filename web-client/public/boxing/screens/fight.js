// An online fight: sends the controls, and shows what the server says happened.

import { delay } from '../../lib/delay.js';
import { createInputPacer } from '../../lib/input-pacer.js';
import { connectSeat } from '../../lib/seat-socket.js';
import { byId } from '../../page/elements.js';
import { saveRecording } from '../../page/recordings.js';
import { GAME, lobby, onPress, openScreen, report, session, stage, tabClaim } from '../app.js';
import { cornersOf, faceOff } from '../corners.js';
import { createMotion } from '../motion.js';
import { createPauseNotice } from '../pause-notice.js';
import { showMenu } from './menu.js';
import { openMatch, showMatch } from './results.js';
import { VERDICT_MS, openRing } from './ring.js';

/** @import { Link } from '../../lib/room-socket.js' */
/** @import { Fight, Room } from '../../wire.js' */

/** Keeps a server that refuses the socket of a room it calls `playing` from being asked in a tight loop. */
const REFUSAL_MS = 500;

/** Takes the seat, from any other tab that has it. @param {Room} room */
export function showFight(room) {
  tabClaim.claim(room);
  // After a reload the fight is under way, and the picture and the recording open where it stands.
  const opening = faceOff(room, null, /** @type {Fight | null} */ (room.state) ?? undefined)();
  const motion = createMotion();
  const notice = createPauseNotice();
  let lastTick = 0;

  const pacer = createInputPacer(() => socket.send(ring.controls.take()));
  const ring = openRing({
    room: room.id,
    source(nowMs) {
      const frame = motion.frame(nowMs) ?? opening.frame;
      // The picture runs a little behind the snapshots, and the verdict must not beat the punch.
      const result = frame.from.tick >= lastTick ? room.result : null;
      return { ...opening, ...cornersOf(room), frame, notice: notice.read(nowMs), result };
    },
    onControls: pacer.changed,
    isOver: () => room.result !== null,
    leaving: { title: 'Resign this fight?', detail: 'Your opponent wins. The clock is still running.', yes: 'Resign', no: 'Keep fighting' },
    // The socket brings the result. Without the server there is nothing to stay for.
    onLeave: () => lobby.leave(room).catch(error => {
      showMenu();
      throw error;
    }),
  });

  const socket = connectSeat({
    url: session.api.socketUrl('/boxing/ws'),
    room: room.id,
    token: session.knownToken() ?? '',
    isSuperseded: () => tabClaim.isSuperseded(room),
    onSnapshot(snapshot) {
      const state = /** @type {Fight} */ (snapshot.room.state);
      [room, lastTick] = [snapshot.room, state.tick];
      motion.push(state, performance.now());
      notice.hear(snapshot, performance.now());
      if (!room.result) pacer.poll();
    },
    onLink: link => onLink(link).catch(report),
  });
  ring.signal.addEventListener('abort', () => {
    pacer.stop();
    socket.close();
  });

  /** @param {Link} link */
  async function onLink(link) {
    if (link === 'reconnecting') notice.cutOff();
    // A punch that was waiting its turn belongs to the moment before the cut.
    if (link === 'live') ring.controls.take();
    if (link === 'replaced') showReplaced(room);
    if (link !== 'ended') return;
    await delay(room.result ? VERDICT_MS : REFUSAL_MS, ring.signal);
    const video = await ring.recorder?.stop();
    if (video && lastTick > 0) saveRecording(room.id, video);
    await (room.result ? showMatch(room, ring.signal) : openMatch(room.id, ring.signal));
  }
}

/** Takes a seat of which only the room's id is known; the first snapshot brings the rest. @param {string} id */
export function rejoinFight(id) {
  showFight({ id, version: 0, game: GAME, kind: 'invitation', status: 'playing', seat: null, players: [], rulesHash: '', state: null, result: null });
}

/** For a tab whose seat another has taken: it waits for the result. @param {Room} room */
export function showReplaced(room) {
  const signal = openScreen('replaced', room.id);
  stage.show(faceOff(room, { title: 'In another tab' }));
  onPress(byId('take-over'), signal, () => showFight(room));

  async function follow() {
    /** @type {Room | null} */
    let active = room;
    while (active?.id === room.id) active = await lobby.change(active, { signal });
    await openMatch(room.id, signal);
  }
  follow().catch(report);
}
