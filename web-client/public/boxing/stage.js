// Keeps the canvas sized to its box, and draws the current screen's picture on every display frame.

import { createScene } from './art/scene.js';

/** @import { View } from './art/scene.js' */

/** @typedef {Omit<View, 'reducedMotion' | 'nowMs'>} Picture */
/** @typedef {(nowMs: number) => Picture} Source Answering the same object again keeps the picture still. */
/** @typedef {ReturnType<typeof createStage>} Stage */

/** More pixels than this cost frames on a phone or a 4K screen, and the glow hides the difference. */
const PIXEL_RATIO_MAX = 2;
const WIDTH_MAX = 1920;

export const reducedMotion = matchMedia('(prefers-reduced-motion: reduce)');

/** @param {HTMLCanvasElement} canvas */
export function createStage(canvas) {
  const scene = createScene(canvas);
  /** @type {{ source: Source, onDrawn?: (picture: Picture, nowMs: number) => void } | null} */
  let showing = null;
  /** @type {Picture | null} */
  let drawn = null;
  let boxWidth = canvas.clientWidth;
  new ResizeObserver(() => (boxWidth = canvas.clientWidth)).observe(canvas);

  requestAnimationFrame(function draw(nowMs) {
    requestAnimationFrame(draw);
    if (!showing || boxWidth === 0) return;
    const { source, onDrawn } = showing;
    const picture = source(nowMs);
    // Resizing clears the canvas, so it is done here, just before a drawing.
    const width = Math.min(WIDTH_MAX, Math.round(boxWidth * Math.min(PIXEL_RATIO_MAX, devicePixelRatio)));
    if (canvas.width !== width) [canvas.width, canvas.height] = [width, Math.round((width * 9) / 16)];
    else if (picture === drawn) return;
    drawn = picture;
    scene.draw({ ...picture, reducedMotion: reducedMotion.matches, nowMs });
    onDrawn?.(picture, nowMs);
  });

  return {
    canvas,
    /** @param {Source} source @param {(picture: Picture, nowMs: number) => void} [onDrawn] */
    show(source, onDrawn) {
      showing = { source, onDrawn };
    },
  };
}
