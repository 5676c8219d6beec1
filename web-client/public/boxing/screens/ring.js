// What practice and an online fight share: controls, sound, commentary, the recording and the way out.

import { byId } from '../../page/elements.js';
import { ask, isAsking } from '../../page/question.js';
import { startRecorder } from '../../page/recorder.js';
import { openScreen, report, sound, stage } from '../app.js';
import { commentate } from '../commentary.js';
import { createControls } from '../controls/controls.js';
import { bindGamepad } from '../controls/gamepad.js';
import { bindKeyboard } from '../controls/keyboard.js';
import { bindTouch, lightButtons } from '../controls/touch.js';

/** @import { Source } from '../stage.js' */

/** Long enough to see the knockout and the verdict, and to stop pressing buttons. */
export const VERDICT_MS = 2600;

/**
 * @param {object} fight
 * @param {string | null} fight.room null in practice.
 * @param {Source} fight.source
 * @param {() => void} [fight.onControls] Called on each press and release.
 * @param {() => boolean} fight.isOver
 * @param {Parameters<typeof ask>[0]} fight.leaving The question before leaving.
 * @param {() => Promise<unknown> | void} fight.onLeave
 */
export function openRing({ room, source, onControls, isOver, leaving, onLeave }) {
  const signal = openScreen('ring', room);
  const pad = byId('pad');
  const controls = createControls(() => {
    lightButtons(controls, pad);
    onControls?.();
  });
  lightButtons(controls, pad);

  async function askToLeave() {
    if (isAsking() || isOver()) return;
    controls.releaseAll();
    if (await ask(leaving, signal)) await onLeave()?.catch(report);
  }

  bindKeyboard(controls, signal);
  bindTouch(controls, pad, signal);
  bindGamepad(controls, askToLeave, signal);
  // After each of these the page never hears the release.
  addEventListener('blur', controls.releaseAll, { signal });
  document.addEventListener('visibilitychange', controls.releaseAll, { signal });
  addEventListener('contextmenu', event => event.defaultPrevented || controls.releaseAll(), { signal });

  byId('leave').addEventListener('click', askToLeave, { signal });
  addEventListener('keydown', event => {
    if (event.key !== 'Escape' || isAsking()) return;
    // Otherwise this same press would close the dialog.
    event.preventDefault();
    askToLeave();
  }, { signal });

  const recorder = startRecorder(stage.canvas, sound.stream());
  signal.addEventListener('abort', () => recorder?.stop());
  stage.show(source, (picture, nowMs) => {
    sound.hear(picture.frame, picture.definitions);
    commentate(picture);
    recorder?.capture(nowMs);
  });

  return { signal, controls, recorder, askToLeave };
}
