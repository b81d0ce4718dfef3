// Publishes the submits of one device in order, as their results arrive.

import type { AttributeList } from '../../../format/attributes';
import { encodeRecord } from '../../../format/layouts';
import { AttributeKey, type DropReason, RecordType } from '../../../format/records';
import { currentLayer } from '../../../libraries/current-layer';
import type { PassCost } from './cost-probe';
import { DrawTimestampCost } from './draw-timestamp-cost';
import type { Layout } from './query-pool';
import type { Scope } from './record-bus';
import type { DeviceTiming } from './recording';
import { type QueueState, source } from './source';
import type { Submission, Times } from './submission';
import { gpuNsOf, lessonOf } from './submission-cost';

/** The steps to which implementations round timestamps: Dawn's, and that of earlier versions of Chromium. */
const ROUNDING_STEPS = [65_536n, 100_000n];

const UNKNOWN_COST = { insideNs: 0, betweenNs: 0 };

/** What is known of a device's timestamps. */
export interface MeasuredTiming extends DeviceTiming {
  readonly nsPerTick: number;
  readonly cost: PassCost;
  /** The GPU's part of `cost` holds for any work, so it may be taken off times. */
  readonly knowsGpuCost: boolean;
  /** Only queries that the pool has primed may be resolved apart from the submit that writes them. */
  readonly needsPriming: boolean;
}

/** The work of a submit that lies in no timed pass. */
export interface Unseen {
  readonly reason: DropReason;
  readonly mostNs: number;
}

/** What one read gave, for one or more submits. */
export interface Values {
  readonly layout: Layout;
  readonly values: BigUint64Array;
}

export interface Pending {
  readonly submission: Submission;
  /** One without a pass has no sequence. It has a number between those of its neighbours. */
  readonly sequence: number;
  readonly submitNs: number;
  readonly unseen: Unseen | undefined;
  /** Why its timestamps are not read, or None. */
  readonly reason: DropReason;
  /** What tracing has taken on the host since the submit before. */
  readonly hostNs: number;
  /** The first time at which it was seen finished, and the last at which it was seen unfinished, or 0. */
  completeNs: number;
  stillRunningNs: number;
  /** Its timestamps, or why it has none. It is undefined until they have been read. */
  results: Values | DropReason | undefined;
}

function unseenAttributes({ unseen, submitNs, completeNs, stillRunningNs }: Pending): AttributeList {
  if (!unseen) return [];
  const mostNs = unseen.mostNs < Infinity ? unseen.mostNs : completeNs - submitNs;
  return [
    [AttributeKey.StillRunning, stillRunningNs ? Math.floor(stillRunningNs - submitNs) : undefined],
    [AttributeKey.UnseenWork, unseen.reason],
    [AttributeKey.MostUnseen, Math.ceil(mostNs)],
  ];
}

export class PendingSubmits {
  readonly scope: Scope;
  /** Oldest first. */
  readonly #pending: Pending[] = [];
  /** What the pool's `values` were last taken from. */
  #stored: Values | undefined;
  /** The steps of which every timestamp so far was a multiple. */
  #roundingSteps = ROUNDING_STEPS;
  readonly #drawCost = new DrawTimestampCost();

  constructor(
    private readonly timing: MeasuredTiming,
    private readonly state: QueueState,
  ) {
    this.scope = { gpu: state.gpu, session: 0 };
  }

  get count(): number {
    return this.#pending.length;
  }

  add(
    submission: Submission,
    submitNs: number,
    unseen: Unseen | undefined,
    reason: DropReason,
    hostNs: number,
  ): Pending {
    const { state } = this;
    const sequence = submission.passes > 0 ? (state.lastSequence = source.sequence++) : source.sequence - 0.5;
    const pending = {
      submission,
      sequence,
      submitNs,
      unseen,
      reason,
      hostNs,
      completeNs: Infinity,
      stillRunningNs: 0,
      results: undefined,
    };
    this.#pending.push(pending);
    state.oldestPending = Math.min(state.oldestPending, sequence);
    if (!reason) state.pendingZones += submission.zones;
    return pending;
  }

