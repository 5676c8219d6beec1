// Paints all that stands still: the stands, the floor and the cover. It is painted once for each size and theme.

import { scatter, TURN } from '../../../page/art/curves.js';
import { blend, fill, INK, NEON, oval, paintGlow, placed, stroke, trace, tube } from '../../../page/art/paint.js';
import { mix } from './palette.js';

/** @import { Pen } from '../../../page/art/paint.js' */
/** @import { Palette } from './palette.js' */

/** @typedef {{ x: number, y: number, width: number, height: number }} Box */
/** @typedef {{ width: number, height: number, cover: Box[], spawns: { x: number, y: number }[] }} Plan */

/** How far the stands reach beyond the floor. */
export const STANDS = 150;
const TILES_ACROSS = 30;
/** The height of the side of cover that faces the viewer. */
const FACE = 11;

/** @param {Pen} pen @param {Plan} plan @param {Palette} palette */
export function paintArena(pen, plan, palette) {
  pen.lineCap = pen.lineJoin = 'round';
  const [left, right] = palette.light ? [palette.primary, palette.accent] : [palette.primary, NEON[1]];
  /** The arena's light changes from one end to the other, which tells a player where they are. @param {number} x */
  const neonAt = x => (Math.abs(x / plan.width - 0.5) < 0.06 ? mix(palette.tint, '#ffffff', palette.light ? 0 : 0.25) : x < plan.width / 2 ? left : right);

  paintStands(pen, plan, palette, neonAt);
  pen.save();
  pen.beginPath();
  pen.rect(0, 0, plan.width, plan.height);
  pen.clip();
  paintTiles(pen, plan, palette);
  placed(pen, [0, 0], { alpha: palette.light ? 0.13 : 0.26 }, () => {
    for (const x of [0, plan.width]) paintGlow(pen, neonAt(x), x, plan.height / 2, plan.width * 0.5);
    paintGlow(pen, palette.tint, plan.width / 2, plan.height / 2, plan.height * 0.75);
  });
  paintMarkings(pen, plan, palette, neonAt);
  for (const box of plan.cover) paintCoverLight(pen, box, neonAt(box.x + box.width / 2), palette);
  pen.restore();
  paintRail(pen, plan, palette, neonAt);
  for (const block of blocksOf(plan.cover)) paintCover(pen, block, neonAt(block[0].x + block[0].width / 2), palette);
}

/** @typedef {(x: number) => string} NeonAt */

/** Rows of spectators, who fade into the dark. @param {Pen} pen @param {Plan} plan @param {Palette} palette @param {NeonAt} neonAt */
function paintStands(pen, { width, height }, { ground, tint }, neonAt) {
  pen.fillStyle = ground;
  pen.fillRect(-STANDS - 2, -STANDS - 2, width + 2 * STANDS + 4, height + 2 * STANDS + 4);
  for (let out = 44; out < STANDS - 14; out += 28) {
    const fade = 1 - out / STANDS;
    pen.beginPath();
    pen.roundRect(-out, -out, width + 2 * out, height + 2 * out, out);
    stroke(pen, mix(ground, tint, 0.17 * fade), 23);
    /** @type {number[][]} */
    const seats = [];
    for (let x = 10; x < width; x += 23) seats.push([x, -out], [x, height + out]);
    for (let y = 10; y < height; y += 23) seats.push([-out, y], [width + out, y]);
    for (const [x, y] of seats) {
      const luck = scatter(x * 0.37 + y * 1.13);
      if (luck < 0.14) continue;
      const shirt = luck > 0.6 ? neonAt(x) : tint;
      oval(pen, x + luck * 4, y + 4, 9, 6);
      fill(pen, mix(ground, shirt, fade * (0.2 + luck * 0.25)));
      oval(pen, x + luck * 4, y - 3, 5.4);
      fill(pen, mix(ground, mix(shirt, '#ffffff', 0.3), fade * (0.34 + luck * 0.25)));
      if (luck < 0.9) continue;
      trace(pen, [x + 9, y], [x + 13, y - 11]);
      placed(pen, [0, 0], { alpha: fade }, () => tube(pen, neonAt(x), 2.2));
    }
  }
}

