// The fight's sound, synthesised with Web Audio.

/** @import { Definitions } from '../wire.js' */
/** @import { Frame } from './motion.js' */

export function createSound() {
  /** @type {{ audio: AudioContext, out: GainNode, tap: MediaStreamAudioDestinationNode } | null} */
  let rig = null;
  let muted = false;
  let heardTick = 0;
  /** @param {number} hertz */
  function beep(hertz) {
    if (!rig) return;
    const tone = new OscillatorNode(rig.audio, { frequency: hertz });
    tone.connect(rig.out);
    tone.start();
    tone.stop(rig.audio.currentTime + 0.1);
  }
  return {
    unlock() {
      if (rig) return;
      const audio = new AudioContext();
      rig = { audio, out: new GainNode(audio, { gain: muted ? 0 : 0.2 }), tap: audio.createMediaStreamDestination() };
      rig.out.connect(audio.destination);
      rig.out.connect(rig.tap);
    },
    /** @param {boolean} value */
    setMuted(value) {
      muted = value;
      if (rig) rig.out.gain.value = muted ? 0 : 0.2;
    },
    chime: () => beep(880),
    /** @param {Frame} frame @param {Definitions} definitions */
    hear({ from }, definitions) {
      for (const { impact } of from.fighters) {
        if (impact && impact.tick > heardTick && from.tick - heardTick < 8) beep(definitions.punches[impact.strike].range);
      }
      heardTick = from.tick;
    },
    stream: () => rig?.tap.stream ?? null,
  };
}
