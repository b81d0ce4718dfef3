import { DropReason, Kind } from '../../../format/records';
import type { Encoder, TimestampWrites } from '../api';
import { DISPATCH } from '../details';
import type { PipelineName } from './definitions';
import { host } from './host';
import { type Label, LabelStack } from './labels';
import { BLOCK_BYTES, BLOCK_QUERIES, type Block, type QueryPool } from './query-pool';
import type { Client } from './source';

/** A pass, or one part of a pass that was split. */
export interface Work {
  kind: Kind;
  /** The names of its pipelines, or its label. */
  readonly names: Set<PipelineName>;
  /** The places of its two timestamps among those of the recording's blocks. They count only without a `reason`. */
  begin: number;
  end: number;
  reason: DropReason;
  /** The labels around its pass, and those from its pass inwards. Outermost first. */
  readonly outerLabels: readonly Label[];
  innerLabels: readonly Label[];
  /** The windows in which it was encoded, as the text of window-marker.ts. */
  windows: string;
  groups: number[] | undefined;
  stack: number;
}

/** A pass of the program's that has just begun. */
export interface BegunPass {
  readonly work: Work;
  /** The program's timestampWrites, if it gave any. */
  readonly ownWrites: TimestampWrites | undefined;
  readonly label: () => string;
}

/** What a recording has taken from the pool. */
interface Loan {
  readonly pool: QueryPool;
  readonly blocks: Block[];
  splits: number;
}

function giveBack({ pool, blocks, splits }: Loan): void {
  pool.release(blocks);
  pool.splits -= splits;
}

/** For an encoder or a command buffer that the program has dropped without submitting it. */
const abandoned = new FinalizationRegistry(giveBack);

/** What the program has put into one command encoder. */
export class Recording {
  readonly work: Work[] = [];
  readonly blocks: Block[] = [];
  readonly labels: LabelStack;
  /** How many zones have no place in `work`, for each reason. */
  readonly untimed = new Map<DropReason, number>();
  /** The longest that its copies can take. */
  mostCopyNs = 0;
  /** The buffers into which it copies results for the program to read. */
  readonly readTargets: object[] = [];
  finished = false;
  readonly #loan: Loan;

  constructor(
    readonly encoder: Encoder,
    readonly pool: QueryPool,
    readonly wanted: Client,
    label: () => string,
  ) {
    this.#loan = { pool, blocks: this.blocks, splits: 0 };
    this.labels = new LabelStack(wanted.detail >= DISPATCH, label);
  }

  get hasQueries(): boolean {
    return this.#hasRoom() || !this.pool.isEmpty;
  }

  /** Describes a pass that is about to begin. It has no timestamps yet, and is not in `work`. */
  newWork(kind: Kind): Work {
    return {
      kind: this.wanted.detail >= DISPATCH ? kind : Kind.Barrier,
      names: new Set(),
      begin: 0,
      end: 0,
      reason: DropReason.NoQueries,
      outerLabels: this.labels.labels,
      innerLabels: [],
      windows: '',
      groups: undefined,
      stack: 0,
    };
  }

  /**
   * Calls `begin` with the timestampWrites for a pass, or with undefined if there are no queries. They are taken only
   * if it does not throw, because some drivers wait for ever for a query that nothing writes.
   */
  withQueries<T>(work: Work, begin: (writes: TimestampWrites | undefined) => T): T {
    const block = this.#hasRoom() ? this.blocks.at(-1) : this.#takeBlock();
    if (!block) return begin(undefined);
    const first = this.pool.firstQueryOf(block) + block.used;
    const querySet = this.pool.setOf(block);
    const pass = begin({ querySet, beginningOfPassWriteIndex: first, endOfPassWriteIndex: first + 1 });
    work.begin = (this.blocks.length - 1) * BLOCK_QUERIES + block.used;
    work.end = work.begin + 1;
    work.reason = DropReason.None;
    block.used += 2;
    return pass;
  }

  /** Times a pass that has just ended by the program's own queries, before a later pass can write them again. */
  copyOwnTimestamps(work: Work, writes: TimestampWrites): void {
    const { querySet, beginningOfPassWriteIndex: begin, endOfPassWriteIndex: end } = writes;
    // late-resolve.ts says why these could not be resolved here.
    if (begin === undefined || end === undefined || host.isWgpuOnMetal)
      return void (work.reason = DropReason.OwnTimestamps);
    const copy = (query: number, count: number): number => {
      const block = this.#takeBlock();
      if (!block) return NaN;
      this.encoder.resolveQuerySet(querySet, query, count, this.pool.buffer, block.index * BLOCK_BYTES);
      return (this.blocks.length - 1) * BLOCK_QUERIES;
    };
    work.begin = copy(begin, end === begin + 1 ? 2 : 1);
    work.end = end === begin + 1 ? work.begin + 1 : copy(end, 1);
    work.reason = Number.isNaN(work.end) ? DropReason.NoQueries : DropReason.None;
  }

  /** Returns whether one more pass may be added to the program's, and counts it if so. */
  takeSplit(): boolean {
    if (!this.pool.maySplit) return false;
    this.#register();
    this.#loan.splits++;
    this.pool.splits++;
    return true;
  }

  addUntimed(reason: DropReason, zones = 1): void {
    this.untimed.set(reason, (this.untimed.get(reason) ?? 0) + zones);
  }

  /** Call this once it has been submitted. */
  releaseSplits(): void {
    this.pool.splits -= this.#loan.splits;
    this.#loan.splits = 0;
  }

  /** Call this once its resolve has been submitted. The queue reads the queries before any later work can write them. */
  releaseQueries(): void {
    if (abandoned.unregister(this)) giveBack(this.#loan);
  }

  #hasRoom(): boolean {
    const used = this.blocks.at(-1)?.used ?? 0;
    return used > 0 && used < BLOCK_QUERIES;
  }

  #takeBlock(): Block | undefined {
    const block = this.pool.take();
    if (!block) return undefined;
    this.#register();
    this.blocks.push(block);
    return block;
  }

  /** Call this before it takes anything from the pool. */
  #register(): void {
    if (this.blocks.length + this.#loan.splits === 0) abandoned.register(this, this.#loan, this);
  }
}
