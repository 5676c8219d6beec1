// Turns the OpenAPI description on standard input into TypeScript types on standard output.

import { text } from 'node:stream/consumers';

import { compile } from 'json-schema-to-typescript';

/** A schema that has only a description allows any JSON, but would be compiled as an object.
 * @param {string} _key @param {any} value */
function markUnknown(_key, value) {
  return Object.keys(value ?? {}).join() === 'description' ? { ...value, tsType: 'unknown' } : value;
}

// Only schemas under `$defs` keep their names.
const description = (await text(process.stdin)).replaceAll('#/components/schemas/', '#/$defs/');
const $defs = JSON.parse(description, markUnknown).components.schemas;
const anyOf = Object.keys($defs).map(name => ({ $ref: `#/$defs/${name}` }));

process.stdout.write(
  await compile({ $defs, anyOf }, 'Wire', {
    bannerComment: '// Generated from the Rust types by `cargo xtask types`.',
    additionalProperties: false,
    style: { singleQuote: true, printWidth: 100 },
  }),
);