/** @param {Pen} pen @param {Plan} plan @param {Palette} palette */
function paintTiles(pen, { width, height }, { ground, tint, light }) {
  pen.fillStyle = mix(ground, tint, light ? 0.16 : 0.03);
  pen.fillRect(0, 0, width, height);
  const wide = width / TILES_ACROSS;
  const rows = Math.round(height / wide);
  const tall = height / rows;
  for (let tile = 0; tile < rows * TILES_ACROSS; tile++) {
    const [x, y, luck] = [(tile % TILES_ACROSS) * wide, Math.floor(tile / TILES_ACROSS) * tall, scatter(tile)];
    pen.beginPath();
    pen.roundRect(x + 1.2, y + 1.2, wide - 2.4, tall - 2.4, 4);
    fill(pen, mix(ground, tint, light ? 0.02 + luck * 0.04 : 0.09 + luck * 0.055));
    trace(pen, [x + 5, y + 2], [x + wide - 5, y + 2]);
    stroke(pen, light ? '#ffffffb0' : `${tint}26`, 1);
    if (luck > 0.07) continue;
    for (let slat = 0.3; slat < 0.75; slat += 0.1) {
      trace(pen, [x + wide * 0.25, y + tall * slat], [x + wide * 0.75, y + tall * slat]);
      stroke(pen, light ? `${tint}22` : `${INK}90`, 2.6);
    }
  }
}

/** @param {Pen} pen @param {Plan} plan @param {Palette} palette @param {NeonAt} neonAt */
function paintMarkings(pen, { width, height, spawns }, { tint }, neonAt) {
  const ring = height * 0.25;
  /** @param {number} radius @param {number} dashes @param {number} share Of each dash's arc that is drawn. */
  const dashed = (radius, dashes, share) => {
    pen.beginPath();
    for (let dash = 0.5; dash < dashes; dash++) {
      const [from, to] = [-0.5, 0.5].map(end => ((dash + end * share) / dashes) * TURN);
      pen.moveTo(Math.cos(from) * radius, Math.sin(from) * radius);
      pen.arc(0, 0, radius, from, to);
    }
  };
  pen.lineCap = 'butt';
  placed(pen, [width / 2, height / 2], {}, () => {
    dashed(ring, 4, 0.86);
    stroke(pen, `${tint}1c`, 22);
    stroke(pen, `${tint}90`, 3);
    dashed(ring * 1.14, 72, 0.2);
    stroke(pen, `${tint}58`, 9);
    dashed(ring * 0.56, 4, 0.7);
    stroke(pen, `${tint}48`, 2);
    for (let quarter = 0; quarter < 4; quarter++) {
      placed(pen, [0, 0], { angle: (quarter * TURN) / 4 }, () => {
        trace(pen, [ring * 0.7, 0], [ring * 1.3, 0]);
        stroke(pen, `${tint}90`, 4);
      });
    }
    for (const side of [-1, 1]) {
      for (let arrow = 0; arrow < 3; arrow++) {
        const x = side * (ring * 1.45 + arrow * 26);
        trace(pen, [x + side * 16, -20], [x, 0], [x + side * 16, 20]);
        stroke(pen, neonAt(width / 2 + x) + ['40', '2c', '18'][arrow], 8);
      }
    }
  });
  for (const { x, y } of spawns) {
    placed(pen, [x, y], {}, () => {
      oval(pen, 0, 0, 25);
      fill(pen, `${neonAt(x)}0e`);
      stroke(pen, `${neonAt(x)}30`, 1.5);
      dashed(33, 4, 0.45);
      stroke(pen, `${neonAt(x)}48`, 3);
    });
  }
  pen.beginPath();
  pen.rect(9, 9, width - 18, height - 18);
  pen.setLineDash([14, 14]);
  stroke(pen, `${tint}38`, 6);
  pen.setLineDash([]);
  pen.lineCap = 'round';
}

