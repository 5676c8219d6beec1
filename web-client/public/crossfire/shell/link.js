// One WebRTC connection, with one reliable, ordered channel of JSON.

import { createAllowance } from '../game/allowance.js';

/**
 * @typedef {object} Signal
 * @property {number} call Tells this link's signals from those of an earlier try.
 * @property {string} [offer]
 * @property {string} [answer]
 * @property {RTCIceCandidateInit} [candidate]
 */

export const MESSAGE_LENGTH_MAX = 16 * 1024;
/** Four times what the protocol lets a guest send. */
const MESSAGES_PER_SECOND_MAX = 120;
/** Over a second of a full arena's updates. More would only arrive stale. */
const BACKLOG_BYTES_MAX = 8 * 1024;

/**
 * @param {number} call
 * @param {Promise<RTCIceServer[]>} iceServers
 * @param {object} handlers None is called after `close`.
 * @param {(signal: Signal) => void} handlers.onSignal
 * @param {() => void} handlers.onUp
 * @param {(payload: unknown) => void} handlers.onMessage
 * @param {() => void} handlers.onFailed
 */
export function openLink(call, iceServers, { onSignal, onUp, onMessage, onFailed }) {
  const connection = new RTCPeerConnection();
  const channel = connection.createDataChannel('crossfire', { negotiated: true, id: 0 });
  const mayReceive = createAllowance(MESSAGES_PER_SECOND_MAX);
  let isUp = false;
  let isClosed = false;
  /** @type {Promise<unknown>} */
  let steps = Promise.resolve();

  const fail = () => isClosed || onFailed();

  /** Runs after the earlier steps. @param {() => Promise<unknown>} step */
  const then = step => void (steps = steps.then(() => isClosed || step()).catch(fail));

  /** Sent before any candidate is gathered into it, so that it fits in one frame. @param {'offer' | 'answer'} type */
  async function describe(type) {
    const description = await (type === 'offer' ? connection.createOffer() : connection.createAnswer());
    onSignal({ call, [type]: description.sdp });
    await connection.setLocalDescription(description);
  }

  /** @param {unknown} data */
  function receive(data) {
    if (isClosed || !mayReceive() || typeof data !== 'string' || data.length > MESSAGE_LENGTH_MAX) return;
    let payload;
    try {
      payload = JSON.parse(data);
    } catch {
      return;
    }
    onMessage(payload);
  }

  then(async () => connection.setConfiguration({ iceServers: await iceServers }));
  connection.onicecandidate = ({ candidate }) => candidate?.candidate && onSignal({ call, candidate: candidate.toJSON() });
  connection.onconnectionstatechange = () => connection.connectionState === 'failed' && fail();
  channel.onmessage = ({ data }) => receive(data);
  channel.onclose = fail;
  channel.onopen = () => {
    if (isClosed) return;
    isUp = true;
    onUp();
  };

  return {
    /** Whether it ever opened. */
    isUp: () => isUp,

    isAnswered: () => connection.remoteDescription !== null,

    call: () => then(() => describe('offer')),

    /** Takes whatever the other end sent; a description that makes no sense fails the link. @param {Signal} signal */
    hear({ call: theirs, offer, answer, candidate }) {
      if (theirs !== call || isUp) return;
      if (offer) then(() => connection.setRemoteDescription({ type: 'offer', sdp: offer }).then(() => describe('answer')));
      else if (answer) then(() => connection.setRemoteDescription({ type: 'answer', sdp: answer }));
      // Another candidate may work where this browser cannot use this one.
      else if (candidate) then(() => connection.addIceCandidate(candidate).catch(() => {}));
    },

    /** @param {string} text @returns {boolean} whether it went */
    send(text) {
      const hasRoom = channel.readyState === 'open' && channel.bufferedAmount <= BACKLOG_BYTES_MAX;
      if (hasRoom) channel.send(text);
      return hasRoom;
    },

    close() {
      isClosed = true;
      connection.close();
    },
  };
}
