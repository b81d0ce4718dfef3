import { DefinitionStore, isDefinition } from '../format/definition-store';
import { forEachRecord } from '../format/framing';
import { RecordType } from '../format/records';
import { LazyMap } from '../util/lazy-map';
import type { KeepLimits } from './limits';
import { Past } from './past';

/** Records are given up a block at a time, and the limit has room for at least this many. */
const MIN_BLOCKS = 32;
const MAX_BLOCK_BYTES = 64 * 1024;
/** Room for what a snapshot adds to the records and their definitions. */
const SNAPSHOT_BYTES = 4096;
const MAX_WARNINGS = 32;

/** What is kept of one writer of records, apart from its blocks. */
export class Writer {
  process: Uint8Array | undefined;
  /** By their bytes, as text. */
  readonly warnings = new Map<string, Uint8Array>();
  readonly definitions = new DefinitionStore();
  readonly past = new Past();
  hasEnded = false;
  /** The block to which its records go. */
  block: Block | undefined;

  constructor(readonly id: bigint) {}
}

/** Consecutive records of one writer. None is a definition. */
interface Block {
  readonly writer: Writer;
  readonly bytes: Uint8Array;
  length: number;
  /** When its first record came, and its latest. */
  readonly begunNs: number;
  addedNs: number;
  /** A snapshot may still read it, so its memory is not used again. */
  isLent: boolean;
}

/** The records of one moment. Later ones do not change it. */
export interface Frozen {
  readonly limits: KeepLimits;
  /** When the first record came. */
  readonly firstNs: number;
  readonly nowNs: number;
  readonly writers: readonly { readonly writer: Writer; readonly past: Past; readonly hasEnded: boolean }[];
  readonly blocks: readonly { readonly writer: Writer; readonly records: Uint8Array }[];
}

/** Holds the newest records of any number of writers, within limits. Adding one costs little more than copying it. */
export class NewestRecords {
  /** The size of all that has ever been added. */
  addedBytes = 0;
  readonly #writers = new LazyMap((id: bigint) => new Writer(id));
  /** Oldest first. */
  readonly #blocks = new Set<Block>();
  readonly #blockBytes: number;
  #firstNs: number | undefined;
  #latestNs = 0;
  #heldBytes = 0;
  #definedBytes = 0;
  #spare: Uint8Array | undefined;

  constructor(readonly limits: KeepLimits) {
    this.#blockBytes = Math.min(MAX_BLOCK_BYTES, Math.floor(limits.bytes / MIN_BLOCKS));
  }

  /** It copies the records, which must be whole and need no checksums. */
  add(writerId: bigint, records: Uint8Array, nowNs: number): void {
    const writer = this.#writers.of(writerId);
    this.#firstNs ??= nowNs;
    this.#latestNs = nowNs;
    this.addedBytes += records.length;
    // The records from here on go to the writer's block, and are copied there together.
    let pending = 0;
    const copyUpTo = (end: number): void => {
      const { block } = writer;
      if (end === pending) return;
      block!.bytes.set(records.subarray(pending, end), block!.length);
      block!.length += end - pending;
      block!.addedNs = nowNs;
      pending = end;
    };
    forEachRecord(records, (from, to) => {
      const type: RecordType = records[from];
      if (isDefinition(type) || type === RecordType.Process || type === RecordType.Warning) {
        copyUpTo(from);
        this.#define(writer, new Uint8Array(records.subarray(from, (pending = to))));
      } else if (!writer.block || writer.block.length + to - pending > writer.block.bytes.length) {
        copyUpTo(from);
        this.#startBlock(writer, to - from, nowNs);
      }
      writer.hasEnded ||= type === RecordType.End;
    });
    copyUpTo(records.length);
    this.#evict(0, nowNs);
  }

  /** For about how long a record stays, at the present rate. */
  get reachNs(): number {
    const [oldest] = this.#blocks;
    const { bytes, ns } = this.limits;
    if (this.#blocks.size < 2) return ns;
    return Math.min(ns, ((this.#latestNs - oldest.begunNs) * bytes) / this.#heldBytes);
  }

  freeze(nowNs: number): Frozen {
    // A process may write a little more after its end, when all else of it has been given up.
    const isKnown = ({ process }: Writer): boolean => process !== undefined;
    const blocks = [...this.#blocks].filter(({ writer }) => isKnown(writer));
    for (const block of blocks) block.isLent = true;
    return {
      limits: this.limits,
      firstNs: this.#firstNs ?? nowNs,
      nowNs,
      writers: [...this.#writers.values()].filter(isKnown).map((writer) => ({
        writer,
        past: writer.past.copy(),
        hasEnded: writer.hasEnded,
      })),
      blocks: blocks.map(({ writer, bytes, length }) => ({
        writer,
        records: bytes.subarray(0, length),
      })),
    };
  }

  #define(writer: Writer, record: Uint8Array): void {
    const { definitions, warnings } = writer;
    const type: RecordType = record[0];
    if (type === RecordType.Process) return void (writer.process ??= record);
    if (type === RecordType.Warning) {
      if (warnings.set(record.join(), record).size > MAX_WARNINGS)
        warnings.delete(warnings.keys().next().value!);
      return;
    }
    this.#definedBytes -= definitions.bytes;
    definitions.add(record);
    this.#definedBytes += definitions.bytes;
  }

  #startBlock(writer: Writer, recordBytes: number, nowNs: number): void {
    const size = Math.max(recordBytes, this.#blockBytes);
    this.#evict(size, nowNs);
    const bytes = this.#spare?.length === size ? this.#spare : new Uint8Array(size);
    this.#spare = undefined;
    this.#heldBytes += size;
    this.#blocks.add(
      (writer.block = { writer, bytes, length: 0, begunNs: nowNs, addedNs: nowNs, isLent: false }),
    );
  }

  /** Gives up the blocks that are too old, and makes room for `moreBytes`. */
  #evict(moreBytes: number, nowNs: number): void {
    const { bytes, ns } = this.limits;
    const roomBytes = bytes - SNAPSHOT_BYTES - Math.min(this.#definedBytes, bytes / 2) - moreBytes;
    for (const block of this.#blocks) {
      if (this.#heldBytes <= roomBytes && block.addedNs >= nowNs - ns) return;
      const { writer } = block;
      const records = block.bytes.subarray(0, block.length);
      forEachRecord(records, (from, to) => writer.past.add(records, from, to));
      this.#blocks.delete(block);
      this.#heldBytes -= block.bytes.length;
      if (!block.isLent && block.bytes.length === this.#blockBytes) this.#spare = block.bytes;
      if (writer.block !== block) continue;
      writer.block = undefined;
      if (!writer.hasEnded) continue;
      this.#writers.delete(writer.id);
      this.#definedBytes -= writer.definitions.bytes;
    }
  }
}
