import { closeSync, constants, fstatSync, openSync } from 'node:fs';
import { newChunkHeader } from '../../../format/chunk';
import { FieldWriter } from '../../../format/field-writer';
import { RECORD_HEADER_BYTES, RecordType, SkipReason } from '../../../format/records';
import { messageOf } from '../../../util/errors';
import { writerTo } from '../../../util/write';
import { endRecord, skippedRecord, unfinishedWork } from './closing-records';
import { host } from './host';
import type { Output } from './session';
import type { QueueState } from './source';

/** A process that is killed loses the records of at most this long, if its event loop turns. */
const WRITE_AFTER_MS = 50;
const MAX_WAITING_BYTES = 256 * 1024;
/** This much of a size limit is kept for the records in which each process says that it has stopped. */
const FINAL_RECORDS_BYTES = 4096;

/** The program's tests may replace them by fake ones. */
const { setTimeout, clearTimeout } = globalThis;

/** The files that must be finished when the process exits. */
const unfinished = new Set<TraceFile>();

export interface TraceFileOptions {
  /** The queues whose unfinished work is counted if the process exits first. */
  queues(): readonly QueueState[];
  onFailure(message: string): void;
  /** The file's limit in bytes, which all its writers share. */
  maxBytes?: number;
}

/** Appends records to a trace that exists already, and to which other processes may append too. */
export class TraceFile implements Output {
  readonly wantsHostSpans = true;
  readonly #header = newChunkHeader();
  readonly #chunk = new FieldWriter().bytes(this.#header);
  #timer: NodeJS.Timeout | undefined;
  #stopped = false;

  constructor(
    readonly path: string,
    private readonly options: TraceFileOptions,
  ) {
    if (unfinished.size === 0) process.on('exit', TraceFile.#exit);
    unfinished.add(this);
  }

  get stopped(): boolean {
    return this.#stopped;
  }

  write(record: Uint8Array): void {
    if (this.#stopped) return;
    const type = record[0] as RecordType;
    // A trace that has its queue says why it is empty. A Worker is often stopped as soon as it has its results.
    const isUrgent = type === RecordType.Queue || (type === RecordType.Submission && host.isNodeWorker);
    if (this.#chunk.bytes(record).length >= MAX_WAITING_BYTES || isUrgent) this.flush();
    else this.#timer ??= setTimeout(() => this.flush(), WRITE_AFTER_MS).unref();
  }

  /** The file is opened each time, because a program may close descriptors that are not its own. */
  flush(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    if (this.#stopped || this.#chunk.length === this.#header.length) return;
    try {
      const file = openSync(this.path, constants.O_WRONLY | constants.O_APPEND);
      try {
        this.#cutToLimit(file);
        writerTo(file)(this.#chunk.written);
      } finally {
        closeSync(file);
      }
    } catch (error) {
      this.#stop();
      this.options.onFailure(
        `Cannot write the trace ${this.path}: ${messageOf(error)}. The program goes on, and the trace ends here. ` +
          'Make room, or choose another path.',
      );
    }
    this.#chunk.clear().bytes(this.#header);
  }

  close(): void {
    this.write(endRecord());
    this.flush();
    this.#stop();
  }

  static #exit(): void {
    for (const file of unfinished) {
      const record = unfinishedWork(file.options.queues());
      if (record) file.write(record);
      file.close();
    }
  }

  #stop(): void {
    this.#stopped = true;
    if (unfinished.delete(this) && unfinished.size === 0) process.off('exit', TraceFile.#exit);
  }

  /** If the chunk does not fit, it keeps the records that do, and ends the trace. */
  #cutToLimit(file: number): void {
    const { maxBytes } = this.options;
    const room = maxBytes ? maxBytes - FINAL_RECORDS_BYTES - fstatSync(file).size : Infinity;
    if (this.#chunk.length <= room) return;
    const bytes = Buffer.from(this.#chunk.written);
    let end = this.#header.length;
    for (let next; (next = end + RECORD_HEADER_BYTES + bytes.readUIntLE(end + 1, 3)) <= room;) end = next;
    this.#chunk.clear();
    this.#stop();
    // Without its first record, which introduces the process, a reader would take the rest for damage.
    if (end === this.#header.length && (bytes[end] as RecordType) === RecordType.Process) return;
    this.#chunk.bytes(bytes.subarray(0, end)).bytes(skippedRecord(SkipReason.Full)).bytes(endRecord());
  }
}
