// Runs in the page: starts the game on an in-memory napplet, with rivals and a stand-in for server hosting.
import { openCore } from '/crossfire/crossfire-rules.js';
import { startGame } from '/crossfire/game/main.js';
import { createDoor } from '/crossfire/game/sessions/door.js';
import { joinPeers } from '/crossfire/game/sessions/peer-guest.js';
import { hostPeers } from '/crossfire/game/sessions/peer-host.js';
import { createRooms } from '/crossfire/game/sessions/rooms.js';
import { serverArenas } from '/crossfire/game/sessions/server-guest.js';
import { changing, createWorld } from './memory-napplet.js';

const core = await openCore(await (await fetch('/crossfire/crossfire.wasm')).arrayBuffer());
const world = createWorld();
const you = world.addPlayer();

/** A player with the game's own sessions and no screen. */
async function addRival(name, open) {
  const player = world.addPlayer();
  const life = new AbortController();
  const rival = Object.assign(player, { leave: () => life.abort(), controls: { moveX: 0, moveY: 0, aim: 0, fire: false } });
  const end = ending => life.abort((rival.ending = ending));
  const stay = { core, door: createDoor(), signal: life.signal, end };
  const session = await open(stay, createRooms(player.napplet.cvm, 'crossfire'), player.napplet.webrtc);
  session.me.setName(name);
  const timer = setInterval(() => (rival.view = session.frame(performance.now(), rival.controls)), 20);
  life.signal.addEventListener('abort', () => clearInterval(timer));
  return Object.assign(rival, { room: session.id });
}

/** The real host, in this page, against bots of these names. */
function createServerHosting(botNames = []) {
  const hosting = { preferred: 'peer', arenas: [], opened: [], sent: 0, closed: 0, list: async () => hosting.arenas };
  async function open(request, handlers) {
    hosting.opened.push(request);
    if (hosting.refusal) throw Object.assign(new Error('Refused.'), { code: hosting.refusal });
    const host = core.createHost(7);
    host.join(you.actor, 'Nova');
    botNames.forEach((name, index) => host.attach(core.createBot(index + 1, name)));
    const timer = setInterval(() => {
      host.advance(performance.now());
      const update = host.takeUpdate();
      if (update) handlers.onMessage(update);
    }, 16);
    hosting.setState = handlers.onState;
    const send = payload => (hosting.sent++, host.receive(you.actor, payload));
    return { id: '5e12ab90c3', actor: you.actor, send, close: () => (hosting.closed++, clearInterval(timer)) };
  }
  return Object.assign(hosting, { create: (title, handlers) => open({ title }, handlers), join: (id, handlers) => open({ id }, handlers) });
}

/** Notes what the game's own player is told and shown. */
function createGuest(actor) {
  const guest = core.createGuest(actor);
  const frame = (nowMs, controls) => {
    const view = guest.frame(nowMs, controls);
    Object.assign(window, { controls, view, own: view.players.find(player => player.place === view.me) });
    return view;
  };
  return { ...guest, frame };
}

/** Spawns are the same in every run. */
const createHost = () => core.createHost(7);

Object.assign(window, {
  core,
  world,
  you,
  changing,
  createServerHosting,
  hostRival: (name, title) => addRival(name, (...given) => hostPeers(...given, title)),
  joinRival: (name, room = [...world.rooms.keys()].at(-1)) => addRival(name, (...given) => joinPeers(...given, { id: room })),
  callsOf: tool => you.calls.filter(call => call.tool === tool),
  start: () => startGame(document.querySelector('main'), { napplet: you.napplet, core: { ...core, createGuest, createHost }, server: window.hosting && serverArenas(window.hosting) }),
});
