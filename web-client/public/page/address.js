// What the address's fragment says: an invitation to accept, or a match to show.
// A fragment reaches no server and no log.

/** Stops at the full stop or bracket that a chat message leaves on a pasted link. */
const FRAGMENT = /^#(invite|match)=(?:%20)*([\w-]*)/;

/** @param {string} href @returns {{ invite?: string, match?: string }} */
export function readAddress(href) {
  const [, key, value] = FRAGMENT.exec(new URL(href).hash) ?? [];
  return key ? { [key]: value } : {};
}

/** Lets a reload come back to this match. @param {string | null} room */
export function keepMatchInAddress(room) {
  history.replaceState(null, '', room ? `#match=${room}` : location.pathname);
}

/** @param {string} invite */
export const invitationLink = invite => `${location.origin}${location.pathname}#invite=${invite}`;
