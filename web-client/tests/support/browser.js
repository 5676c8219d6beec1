// Starts the real Chromium that the browser tests drive.
import { execFileSync } from 'node:child_process';
import { chromium } from 'playwright-core';

/** Launches `$CHROMIUM`, or `chromium` from PATH. Throws when there is none. */
export function launchBrowser(args = []) {
  const executablePath = process.env.CHROMIUM ?? execFileSync('which', ['chromium'], { encoding: 'utf8' }).trim();
  // A hidden tab's timers are slowed, as they are for players.
  return chromium.launch({ executablePath, args: ['--no-proxy-server', ...args], ignoreDefaultArgs: ['--disable-background-timer-throttling'] });
}
