// The arena's sound, synthesised from what changes between one view and the next.

import { createAllowance } from './allowance.js';
import { playerAt } from './words.js';

/** @import { View } from '../crossfire-rules.js' */

/** In the rules' units: how far off a sound is half as loud, and how far it is all in one ear. */
const EARSHOT = 1200;
/** Anything older happened while the tab was hidden, or before the player came. */
const FRESH_MS = 250;
/** A host can claim any number of shots and hits. */
const TONES_MAX = { frame: 16, second: 120 };

export function createSound() {
  /** @type {{ audio: AudioContext, bus: AudioNode } | null} */
  let studio = null;
  let muted = false;
  /** @type {View | null} */
  let heard = null;
  let tonesInFrame = 0;
  const mayStart = createAllowance(TONES_MAX.second);

  /** @param {OscillatorType} type @param {number} fromHertz @param {number} toHertz @param {number} seconds @param {number} level */
  function tone(type, fromHertz, toHertz, seconds, level, pan = 0, delay = 0) {
    if (!studio || ++tonesInFrame > TONES_MAX.frame || !mayStart()) return;
    const { audio, bus } = studio;
    const start = audio.currentTime + delay;
    const [oscillator, amplifier] = [new OscillatorNode(audio, { type }), new GainNode(audio)];
    oscillator.frequency.setValueAtTime(fromHertz, start).exponentialRampToValueAtTime(toHertz, start + seconds);
    amplifier.gain.setValueAtTime(level, start).exponentialRampToValueAtTime(0.001, start + seconds);
    oscillator.connect(amplifier).connect(new StereoPannerNode(audio, { pan })).connect(bus);
    oscillator.start(start);
    oscillator.stop(start + seconds);
  }

  /** @param {number[]} notes */
  const jingle = (...notes) => notes.forEach((hertz, index) => tone('triangle', hertz, hertz, 0.4, 0.22, 0, index * 0.09));

  /** @param {View} before @param {View} view */
  function play(before, view) {
    const own = playerAt(view, view.me);
    if (!own) return;
    /** @param {{ x: number, y: number }} source */
    const from = ({ x, y }) => [1 / (1 + Math.hypot(x - own.x, y - own.y) / EARSHOT), Math.tanh((x - own.x) / EARSHOT) * 0.8];
    /** @template {{ id: number, ageMs: number }} T @param {T[]} now @param {T[]} then */
    const fresh = (now, then) => now.filter(({ id, ageMs }) => ageMs < FRESH_MS && !then.some(old => old.id === id));

    tonesInFrame = 0;
    // These come first, so that a busy frame does not crowd them out.
    if (own.health > 0 && playerAt(before, view.me)?.health === 0) tone('sine', 220, 990, 0.35, 0.2);
    if (view.phase === 'playing' && view.round !== before.round) jingle(440, 440, 880);
    if (view.result && !before.result) jingle(...(view.result.winner === view.me ? [523, 659, 784, 1047, 1319] : [523, 440, 349]));
    for (const bullet of fresh(view.bullets, before.bullets)) {
      const [level, pan] = from(bullet);
      tone('sawtooth', 900 + bullet.owner * 70, 130, 0.13, level * (bullet.owner === view.me ? 0.11 : 0.07), pan);
    }
    for (const hit of fresh(view.hits, before.hits)) {
      const [level, pan] = from(hit);
      tone('square', hit.victim === view.me ? 170 : 320, 60, 0.14, level * 0.16, pan);
      if (hit.fatal) for (const hertz of [210, 151, 97]) tone('sawtooth', hertz, 28, 0.6, level * 0.16, pan);
      if (hit.by === view.me) jingle(...(hit.fatal ? [880, 1319] : [1568]));
    }
  }

  return {
    /** Call from a user's gesture: browsers allow no sound before one. */
    unlock() {
      if (!studio) {
        const audio = new AudioContext();
        const bus = new DynamicsCompressorNode(audio);
        bus.connect(new BiquadFilterNode(audio, { frequency: 4200 })).connect(audio.destination);
        studio = { audio, bus };
      }
      void studio.audio.resume();
    },

    /** @returns {boolean} Whether it is now muted. */
    toggle: () => (muted = !muted),

    /** @param {View} view */
    hear(view) {
      // A suspended context would save everything up and play it all at once.
      if (heard && !muted && studio?.audio.state === 'running') play(heard, view);
      heard = view;
    },
  };
}