/** @param {Pen} pen @param {Box} box @param {string} neon @param {Palette} palette */
function paintCoverLight(pen, { x, y, width, height }, neon, { light }) {
  for (let spread = 3; spread < 46; spread += 3) {
    pen.beginPath();
    pen.roundRect(x - spread, y - spread, width + 2 * spread, height + 2 * spread, spread + 4);
    fill(pen, neon + (light ? '02' : '04'));
  }
  pen.beginPath();
  pen.roundRect(x + 4, y + 10, width + 4, height + 2, 8);
  fill(pen, INK + (light ? '2c' : '80'));
}

/** A box that stands against a wider one reaches into it, so that the two are painted as one corner. @param {Box[]} boxes */
function blocksOf(boxes) {
  /** @param {Box} arm @param {Box} base */
  const joins = (arm, base) =>
    arm.width < base.width && arm.x >= base.x && arm.x + arm.width <= base.x + base.width && (arm.y === base.y + base.height || base.y === arm.y + arm.height);
  return boxes.filter(box => !boxes.some(base => joins(box, base))).map(base => [
    base,
    ...boxes.filter(arm => joins(arm, base)).map(arm => ({ ...arm, y: Math.min(arm.y, base.y), height: arm.height + base.height })),
  ]);
}

/** @param {Pen} pen @param {Box[]} block @param {string} neon @param {Palette} palette */
function paintCover(pen, block, neon, { light, tint, ground }) {
  const body = light ? mix(mix(ground, neon, 0.5), INK, 0.25) : mix(mix(ground, tint, 0.26), neon, 0.1);
  /** Fills the block's top, or all of it, drawn in by some way. @param {number} inset @param {string | CanvasGradient} paint */
  const layer = (inset, paint, face = FACE) => {
    pen.beginPath();
    for (const { x, y, width, height } of block) pen.roundRect(x + inset, y + inset, width - 2 * inset, height - face - 2 * inset, Math.max(2, 6 - inset));
    fill(pen, paint);
  };
  layer(-1.5, INK, 0);
  layer(0, mix(mix(body, INK, 0.55), neon, 0.14), 0);
  for (const { x, y, width, height } of block) {
    for (let lamp = x + 9; lamp < x + width - 10; lamp += 12.5) {
      trace(pen, [lamp, y + height - 4.5], [lamp + 5, y + height - 4.5]);
      stroke(pen, `${neon}c0`, 2);
    }
  }
  const [{ x, y, width }] = block;
  layer(-3, `${neon}30`);
  layer(0, neon);
  layer(1, mix(neon, '#ffffff', 0.7));
  layer(2, neon);
  layer(3.2, mix(body, neon, 0.4));
  layer(5, blend(pen.createLinearGradient(x, y, x + width, y + width), mix(body, neon, 0.16), body));
  layer(10, mix(body, neon, 0.42));
  layer(11, mix(body, INK, 0.5));
  pen.save();
  pen.clip();
  for (let along = -200; along < width + 200; along += 18) {
    trace(pen, [x + along - 200, y + 200], [x + along + 200, y - 200]);
    stroke(pen, `${neon}30`, 5);
  }
  pen.restore();
}

/** @param {Pen} pen @param {Plan} plan @param {Palette} palette @param {NeonAt} neonAt */
function paintRail(pen, { width, height }, { ground, tint, light }, neonAt) {
  pen.beginPath();
  pen.roundRect(-13, -13, width + 26, height + 26, 14);
  stroke(pen, mix(ground, tint, light ? 0.35 : 0.2), 26);
  const lit = (/** @type {string} */ alpha) =>
    blend(pen.createLinearGradient(0, 0, width, 0), ...[0, 0.3, 0.5, 0.7, 1].map(share => neonAt(share * width) + alpha));
  pen.beginPath();
  pen.roundRect(-3, -3, width + 6, height + 6, 6);
  for (const spread of [44, 30, 18, 10]) stroke(pen, lit('12'), spread);
  stroke(pen, lit('ff'), 4.5);
  stroke(pen, '#ffffffb0', 1.4);
  for (let post = 0; post <= 8; post++) {
    const x = (post * width) / 8;
    for (const y of [-15, height + 15]) {
      pen.beginPath();
      pen.roundRect(x - 17, y - 5, 34, 10, 5);
      fill(pen, INK);
      trace(pen, [x - 10, y], [x + 10, y]);
      tube(pen, neonAt(x), 3);
    }
  }
}
