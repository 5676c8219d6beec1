// Sends signals in order, and slowly enough that the server drops none.

/** The server takes 30 frames a second; the rest is for pongs and jitter. */
const SIGNALS_PER_SECOND = 20;

/** @param {(frame: object) => void} send @param {() => number} [now] A monotonic clock in milliseconds. */
export function createSignalQueue(send, now = () => performance.now()) {
  /** @type {object[]} */
  const waiting = [];
  /** When each of the last second's signals went, oldest first. */
  const sentAtMs = Array(SIGNALS_PER_SECOND).fill(-Infinity);
  let timer = 0;

  function flush() {
    clearTimeout(timer);
    while (waiting.length > 0) {
      const waitMs = sentAtMs[0] + 1000 - now();
      if (waitMs > 0) return void (timer = setTimeout(flush, Math.ceil(waitMs)));
      sentAtMs.shift();
      sentAtMs.push(now());
      send(/** @type {object} */ (waiting.shift()));
    }
  }

  return {
    /** @param {object} frame */
    push(frame) {
      waiting.push(frame);
      flush();
    },
    /** Sends whatever is due. A hidden tab's timers are slow, so call this on each message. */
    flush,
    stop: () => clearTimeout(timer),
  };
}
