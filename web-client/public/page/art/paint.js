// The palette, the basic marks, and the cache of pictures that are too slow to paint each frame.

/** @typedef {CanvasRenderingContext2D} Pen */
/** @typedef {string | CanvasGradient} Paint */

/** Everything is laid out on a stage of this size, whatever the canvas's own. */
export const WIDTH = 1280;
export const HEIGHT = 720;
export const CENTRE = WIDTH / 2;

export const NEON = ['#22e6ff', '#ff3df0'];
export const GOLD = '#ffd84a';
export const INK = '#0a0618';
export const WHITE = '#f6f2ff';
export const RED = '#ff5470';
export const VIOLET = '#8a5cff';
export const MUTED = '#a99fd6';
export const SEATS = /** @type {const} */ ([0, 1]);

/** +1 for the seat that faces right. @param {number} seat */
export const facing = seat => 1 - 2 * seat;

/** @param {Pen} pen @param {Paint} paint @param {Path2D} [path] by default the pen's own */
export function fill(pen, paint, path) {
  pen.fillStyle = paint;
  if (path) pen.fill(path);
  else pen.fill();
}

/** @param {Pen} pen @param {Paint} paint @param {number} width @param {Path2D} [path] */
export function stroke(pen, paint, width, path) {
  pen.strokeStyle = paint;
  pen.lineWidth = width;
  if (path) pen.stroke(path);
  else pen.stroke();
}

/** Strokes the pen's path as a lit tube. @param {Pen} pen @param {string} colour @param {number} width */
export function tube(pen, colour, width) {
  stroke(pen, `${colour}26`, width * 3.4);
  stroke(pen, colour, width);
  stroke(pen, '#ffffffb0', width * 0.35);
}

/** Begins a path. @param {Pen} pen @param {(readonly number[])[]} points */
export function trace(pen, ...points) {
  pen.beginPath();
  for (const [x, y] of points) pen.lineTo(x, y);
}

/** Begins a path. @param {Pen} pen @param {number} x @param {number} y @param {number} radiusX */
export function oval(pen, x, y, radiusX, radiusY = radiusX) {
  pen.beginPath();
  pen.ellipse(x, y, radiusX, radiusY, 0, 0, 2 * Math.PI);
}

/** Begins a box that leans like the lettering.
 * @param {Pen} pen @param {number} x @param {number} y @param {number} width @param {number} height */
export function slab(pen, x, y, width, height, lean = height * 0.1) {
  trace(pen, [x + lean, y], [x + width + lean, y], [x + width - lean, y + height], [x - lean, y + height]);
  pen.closePath();
}

/** @param {CanvasGradient} gradient @param {string[]} colours evenly spaced */
export function blend(gradient, ...colours) {
  colours.forEach((colour, index) => gradient.addColorStop(index / (colours.length - 1), colour));
  return gradient;
}

/** Draws with the origin moved to a point, then puts the pen back as it was.
 * @param {Pen} pen @param {readonly number[]} origin
 * @param {{ angle?: number, scale?: number, flip?: number, alpha?: number }} options @param {() => void} draw */
export function placed(pen, [x, y], { angle = 0, scale = 1, flip = 1, alpha = 1 }, draw) {
  if (alpha <= 0) return;
  pen.save();
  const [cos, sin] = [Math.cos(angle) * scale, Math.sin(angle) * scale];
  pen.transform(cos * flip, sin, -sin * flip, cos, x, y);
  pen.globalAlpha *= alpha;
  draw();
  pen.restore();
}

/** Several times what one frame uses, so that only old clock faces and names are dropped. */
const SPRITES_KEPT = 120;

/** @typedef {ReturnType<typeof createSprites>} Sprites */

/** @param {Pen} pen @param {number} density canvas pixels to a stage unit */
export function createSprites(pen, density) {
  /** @type {Map<string, HTMLCanvasElement>} Least recently used first. */
  const cache = new Map();

  /** Draws what `paint` paints in a box of this size, calling it only for a new key.
   * @param {string} key @param {[x: number, y: number, width: number, height: number]} box
   * @param {(pen: Pen, density: number) => void} paint */
  function stamp(key, box, paint) {
    let sprite = cache.get(key);
    if (!sprite) {
      sprite = document.createElement('canvas');
      sprite.width = Math.ceil(box[2] * density);
      sprite.height = Math.ceil(box[3] * density);
      const spritePen = /** @type {Pen} */ (sprite.getContext('2d'));
      spritePen.scale(density, density);
      spritePen.lineCap = spritePen.lineJoin = 'round';
      paint(spritePen, density);
      if (cache.size >= SPRITES_KEPT) cache.delete([...cache.keys()][0]);
    }
    cache.delete(key);
    cache.set(key, sprite);
    pen.drawImage(sprite, ...box);
  }

  /** A soft pool of light. @param {string} colour @param {readonly number[]} centre
   * @param {number} radius @param {number} alpha */
  function glow(colour, centre, radius, alpha, squash = 1) {
    placed(pen, centre, { scale: (radius * squash) / 64, alpha: Math.min(1, alpha) }, () => {
      pen.scale(1 / squash, 1);
      stamp(colour, [-64, -64, 128, 128], sprite => paintGlow(sprite, colour, 64, 64, 64));
    });
  }

  return { pen, density, stamp, glow };
}

/** @param {Pen} pen @param {string} colour @param {number} x @param {number} y @param {number} radius */
export function paintGlow(pen, colour, x, y, radius) {
  const shades = ['ff', '90', '40', '14', '00'].map(alpha => colour + alpha);
  oval(pen, x, y, radius);
  fill(pen, blend(pen.createRadialGradient(x, y, 0, x, y, radius), ...shades));
}
