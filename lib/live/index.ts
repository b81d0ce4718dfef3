// Controls a tracer's console and Tracy outputs from the program's thread. The outputs execute in a Worker, which
// never keeps the process alive.

import { accessSync } from 'node:fs';
import { basename, join } from 'node:path';
import { MessageChannel, type MessagePort, receiveMessageOnPort, Worker } from 'node:worker_threads';
import { messageOf } from '../util/errors';
import { packageFolder } from '../util/package-folder';
import type { LiveSettings, Reply, Request, WorkerData } from './messages';

/** The longest that the program waits for a reply. The Worker can be blocked by a stderr that nobody reads. */
const REPLY_TIMEOUT_MS = 30_000;

/** The outputs whose Worker has not ended, and which must be finished when the process exits. */
const unfinished = new Set<LiveOutputs>();

function onExit(): void {
  for (const outputs of unfinished) outputs.exit();
}

export class LiveOutputs {
  readonly #port: MessagePort;
  readonly #replyCount = new Int32Array(new SharedArrayBuffer(4));
  /** A callback for each request that has no reply yet, oldest first. */
  readonly #waiting: (() => void)[] = [];
  /** True if the process must not exit until a Tracy viewer has read everything. */
  #waitsAtExit: boolean;
  #closed: Promise<unknown> | undefined;
  #stopped = false;

  /**
   * Blocks until the Worker has started, so that it misses no zone. A failure goes to `warn` and does not stop the
   * program.
   */
  constructor(
    source: WorkerData['source'],
    automaticZones: boolean,
    settings: LiveSettings,
    private readonly warn: (text: string) => void,
  ) {
    const { port1, port2: port } = new MessageChannel();
    this.#port = port1.on('message', (reply: Reply) => this.#receive(reply));
    this.#waitsAtExit = settings.tracy?.wait ?? false;
    const program = basename(process.argv[1] ?? process.execPath);
    try {
      startWorker({
        console: settings.console,
        tracy: settings.tracy,
        source,
        automaticZones,
        program,
        port,
        replyCount: this.#replyCount,
      });
    } catch (error) {
      this.#receive({
        warnings: [`The console and Tracy outputs cannot start: ${messageOf(error)}`],
        last: true,
      });
      return;
    }
    unfinished.add(this);
    // Adding the listener again moves it behind the tracer's own, which waits for the last zones.
    process.off('exit', onExit).on('exit', onExit);
    this.#waiting.push(() => {});
    this.#waitForReplies(REPLY_TIMEOUT_MS);
  }

  /** Passes everything that the tracer has collected to the outputs. It does not wait for a Tracy viewer to read it. */
  flush(): Promise<void> {
    return this.#request('flush');
  }

  flushSync(): void {
    void this.flush();
    this.#waitForReplies(REPLY_TIMEOUT_MS);
  }

  /**
   * Call this once the session is closed. With the option waitAtExit, the wait for a viewer happens later, in exit().
   */
  close(): Promise<unknown> {
    return (this.#closed ??= Promise.all([
      this.#request('end'),
      this.#waitsAtExit || this.#request('finishTracy'),
    ]));
  }

  closeSync(): void {
    void this.close();
    this.#waitForReplies(REPLY_TIMEOUT_MS);
  }

  /**
   * Finishes the Tracy output when the process exits. The console output stays on, because later exit listeners may
   * record zones.
   */
  exit(): void {
    if (this.#waitsAtExit) {
      // Signal listeners cannot be called during the exit. Removing them lets these signals end the process while it
      // waits.
      for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.removeAllListeners(signal);
    }
    void this.#request('finishTracy');
    this.#waitForReplies(this.#waitsAtExit ? Infinity : REPLY_TIMEOUT_MS);
    this.#waitsAtExit = false;
  }

  #request(request: Request): Promise<void> {
    if (this.#stopped) return Promise.resolve();
    this.#port.ref();
    this.#port.postMessage(request);
    return new Promise((done) => {
      const timer = setTimeout(() => done(this.#waitForReplies(0)), REPLY_TIMEOUT_MS).unref();
      this.#waiting.push(() => done(clearTimeout(timer)));
    });
  }

  /** Blocks until every request has its reply. */
  #waitForReplies(timeoutMs: number): void {
    const deadlineMs = performance.now() + timeoutMs;
    while (this.#waiting.length > 0) {
      const replies = Atomics.load(this.#replyCount, 0);
      const received = receiveMessageOnPort(this.#port);
      if (received) {
        this.#receive(received.message as Reply);
      } else if (Atomics.wait(this.#replyCount, 0, replies, deadlineMs - performance.now()) === 'timed-out') {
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
  // A Worker reports a missing file through an event, which this thread would not see while it blocks for the start.
  accessSync(file);
  // The scripts that the program preloads must not be loaded into the Worker.
  const env = { ...process.env, NODE_OPTIONS: '' };
  const transferList = [workerData.port, workerData.source].filter((each) => typeof each !== 'number');
  const worker = new Worker(file, { workerData, transferList, env, execArgv: [] });
  // The Worker reports its failures in replies. An error event without a listener would crash the program.
  worker.on('error', () => {}).unref();
}
