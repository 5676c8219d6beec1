// Which of a guest's tabs should take a seat: the one that claimed it last.

/** @import { Room } from '../wire.js' */

/** @param {Room} room */
const seatOf = room => `${room.id}/${room.seat}`;

export function createTabClaim() {
  const channel = new BroadcastChannel('ringside.seat');
  /** @type {string | null} */
  let claimedElsewhere = null;
  let isClaiming = false;
  channel.onmessage = ({ data }) => ([claimedElsewhere, isClaiming] = [data, false]);
  addEventListener('pagehide', () => isClaiming && channel.postMessage(null));
  return {
    /** @param {Room} room */
    claim(room) {
      [claimedElsewhere, isClaiming] = [null, true];
      channel.postMessage(seatOf(room));
    },
    /** @param {Room} room */
    isSuperseded: room => claimedElsewhere === seatOf(room),
  };
}
