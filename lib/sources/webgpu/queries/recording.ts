import { DropReason, Kind } from '../../../format/records';
import type { Encoder, Pass, TimestampWrites } from '../api';
import { DISPATCH, DRAW } from '../details';
import type { PipelineName } from './definitions';
import type { DetailSampler, Lot } from './detail-sampler';
import { host } from './host';
import { type Label, LabelStack, NO_LABELS } from './labels';
import { asTracer } from './own-calls';
import type { QueryPool } from './query-pool';
import type { Client } from './source';

/** The name of a zone that holds several pipelines shows this many. */
export const SHOWN_NAMES = 3;
/** In work that is not timed in detail, this many passes in a row are still timed. */
const ALWAYS_TIMED_PASSES = 4;

/** One dispatch, or several equal ones in a row. */
export interface Dispatches {
  readonly name: PipelineName | undefined;
  /** The labels from its pass inwards, outermost first. */
  readonly labels: readonly Label[];
  readonly groups: number[] | undefined;
  readonly stack: number;
  count: number;
}

/** One draw, or several equal ones in a row that have no timestamps. */
export interface Draws extends Omit<Dispatches, 'groups'> {
  /** The name of the label that a library's layer puts around each, or -1. */
  readonly layer: number;
  /** The queries of its two timestamps. `end` is -1 if it has none. */
  readonly begin: number;
  readonly end: number;
}

/** A pass, or one part of a pass that was split. */
export interface Work {
  /** An empty pass that only ends the work before it has the kind Submit. */
  kind: Kind;
  /** The names of its pipelines, or its label. */
  readonly names: PipelineName[];
  /** The queries of its two timestamps. They count only without a `reason`. */
  begin: number;
  end: number;
  reason: DropReason;
  /** It follows another part of its pass. */
  continues: boolean;
  /** If it holds several dispatches that a limit on the overhead leaves untimed, these are all of them. */
  unsampled: Dispatches[] | undefined;
  /** Those of a render pass, where draws can be timed. */
  draws: Draws[] | undefined;
  /** A limit on the overhead leaves its draws untimed. */
  hasUnsampledDraws: boolean;
  /** The labels around its pass, and those from its pass inwards. Outermost first. */
  readonly outerLabels: readonly Label[];
  innerLabels: readonly Label[];
  /** The windows in which it was encoded, as the text of window-marker.ts. */
  windows: string;
  groups: number[] | undefined;
  stack: number;
}

export function addName({ names }: Work, name: PipelineName | undefined): void {
  // One more than a zone's name shows tells that there are more.
  if (name && names.length <= SHOWN_NAMES && !names.some(({ text }) => text === name.text)) names.push(name);
}

/** A pass of the program's that has just begun. */
export interface BegunPass {
  readonly work: Work;
  /** The program's timestampWrites, if it gave any. */
  readonly ownWrites: TimestampWrites | undefined;
  readonly label: () => string;
}

/** What the recordings of one device share. */
export interface DeviceTiming {
  readonly pool: QueryPool;
  readonly sampler: DetailSampler;
  /** A timestamp may go between two dispatches, so no pass need be split. */
  readonly timesInsidePasses: boolean;
  /** Why single draws cannot be timed, or None. */
  readonly whyNoDraws: DropReason;
  /** The timestamp of an empty pass comes after all the work before it. */
  readonly keepsOrder: boolean;
}

/** What a recording has taken from the pool. */
interface Loan {
  readonly pool: QueryPool;
  readonly queries: number[];
  splits: number;
}

function giveBack({ pool, queries, splits }: Loan): void {
  pool.release(queries);
  pool.splits -= splits;
}

/** For an encoder or a command buffer that the program has dropped without submitting it. */
const abandoned = new FinalizationRegistry(giveBack);

/** What the program has put into one command encoder. */
export class Recording {
  readonly work: Work[] = [];
  readonly queries: number[] = [];
  readonly labels: LabelStack;
  /** How many zones have no place in `work`, for each reason. */
  untimed: Map<DropReason, number> | undefined;
  /** The longest that its copies can take. */
  mostCopyNs = 0;
  /** The buffers into which it copies results for the program to read. */
  readonly readTargets: object[] = [];
  finished = false;
  /** A pass has locked the encoder. */
  hasOpenPass = false;
  /** How many pairs of timestamps it has asked for. */
  pairs = 0;
  /** How many of its passes would have had no timestamps if it had not been chosen. */
  chosenPasses = 0;
  /** The host time of splitting its passes. */
  splittingNs = 0;
  /** The passes since the last copy. */
  #passesInRow = 0;
  readonly #loan: Loan;

  constructor(
    readonly encoder: Encoder,
    readonly timing: DeviceTiming,
    readonly wanted: Client,
    readonly lot: Lot,
    label: () => string,
  ) {
    this.#loan = { pool: timing.pool, queries: this.queries, splits: 0 };
    this.labels = new LabelStack(wanted.detail >= DISPATCH, label);
  }

