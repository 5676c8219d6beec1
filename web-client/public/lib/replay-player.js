// A position in a list of states, which plays, pauses, changes speed and seeks. Time is an argument.

/**
 * @template State
 * @typedef {ReturnType<typeof createReplayPlayer<State>>} ReplayPlayer
 */

/** A longer gap between frames is a hidden tab, whose viewer has missed nothing. */
const FRAME_GAP_MAX_MS = 500;

/**
 * Starts paused at tick 0.
 * @template State
 * @param {readonly State[]} states By tick.
 * @param {number} ticksPerSecond
 */
export function createReplayPlayer(states, ticksPerSecond) {
  const lastTick = states.length - 1;
  let position = 0;
  let speed = 1;
  let isPlaying = false;
  /** @type {number | null} */
  let shownAtMs = null;

  return {
    lastTick,
    ticksPerSecond,
    tick: () => Math.floor(position),
    isPlaying: () => isPlaying,
    /** At the end, it starts over. */
    play() {
      if (position === lastTick) position = 0;
      [isPlaying, shownAtMs] = [true, null];
    },
    pause() {
      isPlaying = false;
    },
    /** @param {number} tick */
    seek(tick) {
      position = Math.min(lastTick, Math.max(0, tick));
    },
    /** @param {number} factor 1 is real time. */
    setSpeed(factor) {
      speed = factor;
    },
    /** The moment to show: `blend` of the way from one state to the next. @param {number} nowMs */
    frame(nowMs) {
      if (isPlaying) {
        const elapsedMs = Math.min(FRAME_GAP_MAX_MS, nowMs - (shownAtMs ?? nowMs));
        position = Math.min(lastTick, position + (elapsedMs * speed * ticksPerSecond) / 1000);
        [isPlaying, shownAtMs] = [position < lastTick, nowMs];
      }
      const tick = Math.floor(position);
      return { from: states[tick], to: states[Math.min(lastTick, tick + 1)], blend: position - tick };
    },
  };
}
