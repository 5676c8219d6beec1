// A loopback TCP proxy that stands for a player's network: slow, cut or silent on demand.
import { once } from 'node:events';
import { connect, createServer } from 'node:net';

export async function startProxy() {
  const sockets = new Set();
  let seed = 1;
  const random = () => (seed = (seed * 48271) % 2147483647) / 2147483647;

  const proxy = {
    /** The server's port. */
    target: 0,
    /** Each way. */
    delayMs: 0,
    jitterMs: 0,
    isCut: false,
    /** Resets every connection, and refuses new ones. */
    cut() {
      proxy.isCut = true;
      for (const socket of sockets) socket.destroy();
    },
    /** Loses whatever the present connections carry from now on, with no FIN. New ones work. */
    silence() {
      for (const socket of sockets) socket.isSilent = true;
    },
    restore() {
      Object.assign(proxy, { isCut: false, delayMs: 0, jitterMs: 0 });
    },
    stop() {
      proxy.cut();
      listener.close();
    },
  };

  function forward(from, to) {
    sockets.add(from);
    // TCP keeps order, so a late chunk holds up those behind it.
    let queue = Promise.resolve();
    const later = action => {
      const waitMs = proxy.delayMs + (random() * 2 - 1) * proxy.jitterMs;
      const due = waitMs > 0 && new Promise(resolve => setTimeout(resolve, waitMs));
      if (!from.isSilent) queue = queue.then(() => due).then(action);
    };
    from.on('data', chunk => later(() => to.write(chunk)));
    from.on('error', () => from.destroy());
    from.on('close', () => {
      sockets.delete(from);
      later(() => to.end());
    });
  }

  const listener = createServer({ noDelay: true }, client => {
    if (proxy.isCut) return client.destroy();
    const server = connect({ host: '127.0.0.1', port: proxy.target, noDelay: true });
    forward(client, server);
    forward(server, client);
  });
  await once(listener.listen(0, '127.0.0.1'), 'listening');
  proxy.port = listener.address().port;
  proxy.origin = `http://127.0.0.1:${proxy.port}`;
  return proxy;
}