  /** Describes a pass that is about to begin. It has no timestamps yet, and is not in `work`. */
  newWork(kind: Kind): Work {
    return {
      kind: this.wanted.detail >= DISPATCH ? kind : Kind.Barrier,
      names: [],
      begin: 0,
      end: 0,
      reason: DropReason.NoQueries,
      continues: false,
      unsampled: undefined,
      draws: undefined,
      hasUnsampledDraws: false,
      outerLabels: this.labels.labels,
      innerLabels: NO_LABELS,
      windows: '',
      groups: undefined,
      stack: 0,
    };
  }

  addWork(work: Work): void {
    this.work.push(work);
    if (work.continues || ++this.#passesInRow <= ALWAYS_TIMED_PASSES) return;
    if (work.kind === Kind.RenderPass && this.mayTimeDraws) return;
    if (this.lot.isChosen && this.timing.keepsOrder) this.chosenPasses++;
  }

  /** If so, every render pass is timed. The runs with a timestamp for each draw are too slow to stand for the others. */
  get mayTimeDraws(): boolean {
    return this.wanted.detail >= DRAW && !this.timing.whyNoDraws;
  }

  /** Whether the next pass can do without timestamps. closeRow() then gives the submission its end. */
  get maySkipPass(): boolean {
    return !this.lot.isChosen && this.#passesInRow >= ALWAYS_TIMED_PASSES && this.timing.keepsOrder;
  }

  /** Call this before a copy, and before the end. It adds an empty pass if the last one has no timestamps. */
  closeRow(): void {
    const last = this.work.at(-1);
    this.#passesInRow = 0;
    if (last?.reason !== DropReason.NotSampled || this.hasOpenPass) return;
    const closing = { ...this.newWork(Kind.Submit), outerLabels: last.outerLabels };
    asTracer(() =>
      this.withQueries(
        closing,
        (timestampWrites) => timestampWrites && this.encoder.beginComputePass({ timestampWrites }).end(),
      ),
    );
    this.work.push(closing);
  }

  /**
   * Calls `begin` with the timestampWrites for a pass, or with undefined if there are no queries. They are resolved only
   * if it does not throw, because some drivers wait for ever for a query that nothing writes.
   */
  withQueries<T>(work: Work, begin: (writes: TimestampWrites | undefined) => T): T {
    const { pool } = this.timing;
    const first = pool.take(2);
    if (first < 0) return begin(undefined);
    let pass: T;
    try {
      pass = begin(pool.writesOf(first));
    } catch (error) {
      pool.release([first, first + 1]);
      throw error;
    }
    work.begin = this.#keep(first);
    work.end = this.#keep(first + 1);
    work.reason = DropReason.None;
    this.pairs++;
    return pass;
  }

  /** Ends `before` with a timestamp inside its pass, from which `after` goes on. The pool must have a query. */
  divideInside(pass: Pass, before: Work, after: Work): void {
    const { pool } = this.timing;
    after.end = before.end;
    after.begin = before.end = this.#keep(pool.take(1));
    after.reason = DropReason.None;
    pool.writeInside(pass, after.begin);
  }

  /** Writes a timestamp between two draws. Returns its query, or -1 if there is none to spare. */
  stampDraw(pass: Pass): number {
    const { pool } = this.timing;
    if (!pool.hasSpare) return -1;
    const query = this.#keep(pool.take(1));
    pool.writeInside(pass, query);
    return query;
  }

  /** Times a pass that has just ended by the program's own queries, before a later pass can write them again. */
  copyOwnTimestamps(work: Work, writes: TimestampWrites): void {
    const { querySet, beginningOfPassWriteIndex: begin, endOfPassWriteIndex: end } = writes;
    // late-resolve.ts says why these could not be resolved here.
    if (begin === undefined || end === undefined || host.isWgpuOnMetal)
      return void (work.reason = DropReason.OwnTimestamps);
    const copy = (query: number, count: number): number => {
      const first = this.timing.pool.takeCopies(this.encoder, querySet, query, count);
      for (let i = 0; first >= 0 && i < count; i++) this.#keep(first + i);
      return first;
    };
    work.begin = copy(begin, end === begin + 1 ? 2 : 1);
    work.end = end === begin + 1 ? work.begin + 1 : copy(end, 1);
    work.reason = work.begin < 0 || work.end < 0 ? DropReason.NoQueries : DropReason.None;
  }

  /** Returns whether one more pass may be added to the program's, and counts it if so. */
  takeSplit(): boolean {
    const { pool } = this.timing;
    if (!pool.maySplit) return false;
    this.#register();
    this.#loan.splits++;
    pool.splits++;
    return true;
  }

  addUntimed(reason: DropReason, zones = 1): void {
    (this.untimed ??= new Map()).set(reason, (this.untimed.get(reason) ?? 0) + zones);
  }

  /** Call this when it has been submitted. The caller must release its queries, once it has submitted their resolve. */
  handOver(): void {
    abandoned.unregister(this);
    this.timing.pool.splits -= this.#loan.splits;
  }

  #keep(query: number): number {
    this.#register();
    this.queries.push(query);
    return query;
  }

  /** Call this before it takes anything from the pool. */
  #register(): void {
    if (this.queries.length + this.#loan.splits === 0) abandoned.register(this, this.#loan, this);
  }
}
