import {
  COPY_SRC,
  type Device,
  type Encoder,
  type GpuBuffer,
  OWN_LABEL,
  type Pass,
  QUERY_RESOLVE,
  TIMESTAMP_BYTES,
  type TimestampWrites,
} from '../api';
import { host } from './host';
import type { Readback } from './readback-buffers';

/** The most that WebGPU allows in a set. */
const SET_QUERIES = 4096;
/** Metal has room for 32 sets, and the program needs some too. */
const SETS = 4;
/** Queries are resolved to offsets that are multiples of 256 bytes, which is this many. */
const BLOCK_QUERIES = 32;
export const BLOCK_BYTES = BLOCK_QUERIES * TIMESTAMP_BYTES;
const SET_BLOCKS = SET_QUERIES / BLOCK_QUERIES;
const PRIMED_BLOCKS = 24;

/** On Metal, wgpu loses the device once about 1,300 passes wait to be submitted. */
const MAX_SPLITS = host.isWgpuOnMetal ? 256 : Infinity;

const ERROR_FILTERS = ['validation', 'out-of-memory', 'internal'];

/** Queries that one command resolves or copies, and where their values lie in the buffer that is read. */
interface Range {
  readonly first: number;
  count: number;
  place: number;
}

/** How some queries are laid out in the buffer that is read. */
export interface Layout {
  /** The tracer's own come first. */
  readonly ranges: readonly Range[];
  /** Its size, in blocks. */
  readonly blocks: number;
}

const blockOf = (query: number): number => Math.floor(query / BLOCK_QUERIES);

/**
 * One device's timestamp queries, which are numbered through all its sets. It lends out neighbours one after the other, so
 * that one command can resolve those of many submits. A block is free again when all its queries are.
 */
export class QueryPool {
  /** How many passes the tracer has added to work that has not been submitted. */
  splits = 0;
  /** The value that store() last found for each query; 0 if it was not written. */
  readonly values = new BigUint64Array(SETS * SET_QUERIES);
  /** The one that has been free for longest comes first, so that a GPU is long done with a block before it is reused. */
  readonly #free: number[];
  /** The same for the blocks that prime() has written. They are lent out first. */
  readonly #freePrimed: number[] = [];
  #primedBlocks = 0;
  /** For each block, how many of its queries are lent, and 1 more while further ones are taken from it. */
  readonly #lent = new Uint8Array(SETS * SET_BLOCKS);
  /** For each block, whether the program's own queries are resolved to its part of `buffer` instead. */
  readonly #holdsCopies = new Uint8Array(SETS * SET_BLOCKS);
  /** The next query of the block that is being used up, and the first after that block. */
  #next = 0;
  #end = 0;
  /** The value that each query had when it was last written. */
  readonly #lastValues = new BigUint64Array(SETS * SET_QUERIES);

  private constructor(
    private readonly sets: object[],
    readonly buffer: GpuBuffer,
  ) {
    this.#free = [...Array(sets.length * SET_BLOCKS).keys()];
  }

  /**
   * A set that failed would make the program's passes invalid, so this waits until each is known to be good. It
   * resolves to the error's message if none is.
   */
  static async create(device: Device): Promise<QueryPool | string> {
    const size = SETS * SET_QUERIES * TIMESTAMP_BYTES;
    const buffer = await checked(device, () =>
      device.createBuffer({ label: OWN_LABEL, size, usage: QUERY_RESOLVE | COPY_SRC }),
    );
    if (typeof buffer === 'string') return buffer;
    const createSet = (): object =>
      device.createQuerySet({ label: OWN_LABEL, type: 'timestamp', count: SET_QUERIES });
    const results = await Promise.all(Array.from({ length: SETS }, () => checked(device, createSet)));
    const sets = results.filter((result) => typeof result !== 'string');
    return sets.length > 0 ? new QueryPool(sets, buffer) : (results[0] as string);
  }

  get hasPair(): boolean {
    return this.#next + 2 <= this.#end || this.#free.length + this.#freePrimed.length > 0;
  }

