// Starts a browser with a profile of its own, and drives it over a pipe.

import type { ChildProcess } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Readable, Writable } from 'node:stream';
import { ChromeLauncher, EdgeLauncher } from '../util/bundled/browser-launchers';
import { GpuTracerError, messageOf } from '../util/errors';
import { printable } from '../util/text';
import { type Browser, Connection, MAX_MESSAGE_BYTES } from './connection';
import { ignore, within } from './session';

const START_MS = 60_000;
const END_MS = 3000;
const SHOWN_LOG_LINES = 5;

export function findBrowser(): string {
  for (const launcher of [ChromeLauncher, EdgeLauncher]) {
    try {
      const found = launcher.getFirstInstallation();
      if (found) return found;
    } catch {
      // That is how it says, on Linux, that there is none.
    }
  }
  throw new GpuTracerError(
    'ERR_USAGE',
    'No Chrome, Chromium or Edge was found. Install one, or name it with --browser PATH.',
  );
}

/** Each message ends with a zero byte. */
function connectTo(child: ChildProcess): Connection {
  const [toBrowser, fromBrowser] = child.stdio.slice(3) as [Writable, Readable];
  const connection = new Connection((text) => toBrowser.write(`${text}\0`));
  let held = '';
  let isTooLong = false;
  toBrowser.on('error', ignore);
  fromBrowser.setEncoding('utf8').on('data', (text: string) => {
    for (const [index, piece] of text.split('\0').entries()) {
      if (index > 0 && !isTooLong) connection.receive(held);
      if (index > 0) [held, isTooLong] = ['', false];
      isTooLong ||= held.length + piece.length > MAX_MESSAGE_BYTES;
      held = isTooLong ? '' : held + piece;
    }
  });
  fromBrowser.on('error', ignore).on('close', () => connection.close());
  return connection;
}

function lastLogLines(profile: string): string {
  const lines = readFileSync(join(profile, 'chrome-err.log'), 'utf8').trim().split('\n');
  const shown = lines.slice(-SHOWN_LOG_LINES).map((line) => printable(line, 400));
  return lines[0] ? ` It printed:\n${shown.join('\n')}` : '';
}

export async function launchBrowser(path: string, flags: string[]): Promise<Browser> {
  const folder = mkdtempSync(join(tmpdir(), 'gpu-tracer-browser-'));
  const profile = join(folder, 'profile');
  mkdirSync(profile);
  const launcher = new ChromeLauncher({
    chromePath: path,
    chromeFlags: flags,
    ignoreDefaultFlags: true,
    userDataDir: profile,
    // Crash reports would go to the user's own profile.
    envVars: { ...process.env, BREAKPAD_DUMP_LOCATION: join(folder, 'crashes') },
  });
  const remove = (): void => {
    process.off('exit', remove);
    launcher.kill();
    rmSync(folder, { recursive: true, force: true, maxRetries: 10 });
  };
  process.on('exit', remove);
  const launched = launcher.launch();
  const child = launcher.chromeProcess!;
  const exited = new Promise<string>((done) =>
    child
      .on('error', (error) => done(messageOf(error)))
      .on('exit', (status, signal) => done(`it ended with ${signal ?? `status ${status}`}`)),
  );
  await launched;
  const connection = connectTo(child);
  if (!(await within(START_MS, connection.browser.send('Browser.getVersion')))) {
    const why = (await within(END_MS, exited)) ?? 'it does not answer';
    const log = lastLogLines(profile);
    remove();
    throw new GpuTracerError(
      'ERR_USAGE',
      `Cannot start the browser ${path}: ${why}. Name a Chrome, Chromium or Edge with --browser PATH.${log}`,
    );
  }
  return {
    connection,
    hasCrashed: exited.then(() => child.exitCode !== 0),
    async close() {
      // A browser that ends by itself removes what it has put into the temporary folder.
      connection.browser.send('Browser.close').catch(ignore);
      await within(END_MS, exited);
      remove();
    },
  };
}
