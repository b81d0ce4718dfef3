import {
  COPY_SRC,
  type Device,
  type Encoder,
  type GpuBuffer,
  OWN_LABEL,
  QUERY_RESOLVE,
  TIMESTAMP_BYTES,
} from '../api';
import { host } from './host';

/** The most that WebGPU allows in a set. */
const SET_QUERIES = 4096;
/** Metal has room for 32 sets, and the program needs some too. */
const SETS = 4;
/** Queries are resolved to offsets that are multiples of 256 bytes, which is this many. */
export const BLOCK_QUERIES = 32;
export const BLOCK_BYTES = BLOCK_QUERIES * TIMESTAMP_BYTES;
const SET_BLOCKS = SET_QUERIES / BLOCK_QUERIES;

/** On Metal, wgpu loses the device once about 1,300 passes wait to be submitted. */
const MAX_SPLITS = host.isWgpuOnMetal ? 256 : Infinity;

const ERROR_FILTERS = ['validation', 'out-of-memory', 'internal'];

/** A block that a command encoder has taken. */
export interface Block {
  /** Its place among the pool's queries and in the pool's buffer, in blocks. */
  readonly index: number;
  /** How many of its queries are written. It is 0 if the program's own queries are resolved to it instead. */
  used: number;
}

/** One device's timestamp queries, and the buffer to which they are resolved. It lends them out in blocks. */
export class QueryPool {
  /** How many passes the tracer has added to work that has not been submitted. */
  splits = 0;
  /** The one that has been free for longest comes first, so that a GPU is long done with a block before it is reused. */
  readonly #free: number[];
  /** The value that each query had when it was last read. */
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

  get isEmpty(): boolean {
    return this.#free.length === 0;
  }

  /** Under a quarter of the blocks is free. */
  get isLow(): boolean {
    return 4 * this.#free.length < this.sets.length * SET_BLOCKS;
  }

  get maySplit(): boolean {
    return this.splits < MAX_SPLITS;
  }

  take(): Block | undefined {
    const index = this.#free.shift();
    return index === undefined ? undefined : { index, used: 0 };
  }

  release(blocks: readonly Block[]): void {
    for (const { index } of blocks) this.#free.push(index);
  }

  setOf({ index }: Block): object {
    return this.sets[Math.floor(index / SET_BLOCKS)];
  }

  firstQueryOf({ index }: Block): number {
    return (index % SET_BLOCKS) * BLOCK_QUERIES;
  }

  /** Encodes the commands that put the timestamps of these blocks into `readback`, one block after the other. */
  encodeReadback(encoder: Encoder, blocks: readonly Block[], readback: GpuBuffer): void {
    // A resolve is costly, because it may run a shader, so neighbouring blocks share one.
    for (let from = 0, to = 1; from < blocks.length; from = to++) {
      while (to < blocks.length && continues(blocks[to - 1], blocks[to])) to++;
      const first = blocks[from];
      const [offset, count] = [
        first.index * BLOCK_BYTES,
        (to - 1 - from) * BLOCK_QUERIES + blocks[to - 1].used,
      ];
      if (count > 0)
        encoder.resolveQuerySet(this.setOf(first), this.firstQueryOf(first), count, this.buffer, offset);
      encoder.copyBufferToBuffer(
        this.buffer,
        offset,
        readback,
        from * BLOCK_BYTES,
        (to - from) * BLOCK_BYTES,
      );
    }
  }

  /** Sets to 0 each of these blocks' values that is left over from the query's last use, as Metal may leave one. */
  clearStale(blocks: readonly Block[], values: BigUint64Array): void {
    blocks.forEach(({ index, used }, place) => {
      for (let i = 0; i < used; i++) {
        const [query, at] = [index * BLOCK_QUERIES + i, place * BLOCK_QUERIES + i];
        if (values[at] === this.#lastValues[query]) values[at] = 0n;
        else this.#lastValues[query] = values[at];
      }
    });
  }
}

function continues(before: Block, block: Block): boolean {
  const isNeighbour = block.index === before.index + 1 && block.index % SET_BLOCKS !== 0;
  return isNeighbour && before.used === BLOCK_QUERIES && block.used > 0;
}

/** Resolves to what `create` returns, or to the message of its error, which the program never sees. */
async function checked<T extends object>(device: Device, create: () => T): Promise<T | string> {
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
