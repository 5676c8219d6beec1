// Decides when controls are sent: a change at once, a heartbeat otherwise, and never too many.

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
  let isChanged = false;
  let isStopped = false;
  let timer = setTimeout(poll, HEARTBEAT_MS);

  function poll() {
    if (isStopped) return;
    clearTimeout(timer);
    const idleMs = now() - sentAtMs;
    const allowedInMs = ((1 - allowance) * 1000) / FRAMES_PER_SECOND - idleMs;
    const waitMs = isChanged ? allowedInMs : HEARTBEAT_MS - idleMs;
    timer = setTimeout(poll, waitMs > 0 ? Math.ceil(waitMs) : HEARTBEAT_MS);
    if (waitMs > 0) return;
    allowance = Math.min(BURST_FRAMES, allowance + (idleMs * FRAMES_PER_SECOND) / 1000) - 1;
    sentAtMs += idleMs;
    isChanged = false;
    send();
  }

  return {
    changed() {
      isChanged = true;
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
