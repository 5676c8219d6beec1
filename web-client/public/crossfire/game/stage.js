// A canvas that matches its box, with the scene that draws on it.

import { make } from '../../page/elements.js';
import { createScene } from './art/scene.js';

/** @import { Picture } from './art/scene.js' */

/** More pixels than this cost frames on a phone or a 4K screen, and the glow hides the difference. */
const PIXEL_RATIO_MAX = 2;
const PIXELS_MAX = 2560 * 1440;

export const reducedMotion = matchMedia('(prefers-reduced-motion: reduce)');

/** @param {Partial<HTMLCanvasElement>} properties */
export function createStage(properties) {
  const canvas = make('canvas', properties);
  const scene = createScene(canvas);
  let [width, height] = [0, 0];
  new ResizeObserver(([{ contentRect }]) => ({ width, height } = contentRect)).observe(canvas);

  return {
    canvas,
    scene,
    /** Empty while the canvas is not on show. */
    size: () => (width && height ? `${width}x${height}` : ''),

    /** @param {Omit<Picture, 'reducedMotion' | 'pixelRatio'>} picture */
    draw(picture) {
      if (!width || !height) return;
      const pixelRatio = Math.min(devicePixelRatio, PIXEL_RATIO_MAX, Math.sqrt(PIXELS_MAX / (width * height)));
      const pixels = [width, height].map(side => Math.round(side * pixelRatio));
      // Resizing clears the canvas, so it is done here, just before a drawing.
      if (canvas.width !== pixels[0] || canvas.height !== pixels[1]) [canvas.width, canvas.height] = pixels;
      scene.draw({ ...picture, pixelRatio, reducedMotion: reducedMotion.matches });
    },
  };
}
