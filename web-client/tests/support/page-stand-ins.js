// Devices that a test machine lacks. Each function runs in the page, ahead of its scripts.

/** Chromium cannot emulate a gamepad, so this is what `getGamepads` reports. */
export function plugInGamepad() {
  window.gamepad = { mapping: 'standard', axes: [0, 0, 0, 0], buttons: Array.from({ length: 17 }, () => ({ pressed: false })) };
  navigator.getGamepads = () => [null, window.gamepad];
}

/** A display whose frames come only from `showFrames(count, hertz)`, on a clock of its own. */
export function useManualDisplay() {
  let waiting = [];
  let nowMs = 0;
  window.requestAnimationFrame = callback => waiting.push(callback);
  window.showFrames = (count, hertz) => {
    for (let frame = 0; frame < count; frame++) {
      const due = waiting;
      waiting = [];
      nowMs += 1000 / hertz;
      for (const callback of due) callback(nowMs);
    }
  };
}
