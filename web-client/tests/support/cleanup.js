// Runs all of a test's clean-ups. Node skips the later `after` hooks once one fails, which would leave the run hanging.
const pending = new WeakMap();

/** The latest runs first. */
export function cleanUp(t, action) {
  if (!pending.has(t)) {
    pending.set(t, []);
    t.after(async () => {
      const failures = [];
      for (const each of pending.get(t)) await Promise.resolve().then(each).catch(error => failures.push(error));
      if (failures.length > 0) throw failures[0];
    });
  }
  pending.get(t).unshift(action);
}
