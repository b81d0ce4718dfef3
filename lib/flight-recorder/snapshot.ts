// Makes a whole trace of the records that a flight recorder holds.

import { fieldsOf } from '../format/cursor';
import type { Definition } from '../format/definition-store';
import { FieldWriter } from '../format/field-writer';
import type { FileForm } from '../format/file-form';
import { forEachRecord, newChunkHeader, withHeader } from '../format/framing';
import { readFields } from '../format/layouts';
import { RecordType } from '../format/records';
import { endOfRunRecords, endRecord, snapshotRecords, warningRecord } from '../format/trace-records';
import { sum } from '../util/sum';
import { formatBytes, formatDuration } from '../util/text';
import type { Frozen, Writer } from './newest-records';
import type { Past } from './past';
import type { Steps } from './steps';

export interface SnapshotFacts {
  /** Sentences on the trigger that takes it. */
  readonly why?: string;
  /** The window that set off that trigger. */
  readonly zoneId?: number;
  /** No work is in flight. */
  readonly isSettled?: boolean;
  /** No more records will come, although the writers have not said so. */
  readonly isClosed?: boolean;
  readonly warnings?: readonly string[];
  readonly form?: FileForm;
  /** The id of the `gpu-tracer run` that the writers belong to. */
  readonly run?: number;
}

/** When that was over which a record tells of. It is undefined if the record does not say, or may come early. */
function timeOf(record: Uint8Array): number | undefined {
  const [type, cursor] = [record[0] as RecordType, fieldsOf(record)];
  switch (type) {
    case RecordType.Submission:
    case RecordType.SubmissionPart: {
      const { submitNs, untilCompleteNs } = readFields(type, cursor);
      return Number(submitNs) + untilCompleteNs;
    }
    case RecordType.HostSpan: {
      const { startNs, durationNs } = readFields(type, cursor);
      return Number(startNs) + durationNs;
    }
    case RecordType.WindowBegin:
    case RecordType.Frame:
    case RecordType.CounterSample:
      return Number(readFields(type, cursor).timeNs);
    default:
      return undefined;
  }
}

/** Writes one writer's part of the trace. */
class Part {
  hasWork = false;
  lacksTriggeringZone = false;
  readonly #header: Uint8Array;
  readonly #out = new FieldWriter();
  readonly #written = new Set<Definition>();
  readonly #openWindows = new Set<number>();
  #cutWindows = 0;
  #hasBegun = false;
  readonly #write = (record: Uint8Array): void => {
    const [out, from] = [this.#out, this.#out.length];
    // A native source leaves the checksums out.
    withHeader(record[0], out.bytes(this.facts.form?.of(record) ?? record).written.subarray(from));
  };

  constructor(
    private readonly writer: Writer,
    readonly past: Past,
    private readonly hasEnded: boolean,
    private readonly facts: SnapshotFacts,
  ) {
    this.#header = newChunkHeader(writer.id);
  }

  /** Returns a chunk with the records from `fromNs` on. It is empty if they are all earlier. */
  chunkOf(records: Uint8Array, fromNs: number): Uint8Array {
    this.#out.clear().bytes(this.#header);
    forEachRecord(records, (from, to) => {
      const record = records.subarray(from, to);
      const isEarly = !this.#hasBegun && (timeOf(record) ?? -Infinity) < fromNs;
      if (isEarly) this.past.add(records, from, to);
      else this.#add(record);
    });
    return this.#hasBegun ? this.#out.copied() : new Uint8Array(0);
  }

