// A position in a match, which plays, pauses, changes speed and seeks. Time is an argument.

/** @typedef {ReturnType<typeof createPlayhead>} Playhead */

/** A longer gap between frames is a hidden tab, whose viewer has missed nothing. */
const FRAME_GAP_MAX_MS = 500;

/** Starts paused at tick 0. @param {number} lastTick @param {number} ticksPerSecond */
export function createPlayhead(lastTick, ticksPerSecond) {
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
    /** The moment to show, in ticks and a fraction. @param {number} nowMs */
    advance(nowMs) {
      if (isPlaying) {
        const elapsedMs = Math.min(FRAME_GAP_MAX_MS, nowMs - (shownAtMs ?? nowMs));
        position = Math.min(lastTick, position + (elapsedMs * speed * ticksPerSecond) / 1000);
        [isPlaying, shownAtMs] = [position < lastTick, nowMs];
      }
      return position;
    },
  };
}

/**
 * A playhead over a match whose every state is at hand.
 * @template State
 * @param {readonly State[]} states By tick.
 * @param {number} ticksPerSecond
 */
export function createReplayPlayer(states, ticksPerSecond) {
  const playhead = createPlayhead(states.length - 1, ticksPerSecond);
  return {
    ...playhead,
    /** The moment to show: `blend` of the way from one state to the next. @param {number} nowMs */
    frame(nowMs) {
      const position = playhead.advance(nowMs);
      const tick = Math.floor(position);
      return { from: states[tick], to: states[Math.min(playhead.lastTick, tick + 1)], blend: position - tick };
    },
  };
}