  /** Publishes the oldest submits, as far as they have their results. */
  readonly publishFinished = (): void => {
    const { lateNames } = currentLayer;
    if (lateNames?.dispatches.length) return void lateNames.onNamed.add(this.publishFinished);
    const waiting = this.#pending.findIndex(({ results }) => results === undefined);
    const finished = this.#pending.splice(0, waiting < 0 ? Infinity : waiting);
    this.state.oldestPending = this.#pending.at(0)?.sequence ?? Infinity;
    for (const pending of finished) {
      if (pending.submission.passes === 0) this.#publishUnseen(pending);
      else this.#publish(pending, this.#valuesOf(pending.reason || pending.results!));
    }
    for (const listener of [...source.onProgress]) listener();
  };

  #valuesOf(results: Values | DropReason): BigUint64Array | DropReason {
    if (typeof results === 'number') return results;
    const { pool } = this.timing;
    if (results !== this.#stored) pool.store(results.layout, (this.#stored = results).values);
    return pool.values;
  }

  /** Its zones have been counted already. */
  #publishUnseen(pending: Pending): void {
    const { unseen, submitNs, completeNs, results } = pending;
    const record = encodeRecord(RecordType.UntimedWork, { reason: unseen!.reason, zones: 0 }, [
      [AttributeKey.Queue, this.state.id],
      [AttributeKey.Time, submitNs],
      [AttributeKey.Finished, typeof results === 'number' ? undefined : Math.ceil(completeNs - submitNs)],
      ...unseenAttributes(pending),
    ]);
    source.bus.publish(record, this.scope, submitNs);
  }

  #publish(pending: Pending, values: BigUint64Array | DropReason): void {
    const { submission, sequence, submitNs, completeNs, hostNs } = pending;
    const { detail, chance, queries } = submission;
    const { nsPerTick, cost, knowsGpuCost } = this.timing;
    if (!pending.reason) this.state.pendingZones -= submission.zones;
    const roundingNs = typeof values === 'number' ? 0 : this.#roundingOf(queries, values);
    const times = submission.timesOf(values, roundingNs > 0);
    const gpuNs = knowsGpuCost
      ? gpuNsOf(submission, times, nsPerTick, cost)
      : gpuNsOf(submission, times, nsPerTick, UNKNOWN_COST) +
        this.#drawCost.measure(submission, times, nsPerTick);
    // Rounding can make work look longer than the time for which the host waited.
    const untilCompleteNs = completeNs - submitNs + roundingNs;
    const fields = { queue: this.state.id, sequence, detail, submitNs, untilCompleteNs, ticks: times.ticks };
    const attributes: AttributeList = [
      [AttributeKey.Timestamps, queries.length || 2 * submission.passes],
      [AttributeKey.GpuTime, knowsGpuCost ? gpuNs : gpuNs || undefined],
      [AttributeKey.HostTime, hostNs],
      [AttributeKey.Chance, chance && Math.ceil(chance * 1e6)],
      [AttributeKey.Rounding, roundingNs || undefined],
      ...unseenAttributes(pending),
    ];
    const record = encodeRecord(RecordType.Submission, fields, attributes, submission.encodeEvents(times));
    source.bus.publish(record, this.scope, submitNs);
    this.#teachSampler(pending, times);
  }

  #teachSampler({ submission, submitNs, hostNs }: Pending, times: Times): void {
    const { sampler, nsPerTick, cost } = this.timing;
    const limit = source.wantedOf(this.state.gpu)?.overhead;
    if (!limit || !times.ticks) return;
    const spentNs = hostNs + gpuNsOf(submission, times, nsPerTick, cost);
    sampler.learn(
      limit,
      lessonOf(submission, { submitNs, busyNs: times.ticks.span * nsPerTick, spentNs }, cost),
    );
  }

  /** WebGPU does not say whether it rounds, so the timestamps must show it. Returns the step, or 0. */
  #roundingOf(queries: readonly number[], values: BigUint64Array): number {
    if (this.#roundingSteps.length === 0) return 0;
    this.#roundingSteps = this.#roundingSteps.filter((step) =>
      queries.every((query) => values[query] % step === 0n),
    );
    return Number(this.#roundingSteps[0] ?? 0);
  }
}
