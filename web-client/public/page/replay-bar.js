// The play, scrub and speed controls of a replay.

import { byId, clockText, setText } from './elements.js';

/** @import { ReplayPlayer } from '../lib/replay-player.js' */

/**
 * @param {ReplayPlayer<any>} player
 * @param {AbortSignal} signal
 * @returns {() => void} Shows the player's position; call it on each frame.
 */
export function bindReplayBar(player, signal) {
  const bar = byId('replay-bar');
  const toggle = byId('replay-toggle');
  const scrubber = byId('replay-position', HTMLInputElement);
  const speed = byId('replay-speed', HTMLSelectElement);
  const time = byId('replay-time');
  /** @param {number} tick */
  const timeText = tick => clockText(tick / player.ticksPerSecond);

  scrubber.max = String(player.lastTick);
  speed.value = '1';
  toggle.addEventListener('click', () => (player.isPlaying() ? player.pause() : player.play()), { signal });
  scrubber.addEventListener('input', () => player.seek(scrubber.valueAsNumber), { signal });
  // Playing on would pull the thumb from under the finger.
  scrubber.addEventListener('pointerdown', player.pause, { signal });
  speed.addEventListener('change', () => player.setSpeed(Number(speed.value)), { signal });
  bar.hidden = false;
  signal.addEventListener('abort', () => (bar.hidden = true));

  let shown = '';
  function update() {
    const now = `${player.tick()} ${player.isPlaying()}`;
    if (now === shown) return;
    shown = now;
    toggle.ariaLabel = player.isPlaying() ? 'Pause replay' : 'Play replay';
    toggle.classList.toggle('playing', player.isPlaying());
    scrubber.valueAsNumber = player.tick();
    scrubber.ariaValueText = `${timeText(player.tick())} of ${timeText(player.lastTick)}`;
    setText(time, `${timeText(player.tick())} / ${timeText(player.lastTick)}`);
  }
  update();
  return update;
}
