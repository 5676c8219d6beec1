// Decides when controls are sent: a change at once, a heartbeat otherwise, and never too many.

/** Heartbeats keep their rhythm whatever is sent between them, so that the server can time its snapshots to them. */
const HEARTBEAT_MS = 100;
/** At most 5 + 22 frames in any second, which leaves the server's limit of 30 room for jitter. */
const BURST_FRAMES = 5;
const FRAMES_PER_SECOND = 22;

/**
 * @param {() => void} send Sends the controls as they are now. Changes that had to wait go together.
 * @param {() => number} [now] A monotonic clock in milliseconds.
 */
export function createInputPacer(send, now = () => performance.now()) {
  let allowance = BURST_FRAMES;
  let sentAtMs = now();
  let heartbeatAtMs = sentAtMs + HEARTBEAT_MS;
  let isDue = false;
  let isStopped = false;
  let timer = setTimeout(poll, HEARTBEAT_MS);

  function poll() {
    if (isStopped) return;
    clearTimeout(timer);
    const nowMs = now();
    const idleMs = nowMs - sentAtMs;
    if (nowMs >= heartbeatAtMs) {
      heartbeatAtMs = nowMs + HEARTBEAT_MS - ((nowMs - heartbeatAtMs) % HEARTBEAT_MS);
      isDue ||= idleMs >= HEARTBEAT_MS / 2;
    }
    const heldMs = isDue ? ((1 - allowance) * 1000) / FRAMES_PER_SECOND - idleMs : 0;
    timer = setTimeout(poll, Math.ceil(heldMs > 0 ? heldMs : heartbeatAtMs - nowMs));
    if (!isDue || heldMs > 0) return;
    allowance = Math.min(BURST_FRAMES, allowance + (idleMs * FRAMES_PER_SECOND) / 1000) - 1;
    sentAtMs = nowMs;
    isDue = false;
    send();
  }

  return {
    changed() {
      isDue = true;
      poll();
    },
    /** Sends whatever is due. A hidden tab's timers run once a second, so call this on each snapshot. */
    poll,
    stop() {
      isStopped = true;
      clearTimeout(timer);
    },
  };
}
