// The subscriptions of a napplet's `onEvent` or `onChanged`.

/** @template Value */
export function createListeners() {
  /** @type {Set<(value: Value) => void>} */
  const listeners = new Set();
  return {
    /** @param {(value: Value) => void} listener */
    subscribe(listener) {
      listeners.add(listener);
      return { close: () => void listeners.delete(listener) };
    },
    /** Later, so that a listener that calls back in never finds a change half made. @param {Value} value */
    tell: value => queueMicrotask(() => listeners.forEach(listener => listener(value))),
  };
}
