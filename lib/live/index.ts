// A tracer's side of its live outputs. They run in a Worker, which never keeps the process alive.

import { accessSync } from 'node:fs';
import { basename, join } from 'node:path';
import { MessageChannel, type MessagePort, receiveMessageOnPort, Worker } from 'node:worker_threads';
import { messageOf } from '../util/errors';
import { packageFolder } from '../util/package-folder';
import type { LiveSettings, Reply, Request, WorkerData } from './channel';

/** The longest that the program waits for the Worker, which a full stderr can hold up. */
const PATIENCE_MS = 30_000;

/** Those that have something left to do at exit. */
const unfinished = new Set<LiveOutputs>();

function onExit(): void {
  for (const outputs of unfinished) outputs.exit();
}

export class LiveOutputs {
  readonly #port: MessagePort;
  readonly #bell = new Int32Array(new SharedArrayBuffer(4));
  /** One for each request that has no reply yet, oldest first. */
  readonly #waiting: (() => void)[] = [];
  #holdsExit: boolean;
  #closed: Promise<unknown> | undefined;
  #stopped = false;

  /** Returns once the outputs get every zone. A failure is told to `warn`: it is no reason to stop the program. */
  constructor(
    sessionId: number,
    automatic: boolean,
    settings: LiveSettings,
    private readonly warn: (text: string) => void,
  ) {
    const { port1, port2: port } = new MessageChannel();
    this.#port = port1.on('message', (reply: Reply) => this.#receive(reply));
    this.#holdsExit = settings.tracy?.wait ?? false;
    const program = basename(process.argv[1] ?? process.execPath);
    try {
      startWorker({
        console: settings.console,
        tracy: settings.tracy,
        sessionId,
        automatic,
        program,
        port,
        bell: this.#bell,
      });
    } catch (error) {
      this.#receive({
        warnings: [`The console and Tracy outputs cannot start: ${messageOf(error)}`],
        last: true,
      });
      return;
    }
    unfinished.add(this);
    // It must run after the tracer's own listener, which waits for the last zones.
    process.off('exit', onExit).on('exit', onExit);
    this.#waiting.push(() => {});
    this.#block(PATIENCE_MS);
  }

  /** Hands the outputs all that the tracer has collected. It does not wait for a Tracy viewer. */
  flush(): Promise<void> {
    return this.#request('flush');
  }

  flushSync(): void {
    void this.flush();
    this.#block(PATIENCE_MS);
  }

  /** Call once the session is closed. If a viewer is to be waited for, that is left to the exit. */
  close(): Promise<unknown> {
    return (this.#closed ??= Promise.all([
      this.#request('end'),
      this.#holdsExit || this.#request('dismiss'),
    ]));
  }

  closeSync(): void {
    void this.close();
    this.#block(PATIENCE_MS);
  }

  /** The console stays on, for the exit listeners that follow. */
  exit(): void {
    if (this.#holdsExit) {
      // No listener can run any more, and without one these signals end the wait.
      for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.removeAllListeners(signal);
    }
    void this.#request('dismiss');
    this.#block(this.#holdsExit ? Infinity : PATIENCE_MS);
    this.#holdsExit = false;
  }

  #request(request: Request): Promise<void> {
    if (this.#stopped) return Promise.resolve();
    this.#port.ref();
    this.#port.postMessage(request);
    return new Promise((done) => {
      const timer = setTimeout(() => done(this.#block(0)), PATIENCE_MS).unref();
      this.#waiting.push(() => done(clearTimeout(timer)));
    });
  }

  /** Blocks until every request has its reply. */
  #block(timeoutMs: number): void {
    const deadlineMs = performance.now() + timeoutMs;
    while (this.#waiting.length > 0) {
      const rung = Atomics.load(this.#bell, 0);
      const received = receiveMessageOnPort(this.#port);
      if (received) {
        this.#receive(received.message as Reply);
      } else if (Atomics.wait(this.#bell, 0, rung, deadlineMs - performance.now()) === 'timed-out') {
        this.warn('The console or Tracy output has fallen behind. Check that something reads stderr.');
        this.#port.unref();
        return;
      }
    }
  }

  #receive({ warnings, last }: Reply): void {
    for (const warning of warnings) this.warn(warning);
    for (const done of this.#waiting.splice(0, last ? Infinity : 1)) done();
    if (this.#waiting.length === 0) this.#port.unref();
    if (!last) return;
    this.#stopped = true;
    this.#port.close();
    if (unfinished.delete(this) && unfinished.size === 0) process.off('exit', onExit);
  }
}

function startWorker(workerData: WorkerData): void {
  const file = join(packageFolder(), 'dist/live/worker.js');
  // A Worker tells of a missing file too late for a thread that blocks until it has started.
  accessSync(file);
  // What the program preloads has no business in this thread.
  const env = { ...process.env, NODE_OPTIONS: '' };
  const worker = new Worker(file, { workerData, transferList: [workerData.port], env, execArgv: [] });
  // It reports its own failures, and an error event that nobody hears would end the program.
  worker.on('error', () => {}).unref();
}
