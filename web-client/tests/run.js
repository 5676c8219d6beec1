// Runs the test files, or those named, one at a time. A browser's timing is not the tests' to control,
// so a file that fails gets one more try; both tries are printed, and the file is listed as flaky.
import { spawnSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';

const all = readdirSync(import.meta.dirname).filter(name => name.endsWith('.test.js')).sort();
const files = process.argv.length > 2 ? process.argv.slice(2) : all.map(name => join(import.meta.dirname, name));
const fails = file => spawnSync(process.execPath, ['--test', file], { stdio: 'inherit' }).status !== 0;

const failedOnce = files.filter(fails);
const failedTwice = failedOnce.filter(fails);
for (const file of failedOnce) console.error(`${failedTwice.includes(file) ? 'FAILED' : 'FLAKY, passed on the second try'}: ${file}`);
console.log(`files: ${files.length - failedTwice.length} passed, ${failedTwice.length} failed`);
process.exitCode = failedTwice.length > 0 ? 1 : 0;
