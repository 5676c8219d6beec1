// Writes Crossfire as a napplet: one HTML file, and its manifest.
import { mkdir, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { build } from 'esbuild';

const USAGE = 'usage: cargo xtask napplet [--address ADDRESS] [--provider PUBKEY [--relay URL]...] [--out FOLDER]';
const MANIFEST = {
  name: 'Crossfire',
  description: 'A top-down free-for-all for 2 to 8 players. The first to seven eliminations wins.',
  requires: ['cvm', 'webrtc'],
  optionalDomains: ['identity', 'theme'],
};

/** @param {string} path */
const here = path => fileURLToPath(new URL(path, import.meta.url));

function readSettings() {
  const { values } = parseArgs({
    options: {
      address: { type: 'string', default: 'crossfire' },
      provider: { type: 'string' },
      relay: { type: 'string', multiple: true },
      out: { type: 'string', default: here('../../target/napplet') },
    },
  });
  const [address, pubkey, relays] = [values.address.trim(), values.provider?.trim().toLowerCase(), values.relay?.map(url => url.trim())];
  if (!address) throw new Error('--address is empty');
  if (pubkey !== undefined && !/^[0-9a-f]{64}$/.test(pubkey)) throw new Error('--provider must be a public key of 64 hex digits');
  if (relays && !pubkey) throw new Error('--relay needs --provider');
  if (relays?.some(url => !/^wss?:\/\/\S+$/.test(url))) throw new Error('--relay must be a wss:// or ws:// URL');
  return { out: values.out, address, provider: pubkey && { pubkey, relays } };
}

/** esbuild escapes a closing tag in the text, so it can go inline. @param {string} entry @param {Record<string, string>} [define] */
async function bundle(entry, define) {
  const { outputFiles } = await build({
    entryPoints: [here(entry)], define, bundle: true, minify: true, write: false, format: 'esm', target: 'es2023', external: ['node:*'],
  });
  return outputFiles[0].text;
}

async function writeNapplet() {
  const { out, ...settings } = readSettings();
  const rulesBase64 = await readFile(here('../public/crossfire/crossfire.wasm'), 'base64');
  const html = `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${MANIFEST.name}</title>
<style>html,body{height:100%;margin:0}${await bundle('../public/crossfire/game/game.css')}</style>
<script type="module">${await bundle('main.js', { BUILD: JSON.stringify({ rulesBase64, ...settings }) })}</script>
</html>
`;
  await mkdir(out, { recursive: true });
  await writeFile(join(out, 'index.html'), html);
  await writeFile(join(out, 'napplet.json'), `${JSON.stringify(MANIFEST, null, 2)}\n`);
  console.log(`wrote index.html (${Math.ceil(Buffer.byteLength(html) / 1024)} KiB) and napplet.json in ${out}`);
}

await writeNapplet().catch(error => {
  console.error(`${error.message}\n${USAGE}`);
  process.exitCode = 2;
});
