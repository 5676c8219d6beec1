// The play, scrub and speed controls of a replay.

import { byId, clockText, setText } from './elements.js';

/** @import { Playhead } from '../lib/replay-player.js' */

const CONTROLS = `
  <button id="replay-toggle" class="tool">
    <svg viewBox="0 0 24 24" aria-hidden="true"><path class="when-off" d="M8 5v14l11-7z"/><path class="when-on" d="M7 5h3v14H7zM14 5h3v14h-3z"/></svg>
  </button>
  <input id="replay-position" type="range" min="0" step="1" aria-label="Replay position">
  <span id="replay-time" aria-hidden="true"></span>
  <select id="replay-speed" aria-label="Replay speed">
    <option value="0.25">¼×</option><option value="0.5">½×</option><option value="1">1×</option><option value="2">2×</option><option value="4">4×</option>
  </select>`;

/**
 * Fills the page's `#replay-bar`.
 * @param {Playhead} player
 * @param {AbortSignal} signal
 * @returns {() => void} Shows the player's position; call it on each frame.
 */
export function bindReplayBar(player, signal) {
  const bar = byId('replay-bar');
  bar.innerHTML = CONTROLS;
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
