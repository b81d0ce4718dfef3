import zlib from 'node:zlib';
import { GpuTracerError } from '../util/errors';
import type { Batch } from '../query/batch';
import { BatchBuilder } from './batch-builder';
import { crc32 } from '../format/crc32';
import { MalformedRecord } from '../format/cursor';
import { endOfRecord, isSoundRecord, MAGIC, readChunkHeader, versionOfChunk } from '../format/framing';
import { encodeRecord } from '../format/layouts';
import {
  CHUNK_HEADER_BYTES,
  FORMAT_VERSION,
  MAX_RECORD_BYTES,
  RECORD_HEADER_BYTES,
  RecordType,
} from '../format/records';
import { Version1Upgrader } from '../format/version1';
import { ProcessDecoder } from './process-decoder';

/** Past this many processes, the rest of a file is taken for damage. */
const MAX_PROCESSES = 65_536;

/** What a step of parsing returns in place of a position. */
const NEEDS_MORE = -1;
const DAMAGED = -2;

/** Node has zlib's own from 20.15. It needs a view of the bytes, so it is quicker only for many. */
const quickCrc32: typeof crc32 = (bytes, from, to, previous) =>
  to - from >= 512 && typeof zlib.crc32 === 'function'
    ? zlib.crc32(bytes.subarray(from, to), previous)
    : crc32(bytes, from, to, previous);

function listSome(pids: number[]): string {
  return pids.slice(0, 10).join(', ') + (pids.length > 10 ? ` and ${pids.length - 10} more` : '');
}

/** Whether a file that starts with these bytes is a trace. One that is cut short, or has one bad byte here, counts. */
export function startsLikeTrace(head: Buffer): boolean {
  const wrongBytes = head.subarray(0, MAGIC.length).filter((byte, i) => byte !== MAGIC[i]).length;
  return wrongBytes <= (head.length >= CHUNK_HEADER_BYTES ? 1 : 0);
}

/** Is shown each sound record of the current version. The bytes are valid only during the call. */
export type RecordListener = (writer: bigint, record: Uint8Array, decoder: ProcessDecoder) => void;

/**
 * Decodes a trace file from its bytes, which may come in pieces of any size. It holds back at most one record,
 * 16 MiB, whatever lengths the file claims.
 */
export class FileDecoder {
  readonly #out = new BatchBuilder();
  readonly #processes = new Map<bigint, ProcessDecoder>();
  /**
   * The decoder of the chunk that is being read. It is undefined at the start, and from damage up to the next chunk.
   */
  #process: ProcessDecoder | undefined;
  /** The format version of that chunk. Processes of different releases may write to one file. */
  #version = FORMAT_VERSION;
  readonly #upgrader = new Version1Upgrader();
  /** The bytes that are not decoded yet: a view of `#store`. */
  #held: Buffer = Buffer.alloc(0);
  #store: Buffer = Buffer.alloc(0);
  /** Where `#held` lies in the file. */
  #offset = 0;
  #damagedAt: number | undefined;
  #skippedNewer = false;
  #writer = 0n;
  #startsWithSegment = false;

  /** `path` is for messages. */
  constructor(
    private readonly path: string,
    private readonly onRecord?: RecordListener,
  ) {}

  /** The decoder of each writer so far, by its id. */
  get writers(): ReadonlyMap<bigint, ProcessDecoder> {
    return this.#processes;
  }

  /** How many of the bytes so far are whole records and headers. */
  get wholeBytes(): number {
    return this.#offset;
  }

