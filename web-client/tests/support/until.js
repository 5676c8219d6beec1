// Waits on a condition instead of on the clock.
import { setTimeout as sleep } from 'node:timers/promises';

/** Generous, since it only bounds a failure. */
export const PATIENCE_MS = 45_000;

/** Answers the condition's first truthy value. */
export async function until(condition) {
  const deadline = Date.now() + PATIENCE_MS;
  while (Date.now() < deadline) {
    const value = await condition();
    if (value) return value;
    await sleep(20);
  }
  throw new Error(`Never came true: ${condition}`);
}
