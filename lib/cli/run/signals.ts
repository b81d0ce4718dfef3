// A signal for `run` is meant for the command, and must reach it exactly once: many programs take a second
// Ctrl-C as an order to quit without saving.

import { type ChildProcess, spawn } from 'node:child_process';
import { constants } from 'node:os';
import { loadNative } from '../../sources/native/load';

const POSIX = process.platform !== 'win32';
const RELAYED: NodeJS.Signals[] = POSIX
  ? ['SIGINT', 'SIGTERM', 'SIGHUP', 'SIGQUIT', 'SIGUSR1', 'SIGUSR2']
  : ['SIGINT', 'SIGBREAK'];

/**
 * A process in our group that nobody knows of. If a signal has ended it, that signal went to the whole group, as
 * a terminal's does. Node cannot tell who sent one.
 */
class Witness {
  readonly #child = spawn('/bin/sh', ['-c', 'ulimit -c 0; exec cat'], {
    env: { PATH: `${process.env.PATH}:/usr/bin:/bin` },
    stdio: ['pipe', 'pipe', 'ignore'],
  });
  readonly #ended = new Promise<NodeJS.Signals | null>((done) => {
    this.#child.on('exit', (_, signal) => done(signal)).on('error', () => done(null));
  });

  constructor() {
    this.#child.stdin.on('error', () => {});
  }

  /** The signal that has ended it, or null. A process with a fatal signal pending cannot answer. */
  ask(): Promise<NodeJS.Signals | null> {
    this.#child.stdin.write('\n');
    return Promise.race([
      this.#ended,
      new Promise<null>((done) => this.#child.stdout.once('data', () => done(null))),
    ]);
  }

  dismiss(): void {
    this.#child.stdin.destroy();
    this.#child.stdout.destroy();
  }
}

/** Passes on to the command each signal that only this process got. Returns the way to stop. */
export function relaySignals(command: () => ChildProcess | undefined): () => void {
  // On Windows the console tells every process, and kill() could only end the command by force.
  let witness = POSIX ? new Witness() : undefined;
  // Signals that are pending together arrive in any order, so a witness may tell of one that is still to come.
  const sentToGroup = new Set<NodeJS.Signals | null>();
  let relayed = Promise.resolve();
  const relay = (signal: NodeJS.Signals): void => {
    const asked = witness;
    if (!asked) return;
    witness = new Witness();
    relayed = relayed.then(async () => {
      sentToGroup.add(await asked.ask());
      asked.dismiss();
      if (!sentToGroup.delete(signal)) command()?.kill(signal);
    });
  };
  for (const signal of RELAYED) process.on(signal, relay);
  return () => {
    for (const signal of RELAYED) process.off(signal, relay);
    witness?.dismiss();
  };
}

/** Ends this process as the command was ended. Where it cannot, it returns the status that a shell would give. */
export function endBySignal(signal: NodeJS.Signals): number {
  const number = constants.signals[signal];
  try {
    loadNative().addon.endBySignal(number);
  } catch {
    // The summary has said why the addon does not load.
  }
  return 128 + number;
}
