// What the game is given by whatever runs it: a napplet shell, or Ringside's own page.

export interface Subscription {
  close(): void;
}

export interface ToolResult {
  structuredContent?: any;
  content?: { text?: string }[];
  isError?: boolean;
}

export interface Provider {
  pubkey: string;
  relays?: string[];
}

export interface Cvm {
  callTool(provider: Provider, tool: string, args?: object): Promise<ToolResult>;
  registry: { call(family: string, tool: string, args?: object): Promise<ToolResult> };
}

export type WebrtcEvent = { sessionId: string } & (
  | { type: 'state'; state: 'connecting' | 'open' | 'closed' }
  | { type: 'peer'; pubkey: string; state: 'joined' | 'left' }
  | { type: 'message'; from: string; payload: unknown }
  | { type: 'closed'; reason?: string }
);

export interface Webrtc {
  open(request: {
    scope: { type: 'room'; room: string; peers?: string[] };
    channel?: string;
    protocol?: string;
  }): Promise<{ session: { id: string } }>;
  send(sessionId: string, payload: unknown): Promise<unknown>;
  close(sessionId: string, reason?: string): Promise<unknown>;
  onEvent(listener: (event: WebrtcEvent) => void): Subscription;
}

export interface Identity {
  /** Empty when signed out. */
  getPublicKey(): Promise<string>;
  getProfile(): Promise<{ name?: string; displayName?: string } | null>;
  onChanged(listener: () => void): Subscription;
}

export interface Theme {
  colors: { background: string; text: string; primary: string };
}

export interface Napplet {
  cvm: Cvm;
  webrtc: Webrtc;
  identity?: Identity;
  theme?: { get(): Promise<Theme | null>; onChanged(listener: (theme: Theme | null) => void): Subscription };
}

export type Mode = 'peer' | 'server';

export interface LinkHandlers {
  onMessage(payload: unknown): void;
  onState(state: 'live' | 'reconnecting' | 'replaced' | 'ended'): void;
}

export interface Link {
  id: string;
  actor: string;
  send(payload: unknown): unknown;
  close(): unknown;
}

/** Absent in the napplet. A refusal is an `Error` with a `code`. */
export interface ServerHosting {
  preferred: Mode;
  list(): Promise<{ id: string; title: string; occupancy: number; capacity: number }[]>;
  create(title: string, handlers: LinkHandlers): Promise<Link>;
  join(id: string, handlers: LinkHandlers): Promise<Link>;
}
