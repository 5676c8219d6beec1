// One stay in an arena, however it is hosted.

import type { Controls, Core, Guest, View } from '../../crossfire-rules.js';
import type { Door } from './door.js';
import type { Ending } from './endings.js';

export interface Stay {
  core: Core;
  door: Door;
  /** Aborted when the stay is over, for whatever reason. */
  signal: AbortSignal;
  /** Ends the stay against the player's will. */
  end(ending: Ending): void;
}

export interface Session {
  kind: 'practice' | 'peer' | 'server';
  /** Empty in practice. */
  id: string;
  title: string;
  me: Guest;
  frame(nowMs: number, controls: Controls): View;
  /** What is wrong with the link, in words. Empty when nothing is. */
  trouble(nowMs: number): string;
}
