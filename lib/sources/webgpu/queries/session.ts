import { encodeRecord } from '../../../format/layouts';
import { AttributeKey, DropReason, FRAME_SOURCES, RecordType } from '../../../format/records';
import { warningRecord } from '../../../format/trace-records';
import { GpuTracerError } from '../../../util/errors';
import { MAX_TIMER_MS, type Session, Status } from '../../common/session';
import { type Slots, Word } from '../../common/slots';
import { pollDeferredReads, startDeferredReads } from './deferred-reads';
import { host } from './host';
import type { Reader, Scope } from './record-bus';
import { type Client, pendingZonesOf, type QueueState, source } from './source';

/** Past this many open windows the oldest is forgotten, as the decoder has long since done. */
const MAX_OPEN_WINDOWS = 2 ** 17;

/** Where a session's records go. */
export interface Output extends Omit<Reader, 'includes'> {
  /** No more records will come. */
  close?(): void;
}

export function refuseHandles(): never {
  throw new GpuTracerError(
    'ERR_UNSUPPORTED',
    'A tracer that uses the timestamps of WebGPU has no Vulkan handles. Put zone() around the code that encodes the ' +
      'work, without commandBuffer, or mark commands with pushDebugGroup().',
  );
}

/** The program's tests may replace them by fake ones. */
const { setTimeout, clearTimeout } = globalThis;

let lastSessionId = 0;

/** One tracer's windows, frames and waits. */
export class QuerySession implements Session {
  /** The ids of native sessions are above 0. */
  readonly id = --lastSessionId;
  readonly beginZone = refuseHandles;
  readonly beforeSubmit = refuseHandles;
  readonly afterSubmit = refuseHandles;
  readonly discard = refuseHandles;
  readonly nativeHandle = refuseHandles;

  readonly #scope: Scope;
  readonly #readers: (Reader & { output: Output })[] = [];
  readonly #windows = new Map<
    number,
    { name: number; sequence: number; untimedSubmits: number; encodedWork: boolean }
  >();
  /** The queues whose loss a wait has reported. */
  readonly #knownLost = new Set<QueueState>();
  #endWait: ((status: Status) => void) | undefined;

  constructor(
    private readonly client: Client,
    private readonly slots: Slots,
  ) {
    this.#scope = { gpu: client.gpu, session: this.id };
    source.clients.add(client);
  }

  get queues(): QueueState[] {
    return source.queues.filter(({ gpu }) => !gpu || gpu === this.client.gpu);
  }

  addOutput(output: Output): void {
    const reader = {
      output,
      includes: ({ gpu, session }: Scope) =>
        (!gpu || gpu === this.client.gpu) && (!session || session === this.id),
      wantsHostSpans: output.wantsHostSpans,
      write: output.write.bind(output),
      flush: () => output.flush?.(),
    };
    this.#readers.push(reader);
    source.bus.add(reader);
  }

  internName(text: string, file: string, line: number, inFunction: string): number {
    return source.definitions.name(text, { file, line, function: inFunction });
  }

  setDetail(detail: number): void {
    this.client.detail = detail;
  }

  beginWindow(name: number, parentId: number, isScoped: boolean): number {
    source.endOpenWork();
    if (this.#windows.size === MAX_OPEN_WINDOWS) this.#forgetWindow(this.#windows.keys().next().value!);
    const [id, { sequence }, nowNs] = [(source.lastWindowId += 2), source, host.nowNs()];
    source.openWindows.add(id);
    this.#windows.set(id, {
      name,
      sequence,
      untimedSubmits: source.untimedSubmits.count,
      encodedWork: false,
    });
    const fields = { id, parentId, name, device: 0, sequence, timeNs: nowNs };
    const record = encodeRecord(RecordType.WindowBegin, fields, [
      [AttributeKey.Async, isScoped ? 1 : undefined],
    ]);
    source.bus.publish(record, this.#scope, nowNs);
    return id;
  }