  /** Under a quarter of the primed blocks is free, or of all blocks if none is primed. */
  get isLow(): boolean {
    if (this.#primedBlocks > 0) return 4 * this.#freePrimed.length < this.#primedBlocks;
    return 4 * this.#free.length < this.sets.length * SET_BLOCKS;
  }

  /** Draws leave the last queries to passes. */
  get hasSpare(): boolean {
    return this.#free.length > SET_BLOCKS / 4;
  }

  get maySplit(): boolean {
    return this.splits < MAX_SPLITS;
  }

  /** Returns the first of `count` neighbours, or -1 if there are none. Each must be written, and released. */
  take(count: number): number {
    if (this.#next + count > this.#end) {
      const first = this.#takeBlock(false);
      if (first < 0) return -1;
      if (this.#end > 0) this.release([this.#end - 1]);
      [this.#next, this.#end] = [first, first + BLOCK_QUERIES];
      this.#lent[blockOf(first)] = 1;
    }
    this.#lent[blockOf(this.#next)] += count;
    return (this.#next += count) - count;
  }

  /** Like take(), but these only stand for queries of the program's, which it resolves to their place in `buffer`. */
  takeCopies(encoder: Encoder, set: object, query: number, count: number): number {
    const first = this.#takeBlock(true);
    if (first < 0) return -1;
    this.#lent[blockOf(first)] = count;
    encoder.resolveQuerySet(set, query, count, this.buffer, first * TIMESTAMP_BYTES);
    return first;
  }

  release(queries: readonly number[]): void {
    for (const query of queries) {
      const block = blockOf(query);
      if (--this.#lent[block] === 0) (block < this.#primedBlocks ? this.#freePrimed : this.#free).push(block);
    }
  }

  /**
   * On Vulkan, resolving a query that has never been written may wait for ever. That would happen if the program's submit
   * failed and a later one of ours did not. So this writes some queries once, in empty passes, and returns them for
   * reading. It must be the first to take any.
   */
  prime(encoder: Encoder): number[] {
    this.#primedBlocks = PRIMED_BLOCKS;
    const queries = [...Array(PRIMED_BLOCKS * BLOCK_QUERIES).keys()];
    for (let i = 0; i < queries.length; i += 2)
      encoder.beginComputePass({ timestampWrites: this.writesOf(this.take(2)) }).end();
    return queries;
  }

  arePrimed(queries: readonly number[]): boolean {
    return queries.every((query) => blockOf(query) < this.#primedBlocks);
  }

  /** The timestampWrites for a pair from take(). */
  writesOf(first: number): TimestampWrites {
    const index = first % SET_QUERIES;
    return { querySet: this.#setOf(first), beginningOfPassWriteIndex: index, endOfPassWriteIndex: index + 1 };
  }

  writeInside(pass: Pass, query: number): void {
    pass.writeTimestamp(this.#setOf(query), query % SET_QUERIES);
  }

  layOut(queries: readonly number[]): Layout {
    const [own, copies]: Range[][] = [[], []];
    for (const query of Uint16Array.from(queries).sort()) {
      const list = this.#holdsCopies[blockOf(query)] ? copies : own;
      const last = list.at(-1);
      if (last && query === last.first + last.count && query % SET_QUERIES !== 0) last.count++;
      else list.push({ first: query, count: 1, place: 0 });
    }
    const ranges = [...own, ...copies];
    let blocks = 0;
    for (const range of ranges) {
      range.place = blocks * BLOCK_QUERIES;
      blocks += Math.ceil(range.count / BLOCK_QUERIES);
    }
    return { ranges, blocks };
  }

  /** Encodes the commands that put the values of some queries into a buffer that can be mapped. */
  encodeReadback(encoder: Encoder, { ranges }: Layout, { resolved, buffer }: Readback): void {
    const isOwn = ({ first }: Range): boolean => !this.#holdsCopies[blockOf(first)];
    const copy = (from: GpuBuffer, first: number, place: number, count: number): void =>
      encoder.copyBufferToBuffer(
        from,
        first * TIMESTAMP_BYTES,
        buffer,
        place * TIMESTAMP_BYTES,
        count * TIMESTAMP_BYTES,
      );
    let end = 0;
    for (const { first, count, place } of ranges.filter(isOwn)) {
      encoder.resolveQuerySet(
        this.#setOf(first),
        first % SET_QUERIES,
        count,
        resolved,
        place * TIMESTAMP_BYTES,
      );
      end = place + count;
    }
    // Without timestamps, the buffer only shows when the work has finished.
    if (end > 0 || ranges.length === 0) copy(resolved, 0, 0, end || 1);
    for (const range of ranges) if (!isOwn(range)) copy(this.buffer, range.first, range.place, range.count);
  }

  /** Puts what was read into `values`. One that is left over from the query's last use, as Metal may leave it, is 0 there. */
  store({ ranges }: Layout, read: BigUint64Array): void {
    for (const { first, count, place } of ranges) {
      for (let i = 0; i < count; i++) {
        const value = read[place + i];
        this.values[first + i] = value === this.#lastValues[first + i] ? 0n : value;
        // A read that failed with the program's submit gives 0, and leaves the query as it was.
        if (value !== 0n) this.#lastValues[first + i] = value;
      }
    }
  }

  #setOf(query: number): object {
    return this.sets[Math.floor(query / SET_QUERIES)];
  }

  /** Returns its first query, or -1. */
  #takeBlock(holdsCopies: boolean): number {
    const block = this.#freePrimed.shift() ?? this.#free.shift();
    if (block === undefined) return -1;
    this.#holdsCopies[block] = Number(holdsCopies);
    return block * BLOCK_QUERIES;
  }
}

/** Resolves to what `create` returns, or to the message of its error, which the program never sees. */
export async function checked<T extends object>(device: Device, create: () => T): Promise<T | string> {
  for (const filter of ERROR_FILTERS) device.pushErrorScope(filter);
  let created: T | string;
  try {
    created = create();
  } catch (error) {
    created = String(error);
  }
  const errors = await Promise.all(ERROR_FILTERS.map(() => device.popErrorScope()));
  return errors.find(Boolean)?.message ?? created;
}