  lastChunk(nowNs: number, warnings: readonly string[]): Uint8Array {
    const { isSettled, isClosed, form } = this.facts;
    const why = this.facts.why && (form?.shorten(this.facts.why) ?? this.facts.why);
    this.#out.clear().bytes(this.#header);
    this.#begin();
    warnings.map(warningRecord).forEach(this.#write);
    const isCut = !this.past.isEmpty || why !== undefined || !(isClosed || this.hasEnded);
    const facts = { cutWindows: this.#cutWindows, isSettled: isSettled || this.hasEnded, why };
    (isCut ? snapshotRecords(nowNs, facts) : [endRecord(nowNs)]).forEach(this.#write);
    return this.#out.copied();
  }

  #begin(): void {
    if (this.#hasBegun) return;
    this.#hasBegun = true;
    const { past, writer } = this;
    if (!past.isEmpty) this.#write(past.segment);
    [writer.process!, ...writer.warnings.values()].forEach(this.#write);
    // Without a device, a trace that has no work would be said to have none.
    const device = writer.definitions.newestOf(RecordType.Device);
    if (device) this.#written.add(device);
    device?.forEach(this.#write);
    past.clocks.forEach((clock) => this.#add(clock));
  }

  #add(record: Uint8Array): void {
    this.#begin();
    const type: RecordType = record[0];
    this.hasWork ||= type === RecordType.Submission;
    if (type === RecordType.WindowBegin) this.#openWindows.add(fieldsOf(record).unsigned());
    const endedId = type === RecordType.WindowEnd ? fieldsOf(record).unsigned() : undefined;
    if (endedId !== undefined && !this.#openWindows.delete(endedId)) {
      this.lacksTriggeringZone ||= endedId === this.facts.zoneId;
      return void this.#cutWindows++;
    }
    this.writer.definitions.writeWithNeeds(record, this.#written, this.#write);
  }
}

/** Says what the limits have cost, if that is what the trace was saved for. */
function warningsOfLimits(
  { limits, blocks }: Frozen,
  { run }: SnapshotFacts,
  parts: readonly Part[],
): string[] {
  const isByTime =
    limits.ns < Infinity && sum(blocks.map(({ records }) => records.length)) < limits.bytes / 2;
  const raise = `Raise ${isByTime ? 'keep.seconds' : run ? '--trigger-size' : 'keep.bytes'}.`;
  const [time, size] = [formatDuration(limits.ns), formatBytes(limits.bytes)];
  if (!parts.some(({ hasWork }) => hasWork) && parts.some(({ past }) => past.hasWork))
    return [
      isByTime
        ? `No GPU work finished in the last ${time}, and no more is kept. ${raise}`
        : `The ${size} that are kept hold no GPU work. ${raise}`,
    ];
  return parts.some(({ lacksTriggeringZone }) => lacksTriggeringZone)
    ? [
        `The zone for which this trace was saved is not in it: it began before the ${isByTime ? time : size} that are kept. ${raise}`,
      ]
    : [];
}

/** It leaves out the first `skipped` blocks. */
function* chunksOf(frozen: Frozen, facts: SnapshotFacts, skipped: number): Steps<Uint8Array[]> {
  const { limits, nowNs, writers, blocks } = frozen;
  const parts = new Map(
    writers.map(({ writer, past, hasEnded }) => [writer, new Part(writer, past.copy(), hasEnded, facts)]),
  );
  const chunks = [];
  const fromNs = nowNs - limits.ns > frozen.firstNs ? nowNs - limits.ns : -Infinity;
  for (const [index, { writer, records }] of blocks.entries()) {
    chunks.push(parts.get(writer)!.chunkOf(records, index < skipped ? Infinity : fromNs));
    yield;
  }
  const all = [...parts.values()];
  const warnings = [...(facts.warnings ?? []), ...warningsOfLimits(frozen, facts, all)];
  chunks.push(...all.map((part) => part.lastChunk(nowNs, warnings)));
  return facts.run ? [...chunks, newChunkHeader(), ...endOfRunRecords(facts.run, nowNs)] : chunks;
}

/** Gives the pieces of a trace file. */
export function* snapshotOf(frozen: Frozen, facts: SnapshotFacts): Steps<Uint8Array[]> {
  const { blocks, limits } = frozen;
  // The names that the records need may take more than the room that was left for them.
  for (let skipped = 0; ; skipped += Math.ceil((blocks.length - skipped) / 4)) {
    const pieces = yield* chunksOf(frozen, facts, skipped);
    if (skipped === blocks.length || sum(pieces.map(({ length }) => length)) <= limits.bytes) return pieces;
  }
}

export function* joined(pieces: readonly Uint8Array[]): Steps<Uint8Array<ArrayBuffer>> {
  const bytes = new Uint8Array(sum(pieces.map(({ length }) => length)));
  let at = 0;
  for (const piece of pieces) {
    bytes.set(piece, at);
    at += piece.length;
    yield;
  }
  return bytes;
}
