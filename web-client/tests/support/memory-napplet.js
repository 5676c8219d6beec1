// Runs in the page: Soy's rooms and WebRTC sessions in memory, for any number of players, with faults to order.

const refusal = code => ({ isError: true, structuredContent: { error: { code, message: code } } });

function subscribe(listeners, listener) {
  listeners.add(listener);
  return { close: () => listeners.delete(listener) };
}

export function createWorld() {
  const rooms = new Map();
  const sessions = new Set();
  let count = 0;
  const nextHex = length => (++count * 2654435761 >>> 0).toString(16).padStart(8, '0').repeat(8).slice(0, length);

  function addRoom(room) {
    const id = nextHex(32);
    rooms.set(id, { room: id, capacity: 8, ...room });
    return rooms.get(id);
  }

  function answer(actor, tool, args) {
    if (tool === 'soy_session') return { actor, minimumPollMs: 500 };
    if (tool === 'soy_room_list') return { rooms: [...rooms.values()] };
    if (tool === 'soy_room_create') return args.name.length > 80 ? 'name_too_long' : addRoom({ ...args, peers: [actor] });
    const room = rooms.get(args.room);
    if (!room) return 'not_found';
    if (tool === 'soy_room_leave') room.peers = room.peers.filter(peer => peer !== actor);
    else if (!room.peers.includes(actor)) {
      if (tool === 'soy_room_status') return 'not_found';
      if (room.peers.length >= room.capacity) return 'room_full';
      room.peers.push(actor);
    }
    return room;
  }

  const allows = (session, other) => !session.scope.peers || session.scope.peers.includes(other.player.actor);
  const peersOf = session =>
    [...sessions].filter(other => other !== session && other.scope.room === session.scope.room && allows(session, other) && allows(other, session));
  const tell = (session, event) => queueMicrotask(() => session.player.emit({ sessionId: session.id, ...event }));

  function addPlayer() {
    const listeners = new Set();
    const player = {
      actor: nextHex(64),
      calls: [],
      opened: [],
      sent: [],
      sentToNobody: 0,
      /** Set by a test: a tool's name, `open` or `send`, with a function that stands in front of it. */
      faults: {},
      emit: event => listeners.forEach(listener => listener(event)),
      session: () => [...sessions].find(session => session.player === player),
    };

    async function call(_, tool, args) {
      player.calls.push({ tool, args, atMs: performance.now() });
      const result = (await player.faults[tool]?.()) ?? answer(player.actor, tool, args);
      return typeof result === 'string' ? refusal(result) : { structuredContent: structuredClone(result) };
    }

    const webrtc = {
      onEvent: listener => subscribe(listeners, listener),
      async open(request) {
        player.opened.push(request);
        await player.faults.open?.();
        const session = { id: nextHex(8), scope: request.scope, player };
        sessions.add(session);
        for (const other of peersOf(session)) {
          tell(other, { type: 'peer', pubkey: player.actor, state: 'joined' });
          tell(session, { type: 'peer', pubkey: other.player.actor, state: 'joined' });
        }
        return { session: { id: session.id } };
      },
      async send(_, payload) {
        player.sent.push(payload);
        if (peersOf(player.session()).length === 0) player.sentToNobody++;
        await player.faults.send?.();
        for (const other of player.session() ? peersOf(player.session()) : []) tell(other, { type: 'message', from: player.actor, payload: structuredClone(payload) });
      },
      async close() {
        const session = player.session();
        if (!session) return;
        for (const other of peersOf(session)) tell(other, { type: 'peer', pubkey: player.actor, state: 'left' });
        sessions.delete(session);
      },
    };

    return Object.assign(player, { napplet: { cvm: { callTool: call, registry: { call } }, webrtc } });
  }

  /** A room that is listed, though nobody is really in it. */
  function listRoom(title, occupancy) {
    const peers = Array.from({ length: occupancy }, () => nextHex(64));
    return addRoom({ name: `${peers[0].slice(0, 16)}|${title}`, peers });
  }

  return { rooms, addPlayer, listRoom };
}

/** An optional domain whose value a test changes. */
export function changing(calls) {
  const listeners = new Set();
  const domain = {
    ...calls,
    onChanged: listener => subscribe(listeners, listener),
    change(newCalls, value) {
      Object.assign(domain, newCalls);
      listeners.forEach(listener => listener(value));
    },
  };
  return domain;
}
