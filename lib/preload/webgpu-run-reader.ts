import { fieldsOf } from '../format/cursor';
import { readFields } from '../format/layouts';
import { RecordType, SkipReason } from '../format/records';
import { skippedRecord, warningRecord } from '../format/trace-records';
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
  readonly #startNs = runSetting('START_NS');
  readonly #fromNs = runSetting('DELAY_NS') ? this.#startNs + runSetting('DELAY_NS') : 0;
  readonly #untilNs = runSetting('DURATION_NS')
    ? this.#startNs + runSetting('DELAY_NS') + runSetting('DURATION_NS')
    : Infinity;
  readonly #skipped = new Set<SkipReason>();
  /** The open windows that began within the range. */
  readonly #windows = new Set<number>();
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
    if (type === RecordType.WindowEnd && !this.#windows.delete(readFields(type, fieldsOf(record)).id)) return;
    if (timeNs !== undefined && (timeNs < this.#fromNs || timeNs >= this.#untilNs)) {
      if (type === RecordType.Submission || type === RecordType.WindowEnd) this.#skip(timeNs);
      return;
    }
    if (type === RecordType.WindowBegin) this.#windows.add(readFields(type, fieldsOf(record)).id);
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
      queues: () =>
        this.#skipped.has(SkipReason.Late) ? [] : source.queues.filter(({ gpu }) => this.#clients.has(gpu)),
      onFailure: printMessage,
    });
    for (const record of this.#early.splice(0)) file.write(record);
    if (runSetting('COUNTERS')) file.write(warningRecord(NO_COUNTERS));
    return file;
  }

  /** Notes once that work came before the range, and once that it came after. Tracing then stops. */
  #skip(timeNs: number): void {
    const reason = timeNs < this.#fromNs ? SkipReason.Early : SkipReason.Late;
    if (this.#skipped.has(reason)) return;
    this.#skipped.add(reason);
    this.#file?.write(skippedRecord(reason, Math.max(0, timeNs - this.#startNs)));
    if (reason === SkipReason.Late)
      for (const client of this.#clients.values()) source.clients.delete(client);
  }
}
