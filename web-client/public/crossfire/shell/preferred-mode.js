// Which way of hosting is likely to work from where this page is served.

/** As a URL writes them: in lower case, IPv4 in four decimal parts, and IPv6 shortened and in brackets. */
const LOCAL_HOSTS = [
  /^[^.[]+$/,
  /\.(localhost|local|internal|home\.arpa)$/,
  /^(0\.0|127\.\d+|10\.\d+|192\.168|169\.254|172\.(1[6-9]|2\d|3[01]))\.\d+\.\d+$/,
  /^\[(::1?\]|f[cd][\da-f]{2}:|fe[89ab][\da-f]:)/,
];

/**
 * Peers on different networks can rarely link without an ICE server.
 * @param {string} hostname @param {() => Promise<boolean>} hasIceServer
 * @returns {Promise<'peer' | 'server'>}
 */
export async function preferredMode(hostname, hasIceServer) {
  const isLocal = LOCAL_HOSTS.some(pattern => pattern.test(hostname.replace(/\.$/, '')));
  return isLocal || (await hasIceServer().catch(() => false)) ? 'peer' : 'server';
}
