import { warningRecord } from '../../../format/chunk';
import { FieldWriter } from '../../../format/field-writer';
import { AttributeKey, FRAME_SOURCES, RecordType } from '../../../format/records';
import { GpuTracerError } from '../../../util/errors';
import { MAX_TIMER_MS, type Session, Status } from '../../common/session';
import { type Slots, Word } from '../../common/slots';
import { unfinishedWork } from './closing-records';
import { startDeferredReads } from './deferred-reads';
import { host } from './host';
import type { Reader, Scope } from './record-bus';
import { type Client, type QueueState, source } from './source';

/** Past this many open windows the oldest is forgotten, as the decoder has long since done. */
const MAX_OPEN_WINDOWS = 2 ** 17;

/** Where a session's records go. */
export interface Output extends Omit<Reader, 'includes'> {
  /** Writes out what it has kept back. */
  flush?(): void;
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
    return source.queues.filter(({ gpu }) => gpu === this.client.gpu);
  }

  addOutput(output: Output): void {
    const reader = {
      output,
      includes: ({ gpu, session }: Scope) =>
        (!gpu || gpu === this.client.gpu) && (!session || session === this.id),
      wantsHostSpans: output.wantsHostSpans,
      write: output.write.bind(output),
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

  beginWindow(name: number, parent: number): number {
    if (this.#windows.size === MAX_OPEN_WINDOWS) this.#forgetWindow(this.#windows.keys().next().value!);
    const [id, { sequence }, nowNs] = [source.openWindows.begin(), source, host.nowNs()];
    this.#windows.set(id, { name, sequence, untimedSubmits: this.#untimedSubmits(), encodedWork: false });
    const fields = new FieldWriter()
      .unsigned(id)
      .unsigned(parent)
      .unsigned(name)
      .unsigned(0)
      .unsigned(sequence);
    source.bus.publish(RecordType.WindowBegin, fields.time(nowNs), this.#scope, nowNs);
    return id;
  }

  noteEncodedWork(id: number): void {
    const window = this.#windows.get(id);
    if (window) window.encodedWork = true;
  }

  readonly endZone = (): void => {
    const { words, zone } = this.slots;
    const [id, nowNs] = [zone[0], host.nowNs()];
    const window = this.#windows.get(id);
    words[Word.Status] = window ? Status.Ok : Status.UnknownZone;
    if (!window) return;
    this.#forgetWindow(id);
    const used = this.queues.filter(({ lastSequence }) => lastSequence >= window.sequence);
    // Without the mark of encoded work, a reader would give this window a time of 0.
    const hasOnlyUntimed = used.length === 0 && this.#untimedSubmits() > window.untimedSubmits;
    const fields = new FieldWriter().unsigned(id).unsigned(source.sequence).time(nowNs).unsigned(used.length);
    for (const queue of used) fields.unsigned(queue.id).unsigned(queue.lastSequence);
    if (window.encodedWork || hasOnlyUntimed) fields.number(AttributeKey.EncodedWork, 1);
    source.bus.publish(RecordType.WindowEnd, fields, this.#scope, nowNs);
    if (!hasOnlyUntimed) return;
    const { whyUntimed } = this.queues.findLast((queue) => queue.whyUntimed)!;
    source.countUntimed(whyUntimed, 1, this.#scope, nowNs);
  };

  openZones(): Float64Array {
    return Float64Array.from([...this.#windows].flatMap(([id, { name }]) => [id, name]));
  }

  frame(): void {
    const nowNs = host.nowNs();
    const fields = new FieldWriter().unsigned(source.sequence).time(nowNs);
    fields.number(AttributeKey.FrameSource, FRAME_SOURCES.indexOf('program'));
    source.bus.publish(RecordType.Frame, fields, this.#scope, nowNs);
  }

  /** The tracer's own reader, which is the first, has been told already. */
  warnInOutput(text: string): void {
    const record = warningRecord(text);
    for (const reader of this.#readers.slice(1)) reader.write(record);
  }

  /** Results arrive by themselves, so only the outputs have anything to catch up on. */
  collect(): void {
    for (const { output } of this.#readers) output.flush?.();
  }

  pendingZones(): number {
    return this.queues.reduce((sum, { pendingZones }) => sum + pendingZones, 0);
  }

  submitted(): number {
    return source.sequence;
  }

  /** WebGPU cannot block, so this only says how the work stands. */
  waitSync(submitted: number): Status {
    const { queues } = this;
    if (queues.some(({ oldestPending }) => oldestPending < submitted)) return Status.Timeout;
    this.collect();
    const lost = queues.filter((queue) => queue.lost && !this.#knownLost.has(queue));
    for (const queue of lost) this.#knownLost.add(queue);
    return lost.length > 0 ? Status.DeviceLost : Status.Ok;
  }

  wait(submitted: number, timeoutNs: number): Promise<Status> {
    startDeferredReads();
    const status = this.waitSync(submitted);
    if (status !== Status.Timeout) return Promise.resolve(status);
    return new Promise((resolve) => {
      const end = (result: Status): void => {
        clearTimeout(timer);
        source.onProgress.delete(check);
        this.#endWait = undefined;
        resolve(result);
      };
      const check = (): void => {
        const now = this.waitSync(submitted);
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
    const unfinished = unfinishedWork(this.queues);
    for (const reader of this.#readers.splice(0)) {
      source.bus.remove(reader);
      if (unfinished) reader.write(unfinished);
      reader.output.close?.();
    }
  }

  #untimedSubmits(): number {
    return this.queues.reduce((sum, { untimedSubmits }) => sum + untimedSubmits, 0);
  }

  #forgetWindow(id: number): void {
    this.#windows.delete(id);
    source.openWindows.end(id);
  }
}
