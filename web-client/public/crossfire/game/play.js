// The play screen: a toolbar, and the arena in all the rest of the frame.

import { clockText, make, setText } from '../../page/elements.js';
import { createCommentary } from './commentary.js';
import { bindControls } from './controls/controls.js';
import { MODE_NAMES } from './lobby/arena-list.js';
import { createSound } from './sound.js';
import { createStage } from './stage.js';

/** @import { View } from '../crossfire-rules.js' */
/** @import { ArenaDefinitions } from '../../wire.js' */
/** @import { Theme } from './runtime.js' */
/** @import { Session } from './sessions/session.js' */

/** @param {string[]} outlines */
function icon(...outlines) {
  /** @param {string} tag @param {string} name @param {string} value */
  const shape = (tag, name, value) => {
    const element = document.createElementNS('http://www.w3.org/2000/svg', tag);
    element.setAttribute(name, value);
    return element;
  };
  const svg = shape('svg', 'viewBox', '0 0 24 24');
  svg.ariaHidden = 'true';
  svg.append(...outlines.map(outline => shape('path', 'd', outline)));
  return svg;
}

/** @param {View} view */
function hintOf({ phase, me, players }) {
  if (phase === 'connecting') return 'Connecting…';
  if (me === null) return 'You will join in a moment.';
  if (phase === 'playing' && players.length === 1) return 'Waiting for players. Everyone else has left.';
  return phase === 'alone' ? 'Waiting for players. Warm up: the round starts when someone joins.' : '';
}

/**
 * @param {HTMLElement} frame
 * @param {{ definitions: ArenaDefinitions, theme: () => Theme | null, onLeave: () => void }} options
 */
export function createPlay(frame, { definitions, theme, onLeave }) {
  const stage = createStage({ tabIndex: 0, role: 'application', ariaLabel: 'Arena. Move with W, A, S, D or the arrows, aim with the mouse, and fire with a click or Space.' });
  const sound = createSound();
  const commentary = createCommentary();

  const leave = make('button', { type: 'button', className: 'cf-quiet', onclick: onLeave }, icon('M10 4H5v16h5M15 8l4 4-4 4M19 12H9'), 'Leave');
  const mute = make('button', { type: 'button', className: 'cf-quiet', ariaLabel: 'Mute', ariaPressed: 'false' },
    icon('M3 9v6h4l5 4V5L7 9z', 'M16 9a4 4 0 0 1 0 6M19 6a8 8 0 0 1 0 12', 'M16 9l6 6M22 9l-6 6'));
  mute.onclick = event => {
    mute.ariaPressed = String(sound.toggle());
    // After a click, Space must fire again instead of pressing this.
    if (event.detail > 0) stage.canvas.focus();
  };
  const title = make('bdi');
  const detail = make('span', { className: 'cf-detail' });
  const round = make('span', { className: 'cf-round' });
  const count = make('span', { className: 'cf-count' });
  const status = make('p', { className: 'cf-status', role: 'status', ariaLabel: 'Connection' });
  const enlarge = make('p', { className: 'cf-enlarge', role: 'alert' }, 'Enlarge this window to play. It needs 280\u00a0×\u00a0240.');
  const field = make('div', { className: 'cf-field-of-play' }, stage.canvas, status, enlarge);
  const element = make('section', { className: 'cf-play', ariaLabel: 'Game', hidden: true },
    make('div', { className: 'cf-toolbar' }, leave, title, detail, round, count, mute), field, commentary.element);
  for (const gesture of ['pointerup', 'keydown']) element.addEventListener(gesture, sound.unlock);

  /** @type {{ session: Session, controls: ReturnType<typeof bindControls> } | null} */
  let current = null;

  return {
    element,

    /** @param {Session} session @param {AbortSignal} signal Puts the screen away. */
    show(session, signal) {
      current = { session, controls: bindControls(frame, field, signal) };
      signal.addEventListener('abort', () => ([current, element.hidden] = [null, true]));
      Object.assign(element.dataset, { room: session.id, mode: session.kind, phase: 'connecting' });
      setText(title, session.title);
      setText(detail, session.kind === 'practice' ? 'Against a bot' : `${MODE_NAMES[session.kind]} #${session.id.slice(0, 8)}`);
      element.hidden = false;
      stage.canvas.focus();
      if (navigator.userActivation?.hasBeenActive) sound.unlock();
    },

    /** @param {number} nowMs */
    frame(nowMs) {
      if (!current) return;
      const { session, controls } = current;
      const view = session.frame(nowMs, controls.read(stage.scene.ownSpot()));
      stage.draw({ view, definitions, theme: theme(), nowMs });
      sound.hear(view);
      commentary.show(view);
      const trouble = session.trouble(nowMs);
      setText(status, trouble || hintOf(view));
      status.classList.toggle('cf-trouble', trouble !== '' || view.phase === 'connecting');
      setText(round, view.phase === 'playing' ? `Round ${view.round} · ${clockText(view.remainingMs / 1000)}` : '');
      setText(count, session.kind === 'practice' ? '' : `${view.players.length}/${definitions.capacity} players`);
      if (element.dataset.phase !== view.phase) element.dataset.phase = view.phase;
    },
  };
}
