// The keyboard's controls. Keys go by position, so AZERTY and Cyrillic keyboards play alike.

const LEFT = ['KeyA', 'ArrowLeft'];
const RIGHT = ['KeyD', 'ArrowRight'];
const UP = ['KeyW', 'ArrowUp'];
const DOWN = ['KeyS', 'ArrowDown'];
const FIRE = ['Space'];
const ALL = [LEFT, RIGHT, UP, DOWN, FIRE].flat();

/** @param {HTMLElement} frame @param {{ onFire: () => void, signal: AbortSignal }} options */
export function bindKeyboard(frame, { onFire, signal }) {
  /** @type {Set<string>} */
  const held = new Set();
  /** @param {string[]} codes */
  const down = codes => Number(codes.some(code => held.has(code)));

  addEventListener('keydown', event => {
    const { code, target } = event;
    if (!ALL.includes(code) || event.metaKey || event.ctrlKey || event.altKey) return;
    // The page around the game keeps its keys, and a focused button keeps Space.
    if (target instanceof Node && target !== document.body && !frame.contains(target)) return;
    if (code === 'Space' && target instanceof HTMLButtonElement) return;
    event.preventDefault();
    held.add(code);
    if (code === 'Space') onFire();
  }, { signal });
  addEventListener('keyup', event => held.delete(event.code), { signal });

  return {
    move: () => [down(RIGHT) - down(LEFT), down(DOWN) - down(UP)],
    isFiring: () => down(FIRE) > 0,
    release: () => held.clear(),
  };
}