  setSubmitter(submitter: number): void {
    source.hasSubmitter = submitter !== 0;
    const record = encodeRecord(RecordType.Submitter, { sequence: source.sequence, submitter });
    source.bus.publish(record, this.#scope, host.nowNs());
  }

  noteEncodedWork(id: number): void {
    const window = this.#windows.get(id);
    if (window) window.encodedWork = true;
  }

  readonly endZone = (): void => {
    source.endOpenWork();
    const { words, zone } = this.slots;
    const [id, nowNs] = [zone[0], host.nowNs()];
    const window = this.#windows.get(id);
    words[Word.Status] = window ? Status.Ok : Status.UnknownZone;
    if (!window) return;
    this.#forgetWindow(id);
    const lastSequences = this.queues
      .filter(({ lastSequence }) => lastSequence >= window.sequence)
      .map((queue): [number, number] => [queue.id, queue.lastSequence]);
    const { count, reason } = source.untimedSubmits;
    const fields = { id, sequence: source.sequence, timeNs: nowNs, lastSequences };
    const record = encodeRecord(RecordType.WindowEnd, fields, [
      [AttributeKey.EncodedWork, window.encodedWork ? 1 : undefined],
      [AttributeKey.UntimedReason, count > window.untimedSubmits ? reason : undefined],
    ]);
    source.bus.publish(record, this.#scope, nowNs);
  };

  openZones(): Float64Array {
    return Float64Array.from([...this.#windows].flatMap(([id, { name }]) => [id, name]));
  }

  frame(): void {
    source.endOpenWork();
    source.definitions.counters.frame++;
    const timeNs = host.nowNs();
    const record = encodeRecord(RecordType.Frame, { sequence: source.sequence, timeNs }, [
      [AttributeKey.FrameSource, FRAME_SOURCES.indexOf('program')],
    ]);
    source.bus.publish(record, this.#scope, timeNs);
  }

  /** The tracer's own reader, which is the first, has been told already. */
  warnInOutput(text: string): void {
    const record = warningRecord(text);
    for (const reader of this.#readers.slice(1)) reader.write(record);
  }

  collect(): void {
    pollDeferredReads();
    this.#flushOutputs();
  }

  pendingZones(): number {
    return pendingZonesOf(this.queues);
  }

  submitted(): number {
    return source.sequence;
  }

  /** Where WebGPU cannot be polled, this only says how the work stands. */
  waitSync(submitted: number, timeoutNs: number): Status {
    pollDeferredReads(timeoutNs);
    return this.#statusOf(submitted);
  }

  wait(submitted: number, timeoutNs: number): Promise<Status> {
    startDeferredReads();
    const status = this.#statusOf(submitted);
    if (status !== Status.Timeout) return Promise.resolve(status);
    return new Promise((resolve) => {
      const end = (result: Status): void => {
        clearTimeout(timer);
        source.onProgress.delete(check);
        this.#endWait = undefined;
        resolve(result);
      };
      const check = (): void => {
        const now = this.#statusOf(submitted);
        if (now !== Status.Timeout) end(now);
      };
      const timer = setTimeout(end, Math.min(timeoutNs / 1e6, MAX_TIMER_MS), Status.Timeout);
      source.onProgress.add(check);
      this.#endWait = end;
    });
  }

  cancelWait(): void {
    this.#endWait?.(Status.Cancelled);
  }

  close(): void {
    this.cancelWait();
    source.clients.delete(this.client);
    for (const id of this.#windows.keys()) this.#forgetWindow(id);
    const zones = this.pendingZones();
    for (const reader of this.#readers.splice(0)) {
      source.bus.remove(reader);
      if (zones > 0)
        reader.write(encodeRecord(RecordType.UntimedWork, { reason: DropReason.Unfinished, zones }));
      reader.output.close?.();
    }
  }

  #statusOf(submitted: number): Status {
    const { queues } = this;
    if (queues.some(({ oldestPending }) => oldestPending < submitted)) return Status.Timeout;
    this.#flushOutputs();
    const lost = queues.filter((queue) => queue.lost && !this.#knownLost.has(queue));
    for (const queue of lost) this.#knownLost.add(queue);
    return lost.length > 0 ? Status.DeviceLost : Status.Ok;
  }

  #flushOutputs(): void {
    for (const { output } of this.#readers) output.flush?.();
  }

  #forgetWindow(id: number): void {
    this.#windows.delete(id);
    source.openWindows.delete(id);
  }
}