  /** Takes the next bytes of the file, and returns what they complete. */
  push(bytes: Buffer): Batch {
    this.#hold(bytes);
    // It takes a whole header to tell a trace with a bad byte from another kind of file.
    if (this.#offset === 0 && this.#held.length < CHUNK_HEADER_BYTES) return this.#out.take();
    if (this.#offset === 0) this.#checkStart();
    this.#parse(false);
    return this.#out.take();
  }

  /** Whole chunks are missing before the next bytes. */
  skipGap(warning: string): void {
    this.#skipGapOfAll();
    this.#out.warn(warning);
  }

  /** There are no more bytes. */
  finish(): Batch {
    if (this.#offset + this.#held.length === 0) {
      throw new GpuTracerError(
        'ERR_TRACE_EMPTY',
        `${this.path} is empty. The traced program wrote nothing to it; trace the program again.`,
      );
    }
    if (this.#offset === 0) this.#checkStart();
    this.#parse(true);
    const out = this.#out;
    // If any process used the GPU, it does not matter whether those that created no device ended in order.
    const users = out.catalog.processes.filter(({ devices }) => devices.length > 0);
    const writers = [...this.#processes.values()];
    const stoppable = new Set(
      writers.flatMap(({ info, outstandingZones }) => (outstandingZones === undefined ? [] : info)),
    );
    const unended = (users.length > 0 ? users : out.catalog.processes).filter(
      (process) => !process.ended && !stoppable.has(process),
    );
    const endedRuns = new Set(writers.map(({ endOfRun }) => endOfRun));
    const lacksEnd = writers.some(({ run }) => run !== undefined && !endedRuns.has(run));
    const cut = this.#held.length > 0 || out.catalog.processes.length === 0;
    for (const process of this.#processes.values()) {
      if (!process.info.ended) process.finish();
    }
    // A snapshot's own finding says this.
    if (this.#startsWithSegment && !writers.some(({ info }) => info.snapshot))
      out.warn('The trace holds only the newest work. The older was given up, as for a size limit.');
    out.catalog.damaged = this.#damagedAt !== undefined;
    out.catalog.partlyRead = cut || lacksEnd || this.#skippedNewer;
    if (out.catalog.damaged) {
      out.warn(
        `The trace is incomplete: it is damaged at byte ${this.#damagedAt}. The damaged parts are left out.`,
      );
    } else if (cut) {
      out.warn(`The trace is incomplete: it is cut short at byte ${this.#offset + this.#held.length}.`);
    } else if (unended.length > 0) {
      out.warn(
        `The trace is incomplete: process ${listSome([...new Set(unended.map(({ pid }) => pid))])} did not mark the end of its ` +
          'part. It still runs, or ended without running exit handlers, as a signal, _exit() or exec() does; or the ' +
          'file is cut short. Its last zones may be missing.',
      );
    } else if (lacksEnd) {
      out.warn(
        'The trace is incomplete: "gpu-tracer run" did not mark its end. The file is cut short, or the run still goes ' +
          'on or was killed. Whole processes may be missing.',
      );
    }
    return out.take(
      this.#damagedAt === undefined && !this.#skippedNewer && !cut && !lacksEnd && unended.length === 0,
    );
  }

  /** The store doubles as it grows, so that a long record is not copied again for each of its pieces. */
  #hold(bytes: Buffer): void {
    const held = this.#held;
    const length = held.length + bytes.length;
    if (length > this.#store.length) {
      this.#store = Buffer.allocUnsafeSlow(Math.min(2 * length, MAX_RECORD_BYTES + bytes.length));
    }
    if (held.buffer !== this.#store.buffer || held.byteOffset > 0) held.copy(this.#store);
    bytes.copy(this.#store, held.length);
    this.#held = this.#store.subarray(0, length);
  }

  #checkStart(): void {
    const start = this.#held;
    if (!startsLikeTrace(start)) {
      throw new GpuTracerError(
        'ERR_TRACE_FOREIGN',
        `${this.path} is not a gpu-tracer trace. Give a file written by "gpu-tracer run" or the "output" option. ` +
          'If it is compressed by anything but gzip, unpack it first.',
      );
    }
    const version = start.length >= MAGIC.length + 4 ? versionOfChunk(start, 0) : 0;
    if (version > FORMAT_VERSION) {
      throw new GpuTracerError(
        'ERR_TRACE_VERSION',
        `${this.path} has format version ${version}, newer than the ${FORMAT_VERSION} that this release reads. ` +
          'Upgrade gpu-tracer.',
      );
    }
  }

  #parse(atEnd: boolean): void {
    const bytes = this.#held;
    let at = 0;
    while (at < bytes.length) {
      const next = bytes[at] === MAGIC[0] ? this.#chunkHeader(bytes, at) : this.#record(bytes, at);
      if (next >= 0) {
        at = next;
        continue;
      }
      if (next === NEEDS_MORE && !atEnd) break;
      const chunk = bytes.indexOf(MAGIC, at + 1);
      // A record that runs past the end of the file was cut short, unless chunks follow: then its length is wrong.
      if (next === NEEDS_MORE && chunk < 0) break;
      this.#skipDamage(at);
      at = chunk >= 0 ? chunk : Math.max(at + 1, bytes.length - MAGIC.length + 1);
    }
    this.#held = bytes.subarray(at);
    this.#offset += at;
  }

  #chunkHeader(bytes: Buffer, at: number): number {
    const end = at + CHUNK_HEADER_BYTES;
    if (end > bytes.length) return NEEDS_MORE;
    const header = readChunkHeader(bytes, at);
    if (!header) return DAMAGED;
    const { version, writer } = header;
    [this.#version, this.#writer] = [version, writer];
    if (version > FORMAT_VERSION) return this.#skipNewerChunk(end);
    this.#process = this.#processes.get(writer);
    if (!this.#process) {
      if (this.#processes.size === MAX_PROCESSES) return DAMAGED;
      this.#processes.set(writer, (this.#process = new ProcessDecoder(this.#out)));
    }
    return end;
  }

  /** Every version frames its records in the same way, so they can be passed over without being understood. */
  #skipNewerChunk(end: number): number {
    this.#process = undefined;
    this.#skippedNewer = true;
    this.#out.warn(
      `The trace is incomplete: some processes wrote format version ${this.#version}, which is newer than this release ` +
        'reads. Their work is left out. Upgrade gpu-tracer.',
    );
    return end;
  }

  #record(bytes: Buffer, at: number): number {
    const isNewer = this.#version > FORMAT_VERSION;
    if (!this.#process && !isNewer) return DAMAGED;
    const from = at + RECORD_HEADER_BYTES;
    if (from > bytes.length) return NEEDS_MORE;
    const to = endOfRecord(bytes, at);
    if (to > bytes.length) return NEEDS_MORE;
    if (!isSoundRecord(bytes, at, quickCrc32)) return DAMAGED;
    if (!this.#process) return to;
    if (this.#offset + at === CHUNK_HEADER_BYTES && bytes[at] === (RecordType.Segment as number))
      this.#out.catalog.reachedSizeLimit = this.#startsWithSegment = true;
    try {
      if (this.#version === 1) {
        const fields = this.#upgrader.upgrade(bytes[at], bytes.subarray(from, to));
        this.#process.record(bytes[at], fields, 0, fields.length);
      } else {
        this.#process.record(bytes[at], bytes, from, to);
        this.onRecord?.(this.#writer, bytes.subarray(at, to), this.#process);
      }
    } catch (error) {
      if (!(error instanceof MalformedRecord)) throw error;
      // Its checksum was right, so the next record starts where this one says. It refers to a record that was lost.
      this.#damagedAt ??= this.#offset + at;
      this.#process.skipGap();
    }
    return to;
  }

  /** A listener is told of the gap by the record that stands for one. */
  #skipGapOfAll(): void {
    for (const [writer, process] of this.#processes) {
      process.skipGap();
      this.onRecord?.(writer, encodeRecord(RecordType.Evicted, { zones: 0 }), process);
    }
  }

  #skipDamage(at: number): void {
    this.#damagedAt ??= this.#offset + at;
    // The bytes that are skipped may be any process's.
    if (this.#process) this.#skipGapOfAll();
    this.#process = undefined;
    this.#version = FORMAT_VERSION;
  }
}
