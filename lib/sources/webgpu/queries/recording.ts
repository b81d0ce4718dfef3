import { DETAILS, DropReason, Kind } from '../../../format/records';
import type { Encoder, TimestampWrites } from './api';
import { BLOCK_BYTES, BLOCK_QUERIES, type Block, type QueryPool } from './query-pool';
import { type Client, source } from './source';

export const [BARRIER, DISPATCH, DRAW] = (['barrier', 'dispatch', 'draw'] as const).map((detail) =>
  DETAILS.indexOf(detail),
);

/** Labels that lie deeper than this get no zone. */
const MAX_LABEL_DEPTH = 32;

/** A label zone. Consecutive pieces of work lie in the same zone if they have the same object. */
export interface Label {
  readonly name: number;
}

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
  /** The windows in which it was encoded, as the text of WindowTracker. */
  windows: string;
  groups: number[] | undefined;
  stack: number;
}

export interface PipelineName {
  readonly text: string;
  readonly id: number;
}

/** The labels that are open in an encoder or a pass. */
export class LabelStack {
  /** It is replaced and never changed, so that work can keep it. */
  labels: readonly Label[] = [];
  #depth = 0;

  /** `ownLabel` is that of the encoder or pass. Without `wanted`, it stays empty. */
  constructor(
    private readonly wanted: boolean,
    ownLabel: () => string,
  ) {
    const label = wanted && ownLabel();
    if (label) this.labels = [{ name: source.definitions.name(label) }];
  }

  push(text: string): void {
    if (this.wanted && ++this.#depth <= MAX_LABEL_DEPTH)
      this.labels = [...this.labels, { name: source.definitions.name(text || 'debug group') }];
  }

  pop(): void {
    if (this.#depth > 0 && this.#depth-- <= MAX_LABEL_DEPTH) this.labels = this.labels.slice(0, -1);
  }
}

/** Gives back the queries of an encoder or a command buffer that the program has dropped without submitting it. */
const abandoned = new FinalizationRegistry<{ pool: QueryPool; blocks: Block[] }>(({ pool, blocks }) =>
  pool.release(blocks),
);

/** What the program has put into one command encoder. */
export class Recording {
  readonly work: Work[] = [];
  readonly blocks: Block[] = [];
  readonly labels: LabelStack;
  /** How many zones have no place in `work`, for each reason. */
  readonly untimed = new Map<DropReason, number>();
  /** It has a copy that does something other than read results back. */
  hasDeviceCopy = false;
  /** The buffers into which it copies results for the program to read. */
  readonly readTargets: object[] = [];
  finished = false;

  constructor(
    readonly encoder: Encoder,
    readonly pool: QueryPool,
    readonly wanted: Client,
  ) {
    this.labels = new LabelStack(wanted.detail >= DISPATCH, () => encoder.label);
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
    if (begin === undefined || end === undefined) return void (work.reason = DropReason.OwnTimestamps);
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

  addUntimed(reason: DropReason): void {
    this.untimed.set(reason, (this.untimed.get(reason) ?? 0) + 1);
  }

  /** Call this once it has been submitted. The queue reads the queries before any later work can write them. */
  releaseQueries(): void {
    if (abandoned.unregister(this)) this.pool.release(this.blocks);
  }

  #hasRoom(): boolean {
    const used = this.blocks.at(-1)?.used ?? 0;
    return used > 0 && used < BLOCK_QUERIES;
  }

  #takeBlock(): Block | undefined {
    const block = this.pool.take();
    if (block && this.blocks.push(block) === 1)
      abandoned.register(this, { pool: this.pool, blocks: this.blocks }, this);
    return block;
  }
}
