// Generated from the Rust types by `cargo xtask types`.
export type Guard = 'none' | 'high' | 'low';
export type Strike = 'jab' | 'cross' | 'hook' | 'uppercut';
export type Phase = 'countdown' | 'fight' | 'break' | 'over';
export type Landing = 'landed' | 'blocked' | 'slipped' | 'missed';
export interface Controls { move: number; guard: Guard; strike: Strike | null; slip: boolean }
export interface Punch { strike: Strike; age: number }
export interface Impact { tick: number; strike: Strike; landing: Landing }
export interface Fighter { x: number; health: number; stamina: number; guard: Guard; punch: Punch | null; slip: number; cooldown: number; stun: number; exhausted: boolean; impact: Impact | null; dealt: number; thrown: number; landed: number }
export interface Fight { tick: number; phase: Phase; round: number; clock: number; cards: [number, number][]; fighters: [Fighter, Fighter] }
export interface PunchRule { windupTicks: number; recoveryTicks: number; range: number; staminaCost: number; damage: number; stunTicks: number; blockedBy: Guard }
export interface Punches { jab: PunchRule; cross: PunchRule; hook: PunchRule; uppercut: PunchRule }
export interface Definitions { punches: Punches; ringWidth: number; ropes: number; gapMin: number; rounds: number; countdownTicks: number; roundTicks: number; breakTicks: number; slipTicks: number }
export type Outcome = 'win' | 'draw' | 'void';
export interface MatchResult { outcome: Outcome; winner: number | null; reason: string }
export type Status = 'waiting' | 'playing' | 'finished' | 'void' | 'cancelled';
export type Kind = 'queue' | 'invitation' | 'rematch';
export interface Player { seat: number; name: string; ready: boolean }
export interface Room { id: string; version: number; game: string; kind: Kind; status: Status; seat: number | null; players: Player[]; invite?: string | null; rulesHash: string; state: unknown; result: MatchResult | null; /** Milliseconds until a waiting room's deadline: to be Ready, or the invitation's end. */ expiresInMs?: number | null; /** On an ended room: the opponent is waiting in a rematch. */ rematchOffered?: boolean }
export interface Snapshot { type: 'state'; room: Room; ack: number; connected: boolean[]; waiting: boolean; hasStarted: boolean; grace: number | null; settling: boolean }
export interface Guest { id: string; name: string }
export interface NewGuest { guest: Guest; token: string }
export interface Me { guest: Guest; room: Room | null }
export interface Event { tick: number; seat: number; seq: number; input: unknown }
export interface Absence { seat: number; tick: number; lengthMs: number }
export interface MatchPlayer { seat: number; name: string }
export interface Signature { key: string; value: string }
export interface Match { format: number; id: string; room: string; game: string; rulesHash: string; setup: unknown; players: MatchPlayer[]; absences: Absence[]; result: MatchResult; ticks: number; finalState: unknown; inputsHash: string; startedAt: string; endedAt: string; expiresAt: string; signature: Signature }
export interface Replay { match: Match; initial: unknown; inputs: Event[] }
export interface History { matches: Match[]; next: string | null }
export interface Problem { type: string; title: string; status: number; code: string; detail: string }
