import type { FileForm } from '../../../format/file-form';
import { encodeRecord } from '../../../format/layouts';
import { RecordType } from '../../../format/records';
import { endRecord } from '../../../format/trace-records';
import { messageOf } from '../../../util/errors';
import type { Append } from './appenders';
import { loadQueries } from './first-copy';
import type { Output } from './session';
import type { QueueState } from './source';

/** A process that is killed loses the records of at most this long, if it submits or its event loop turns. */
const WRITE_AFTER_MS = 50;
const MAX_WAITING_BYTES = 256 * 1024;

const { host, finishDeferredReads, pendingZonesOf } = loadQueries();

/** A Worker may be stopped as soon as it has its results, and Deno has no event for an uncaught error. */
const URGENT = new Set(
  host.isNodeWorker || host.isDeno
    ? [RecordType.Queue, RecordType.Submission, RecordType.WindowEnd]
    : [RecordType.Queue],
);

/** The files that must be finished when the process exits. */
const unfinished = new Set<TraceFile>();
let isExiting = false;

function finishFiles(): void {
  if (isExiting) return;
  finishDeferredReads();
  isExiting = true;
  for (const file of unfinished) file.write(endRecord(host.nowNs()));
}

/** Deno.exit() fires only `unload`. */
function watchExit(watches: boolean): void {
  process[watches ? 'on' : 'off']('exit', finishFiles);
  if (host.isDeno) (globalThis as unknown as EventTarget).addEventListener('unload', finishFiles);
}

export interface TraceFileOptions {
  readonly append: Append;
  readonly form: FileForm;
  /** The queues whose unfinished work is counted if a Worker is stopped. */
  queues(): readonly QueueState[];
  onFailure(message: string): void;
}

/** Writes records to a trace that exists already. */
export class TraceFile implements Output {
  readonly wantsHostSpans = true;
  #waiting: Uint8Array[] = [];
  #waitingBytes = 0;
  #waitingSinceNs = 0;
  #hasTimer = false;
  #outstandingZones: number | undefined;
  #stopped = false;

  constructor(
    readonly path: string,
    private readonly options: TraceFileOptions,
  ) {
    if (unfinished.add(this).size === 1) watchExit(true);
  }

  get stopped(): boolean {
    return this.#stopped;
  }

  write(record: Uint8Array): void {
    if (this.#stopped) return;
    const type: RecordType = record[0];
    if (this.#waiting.push(this.options.form.of(record)) === 1) this.#waitingSinceNs = host.nowNs();
    const isLate =
      type === RecordType.Submission && host.nowNs() - this.#waitingSinceNs > WRITE_AFTER_MS * 1e6;
    const isFull = (this.#waitingBytes += record.length) >= MAX_WAITING_BYTES;
    // The program's own listeners may run after ours at exit, and submit more.
    if (this.#noteOutstanding() || isExiting || isLate || isFull || URGENT.has(type)) return this.flush();
    if (this.#hasTimer) return;
    this.#hasTimer = true;
    host.backgroundTimeout(() => {
      this.#hasTimer = false;
      this.flush();
    }, WRITE_AFTER_MS);
  }

  flush(): void {
    const records = this.#waiting;
    if (this.#stopped || records.length === 0) return;
    [this.#waiting, this.#waitingBytes] = [[], 0];
    try {
      if (!this.options.append(records, host.nowNs())) this.#stop();
    } catch (error) {
      this.#stop();
      this.options.onFailure(
        `Cannot write the trace ${this.path}: ${messageOf(error)}. The program goes on, and the trace ends here. ` +
          'Make room, or choose another path.',
      );
    }
  }

  close(): void {
    this.write(endRecord(host.nowNs()));
    this.flush();
    this.#stop();
  }

  /** In a Worker, it adds a record if the number of unfinished zones has changed. Returns whether it did. */
  #noteOutstanding(): boolean {
    if (!host.isNodeWorker) return false;
    const zones = pendingZonesOf(this.options.queues());
    if (zones === this.#outstandingZones) return false;
    this.#outstandingZones = zones;
    this.#waiting.push(encodeRecord(RecordType.Outstanding, { zones }));
    return true;
  }

  #stop(): void {
    this.#stopped = true;
    if (unfinished.delete(this) && unfinished.size === 0) watchExit(false);
  }
}
