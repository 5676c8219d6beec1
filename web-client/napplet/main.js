// The napplet's entry: the game on whatever runtime its frame is given.

import { openCore } from '../public/crossfire/crossfire-rules.js';
import { startGame } from '../public/crossfire/game/main.js';

/** @import { Napplet } from '../public/crossfire/game/runtime.js' */

const { napplet } = /** @type {{ napplet?: Napplet }} */ (/** @type {unknown} */ (window));

if (napplet?.cvm && napplet.webrtc) {
  const core = await openCore(Uint8Array.from(atob(BUILD.rulesBase64), letter => letter.charCodeAt(0)));
  startGame(document.body, { napplet, core, address: BUILD.address, provider: BUILD.provider });
} else {
  document.body.textContent = 'Crossfire is a napplet. Open it in a shell that offers cvm and webrtc.';
}
