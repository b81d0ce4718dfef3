// Forwards signals from `gpu-tracer run` to the command. Each must arrive exactly once, because many programs quit
// without saving on a second Ctrl-C.

import { type ChildProcess, spawn } from 'node:child_process';
import { constants } from 'node:os';
import { loadNative } from '../../sources/native/load';

const POSIX = process.platform !== 'win32';
const RELAYED: NodeJS.Signals[] = POSIX
  ? ['SIGINT', 'SIGTERM', 'SIGHUP', 'SIGQUIT', 'SIGUSR1', 'SIGUSR2']
  : ['SIGINT', 'SIGBREAK'];

export const ENDING_SIGNALS: NodeJS.Signals[] = ['SIGINT', 'SIGTERM', 'SIGHUP'];

/**
 * Tells whether a signal was sent to the whole process group, as a terminal's is, or to this process alone. Node
 * cannot tell who sent a signal. So this starts a `cat` in the same group, whose pid nobody else knows: if a signal
 * kills it, that signal went to the group.
 */
class GroupSignalDetector {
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

  /**
   * Resolves to the signal that killed the `cat`, or to null if it echoes a line, which it cannot do with a fatal
   * signal pending.
   */
  fatalSignal(): Promise<NodeJS.Signals | null> {
    this.#child.stdin.write('\n');
    return Promise.race([
      this.#ended,
      new Promise<null>((done) => this.#child.stdout.once('data', () => done(null))),
    ]);
  }

  stop(): void {
    this.#child.stdin.destroy();
    this.#child.stdout.destroy();
  }
}

/** Forwards each signal that the command did not get by itself. Returns a function that stops forwarding. */
export function relaySignals(command: () => ChildProcess | undefined): () => void {
  // On Windows nothing is forwarded: the console signals every process, and kill() could only terminate the command.
  let detector = POSIX ? new GroupSignalDetector() : undefined;
  // Signals that are pending together arrive in any order, so a detector may report one whose handler has yet to be
  // called.
  const sentToGroup = new Set<NodeJS.Signals | null>();
  let relayed = Promise.resolve();
  const relay = (signal: NodeJS.Signals): void => {
    const asked = detector;
    if (!asked) return;
    detector = new GroupSignalDetector();
    relayed = relayed.then(async () => {
      sentToGroup.add(await asked.fatalSignal());
      asked.stop();
      if (!sentToGroup.delete(signal)) command()?.kill(signal);
    });
  };
  for (const signal of RELAYED) process.on(signal, relay);
  return () => {
    for (const signal of RELAYED) process.off(signal, relay);
    detector?.stop();
  };
}

/** While `run` runs, the first signal aborts `stop`, and a second does not wait for that. */
export async function untilSignal<T>(stop: AbortController, run: () => Promise<T>): Promise<T> {
  const onSignal = (signal: NodeJS.Signals): void =>
    stop.signal.aborted ? process.exit(130) : stop.abort(signal);
  for (const signal of ENDING_SIGNALS) process.on(signal, onSignal);
  return run().finally(() => ENDING_SIGNALS.forEach((signal) => process.off(signal, onSignal)));
}

/**
 * Ends this process with the signal that ended the command. If it cannot, it returns the status that a shell would
 * report.
 */
export function endBySignal(signal: NodeJS.Signals): number {
  const number = constants.signals[signal];
  try {
    loadNative().addon.endBySignal(number);
  } catch {
    // Without the addon, this works for each signal whose handling Node has not changed.
    process.kill(process.pid, signal);
  }
  return 128 + number;
}
