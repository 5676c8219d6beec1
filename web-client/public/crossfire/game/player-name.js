// Follows the name of whoever is signed in to the runtime.

import { NAME_MAX, plainText } from './plain-text.js';

/** @import { Identity } from './runtime.js' */

export const SIGNED_OUT_NAME = 'Guest';

/**
 * Reports the best name known so far, so that a profile that fails or never comes holds nothing up.
 * @param {Identity | undefined} identity @param {(name: string) => void} onName
 */
export function followName(identity, onName) {
  if (!identity) return;
  let latest = 0;
  let namedKey = '';

  const lookUp = async () => {
    const turn = ++latest;
    const key = await identity.getPublicKey().catch(() => '');
    if (turn !== latest) return;
    const fallback = key ? `${key.slice(0, 8)}…` : SIGNED_OUT_NAME;
    if (key !== namedKey) onName(fallback);
    namedKey = key;
    if (!key) return;
    const profile = await identity.getProfile().catch(() => null);
    if (turn === latest) onName(plainText(profile?.displayName, NAME_MAX) || plainText(profile?.name, NAME_MAX) || fallback);
  };

  identity.onChanged(lookUp);
  void lookUp();
}
