// Why a player is back in the lobby, in the words that they are told.

const WORDS = {
  full: 'That arena is full. Choose another, or host your own.',
  gone: 'That arena has ended. Choose another, or host your own.',
  hostLeft: 'The host left, so the arena has ended. Choose another, or host your own.',
  hostLost: 'The host left or lost the connection. Choose another arena, or host your own.',
  lapsed: 'You were out of touch for too long and lost your place in the arena.',
  out: 'The arena has ended, or you were out of touch for too long. Choose another, or host your own.',
  elsewhere: 'You are already in a game, perhaps in another tab. Leave that one first.',
  replaced: 'You are now playing in another tab, so this one has left the arena.',
  declined: 'You chose not to connect directly to other players.',
  unreachable: 'A direct link to the host could not be made. One of your networks may block it.',
  unanswered: 'The host did not answer. Choose another arena, or host your own.',
  linkLost: 'The link to the arena was lost.',
  failed: 'The arena could not be opened.',
};

/** @typedef {keyof typeof WORDS} Cause */

export class Ending extends Error {
  /** @param {Cause} kind @param {string} [detail] What the runtime said. */
  constructor(kind, detail) {
    super(detail ? `${WORDS[kind]} ${detail}` : WORDS[kind]);
    this.kind = kind;
  }
}

/** A runtime's refusals have no fixed form, so they are known by their code or their words. @type {[Cause, RegExp][]} */
const SIGNS = [
  ['declined', /declined|(consent|connection).(was.)?denied/i],
  ['unreachable', /^\W*unreachable/i],
  ['replaced', /^replaced/i],
  ['elsewhere', /already.in.room/i],
  ['full', /room.(is.)?full|arena is full/i],
  ['gone', /not.found|not.(a.)?member|not.in.room|no.such.room|unknown.room|room.(has.)?(expired|closed|ended)/i],
];

/** @param {unknown} failure An error, or a reason in words. @param {Cause} [otherwise] */
export function endingOf(failure, otherwise = 'failed') {
  if (failure instanceof Ending) return failure;
  const { code = '', reason = '', message = typeof failure === 'string' ? failure : '' } = Object(failure);
  const known = SIGNS.find(([, sign]) => [code, reason, message].some(text => sign.test(text)));
  return known ? new Ending(known[0]) : new Ending(otherwise, String(message).slice(0, 200));
}
