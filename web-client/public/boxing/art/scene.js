// Draws the whole picture of a fight.

/** @import { Definitions, MatchResult } from '../../wire.js' */
/** @import { Frame } from '../motion.js' */

/**
 * @typedef {object} View
 * @property {Frame} frame
 * @property {Definitions} definitions
 * @property {[string, string]} names
 * @property {0 | 1 | null} you
 * @property {0 | 1 | null} bot
 * @property {{ title: string, detail?: string } | null} notice
 * @property {MatchResult | null} result
 * @property {boolean} reducedMotion
 * @property {number} nowMs
 */

/** @param {HTMLCanvasElement} canvas */
export function createScene(canvas) {
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext('2d'));
  return {
    /** @param {View} view */
    draw({ frame: { from, to, blend }, names, notice }) {
      pen.setTransform(canvas.width / 1000, 0, 0, canvas.width / 1000, 0, 0);
      pen.fillStyle = '#0a0618';
      pen.fillRect(0, 0, 1000, 563);
      pen.font = '24px sans-serif';
      from.fighters.forEach((fighter, seat) => {
        const x = fighter.x + (to.fighters[seat].x - fighter.x) * blend;
        pen.fillStyle = seat ? '#ff3df0' : '#22e6ff';
        pen.fillRect(x - 30, 250, 60, 250);
        pen.fillText(`${names[seat]} ${fighter.health} ${fighter.punch?.strike ?? ''}`, 30 + seat * 600, 50);
      });
      pen.fillText(notice?.title ?? `${from.phase} ${Math.ceil(from.clock / 20)}`, 420, 150);
    },
  };
}
