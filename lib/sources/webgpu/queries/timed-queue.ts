import { FieldWriter } from '../../../format/field-writer';
import { Activity, AttributeKey, DropReason, RecordType } from '../../../format/records';
import { type Device, OWN_LABEL } from './api';
import { commandBuffers } from './command-encoder';
import { DeferredReads } from './deferred-reads';
import { host } from './host';
import { asTracer, ownCalls } from './own-calls';
import type { QueryPool } from './query-pool';
import { type Readback, ReadbackBuffers } from './readback-buffers';
import type { Recording } from './recording';
import type { Scope } from './record-bus';
import { type QueueState, source } from './source';
import { Submission } from './submission';

/** Each has a buffer of its own, so their number is limited apart from that of their zones. */
const MAX_IN_FLIGHT = 16_384;

/** The steps to which implementations round timestamps: Dawn's, and that of earlier versions of Chromium. */
const ROUNDING_STEPS = [65_536n, 100_000n];

interface Pending {
  readonly submission: Submission;
  readonly sequence: number;
  readonly submitNs: number;
  completeNs: number;
  /** Its timestamps, or why it has none. It is undefined while the GPU has not finished it. */
  results?: BigUint64Array | DropReason;
}

const OWN_SPAN = 'gpu-tracer reads timestamps';

function addSpan(name: string, activity: Activity, startNs: number, endNs: number): void {
  source.hostSpans.addHostSpan(source.definitions.name(name), activity, startNs, endNs, 0, 0, 0, false);
}

/** A report takes a span of the activity Submit that has no timed submission for GPU work of unknown length. */
function activityOf(recordings: Recording[], otherWork: number): Activity {
  if (otherWork > 0 || recordings.some(({ hasDeviceCopy }) => hasDeviceCopy)) return Activity.Submit;
  return recordings.some(({ untimed }) => untimed.size > 0) ? Activity.Readback : Activity.Other;
}

/** Times the submits of one device, and publishes them in order. */
export class TimedQueue {
  /** The program has destroyed the device, so its loss is no surprise. */
  destroyed = false;

  readonly #scope: Scope;
  readonly #readbacks = new ReadbackBuffers();
  readonly #reads = new DeferredReads();
  /** By sequence, oldest first. */
  readonly #pending = new Map<number, Pending>();
  /** The steps of which every timestamp so far was a multiple. */
  #roundingSteps = ROUNDING_STEPS;

  /** `gpuObject` is held because Dawn crashes if that is collected while a buffer is being mapped. */
  constructor(
    readonly gpuObject: object,
    private readonly device: Device,
    readonly pool: QueryPool,
    readonly state: QueueState,
  ) {
    this.#scope = { gpu: state.gpu, session: 0 };
  }

