import { RecordType } from '../format/records';
import { TimeRange } from '../format/time-range';
import { warningRecord } from '../format/trace-records';
import { RUN_TRACE_VARIABLE } from '../sources/native/load';
import { appendAll, appendAndRotate, appendUntilFull } from '../sources/webgpu/queries/appenders';
import { loadQueries } from '../sources/webgpu/queries/first-copy';
import type { Reader, Scope } from '../sources/webgpu/queries/record-bus';
import type { Client } from '../sources/webgpu/queries/source';
import { TraceFile } from '../sources/webgpu/queries/trace-file';
import { printMessage } from '../util/write';
import { formOfRun } from './note';
import { runSetting, runVariables } from './run-variables';

const { source } = loadQueries();

const NO_COUNTERS =
  '--counters has no effect on WebGPU without the layer, because WebGPU does not show the sensors of a GPU.';

/** Until there is a device, at most this many records of host spans are kept. */
const MAX_EARLY_SPANS = 4096;

/** Writes the records of the run's time range to its trace. A thread that has no device and no warning writes nothing. */
export class RunReader implements Reader {
  readonly wantsHostSpans = true;
  readonly #clients = new Map<number, Client>();
  readonly #range = new TimeRange(
    {
      startNs: runSetting('START_NS'),
      delayNs: runSetting('DELAY_NS'),
      durationNs: runSetting('DURATION_NS'),
    },
    (record) => this.#noteSkip(record),
  );
  #file: TraceFile | undefined;
  readonly #early: Uint8Array[] = [];

  addClient(client: Client): void {
    if (this.#clients.has(client.gpu)) return;
    this.#clients.set(client.gpu, client);
    source.clients.add(client);
  }

  includes({ gpu }: Scope): boolean {
    return gpu === 0 || this.#clients.has(gpu);
  }

  write(record: Uint8Array, timeNs?: number): void {
    const type = record[0] as RecordType;
    if (!this.#range.admits(record, timeNs)) return;
    if (type === RecordType.Device || type === RecordType.Warning) this.#file ??= this.#open();
    if (this.#file) this.#file.write(record);
    else if (timeNs === undefined || this.#early.length < MAX_EARLY_SPANS) this.#early.push(record);
  }

  flush(): void {
    this.#file?.flush();
  }

  #open(): TraceFile {
    const [path, maxBytes] = [runVariables[RUN_TRACE_VARIABLE]!, runSetting('MAX_BYTES')];
    const limited = runSetting('KEEPS_NEWEST') ? appendAndRotate : appendUntilFull;
    const file = new TraceFile(path, {
      append: maxBytes ? limited(path, maxBytes) : appendAll(path),
      form: formOfRun(),
      queues: () => (this.#range.isOver ? [] : source.queues.filter(({ gpu }) => this.#clients.has(gpu))),
      onFailure: printMessage,
    });
    for (const record of this.#early.splice(0)) file.write(record);
    if (runSetting('COUNTERS')) file.write(warningRecord(NO_COUNTERS));
    return file;
  }

  /** After the range, tracing stops. */
  #noteSkip(record: Uint8Array): void {
    this.#file?.write(record);
    if (this.#range.isOver) for (const client of this.#clients.values()) source.clients.delete(client);
  }
}