  /** Has `submit` submit the program's buffers, with one more that reads their timestamps back. */
  submit(buffers: object[], submit: (buffers: object[]) => void): void {
    const startNs = host.nowNs();
    const recordings = [...new Set(buffers)]
      .flatMap((buffer) => commandBuffers.get(buffer) ?? [])
      .filter(({ pool }) => pool === this.pool);
    const submission = asTracer(() => new Submission(recordings));
    const reason = this.#whyUnread(submission, recordings);
    const readback = reason ? undefined : asTracer(() => this.#encodeReadback(submission));
    const submitNs = host.nowNs();
    submit(readback ? [...buffers, readback.commands] : buffers);
    const submittedNs = host.nowNs();

    const unseen = source.wantedOf(this.state.gpu)
      ? buffers.filter((buffer) => !commandBuffers.has(buffer)).length
      : 0;
    for (const buffer of buffers) commandBuffers.set(buffer, undefined);
    for (const recording of recordings) recording.releaseQueries();
    const whyUntimed = this.#publishUntimed(recordings, unseen, submitNs);
    if (submission.passes > 0) this.#await(submission, submitNs, readback?.target ?? reason);
    else if (whyUntimed)
      Object.assign(this.state, { untimedSubmits: this.state.untimedSubmits + 1, whyUntimed });
    this.#reads.coverBy(this.device.queue);
    for (const { readTargets } of recordings) for (const buffer of readTargets) this.#reads.coverBy(buffer);

    if (readback) addSpan(OWN_SPAN, Activity.Tracer, startNs, submitNs);
    addSpan('submit', activityOf(recordings, submission.passes + unseen), submitNs, submittedNs);
    if (readback) addSpan(OWN_SPAN, Activity.Tracer, submittedNs, host.nowNs());
  }

  /** `target` is the buffer to which its timestamps are being copied, or why there is none. */
  #await(submission: Submission, submitNs: number, target: Readback | DropReason): void {
    const pending: Pending = { submission, sequence: source.sequence++, submitNs, completeNs: submitNs };
    this.#pending.set(pending.sequence, pending);
    this.state.lastSequence = pending.sequence;
    this.state.oldestPending = Math.min(this.state.oldestPending, pending.sequence);
    this.state.pendingZones += submission.zones;
    if (typeof target === 'number') return this.#complete(pending, target);
    this.#reads.add(() =>
      this.#readbacks.read(target, (values) => {
        this.state.lost ||= !values && !this.destroyed;
        this.#complete(pending, values ?? DropReason.Unfinished);
      }),
    );
  }

  #whyUnread({ passes, blocks, zones }: Submission, recordings: Recording[]): DropReason {
    if (passes === 0 || blocks.length === 0) return DropReason.NoQueries;
    const isFull = this.state.pendingZones + zones > recordings[0].wanted.maxPendingZones;
    return isFull || this.#pending.size >= MAX_IN_FLIGHT ? DropReason.Limit : DropReason.None;
  }

  #encodeReadback({ blocks }: Submission) {
    const target = this.#readbacks.take(this.device, blocks.length);
    const encoder = this.device.createCommandEncoder({ label: OWN_LABEL });
    this.pool.encodeReadback(encoder, blocks, target.buffer);
    return { target, commands: encoder.finish() };
  }

  /** `unseen` is the number of buffers that have no recording. Returns the last reason, if there is any. */
  #publishUntimed(recordings: Recording[], unseen: number, submitNs: number): DropReason | undefined {
    const counts = recordings.flatMap(({ untimed }) => [...untimed]);
    if (unseen > 0) counts.push([DropReason.EncodedEarlier, unseen]);
    for (const [reason, count] of counts) source.countUntimed(reason, count, this.#scope, submitNs);
    return counts.at(-1)?.[0];
  }

  #complete(completed: Pending, results: BigUint64Array | DropReason): void {
    completed.results = results;
    completed.completeNs = host.nowNs() + host.clockStepNs;
    this.state.oldestPending = Infinity;
    for (const pending of this.#pending.values()) {
      if (pending.results === undefined) {
        this.state.oldestPending = pending.sequence;
        break;
      }
      this.#pending.delete(pending.sequence);
      this.state.pendingZones -= pending.submission.zones;
      this.#publish(pending, pending.results);
    }
    for (const listener of [...source.onProgress]) listener();
  }

  #publish(
    { submission, sequence, submitNs, completeNs }: Pending,
    results: BigUint64Array | DropReason,
  ): void {
    const attributes = new FieldWriter().number(AttributeKey.Timestamps, 2 * submission.passes);
    attributes.number(AttributeKey.HostTime, Math.round(ownCalls.unreportedNs));
    ownCalls.unreportedNs = 0;
    if (typeof results !== 'number') this.pool.clearStale(submission.blocks, results);
    const roundingNs = typeof results === 'number' ? 0 : this.#roundingOf(submission, results);
    const { base, spanTicks, events } = submission.encodeEvents(results, roundingNs > 0);
    if (roundingNs) attributes.number(AttributeKey.Rounding, roundingNs);

    const fields = new FieldWriter().unsigned(this.state.id).unsigned(sequence).unsigned(submission.detail);
    // Rounding can make work look longer than the time for which the host waited.
    fields.time(submitNs).unsigned(completeNs - submitNs + roundingNs);
    if (base === undefined) fields.byte(0);
    else fields.byte(1).uint64(base).signed(spanTicks);
    source.bus.publish(
      RecordType.Submission,
      fields.block(attributes.written).bytes(events),
      this.#scope,
      submitNs,
    );
  }

  /** WebGPU does not say whether it rounds, so the timestamps must show it. Returns the step, or 0. */
  #roundingOf(submission: Submission, values: BigUint64Array): number {
    if (this.#roundingSteps.length === 0) return 0;
    const timestamps = submission.timestampsIn(values);
    this.#roundingSteps = this.#roundingSteps.filter((step) =>
      timestamps.every((value) => value % step === 0n),
    );
    return Number(this.#roundingSteps[0] ?? 0);
  }
}
