import { encodeRecord } from '../../../format/layouts';
import { Activity, DropReason, RecordType } from '../../../format/records';
import type { Device, GpuBuffer } from '../api';
import { DISPATCH } from '../details';
import { tracingTime } from '../tracing-time';
import { hasOwner } from '../window-marker';
import { submitInWindows } from '../window-tracker';
import { commandBuffers } from './command-encoder';
import { CERTAIN, type Lot } from './detail-sampler';
import type { WatchedGpu } from './device';
import { host } from './host';
import { asTracer } from './own-calls';
import { type MeasuredTiming, type Pending, PendingSubmits, type Unseen } from './pending-submits';
import type { Recording } from './recording';
import { ResultReader } from './result-reader';
import { type Client, type QueueState, source } from './source';
import { Submission } from './submission';
import { hiddenHostNsOf } from './submission-cost';

/** Each may need a buffer of its own, so their number is limited apart from that of their zones. */
const MAX_IN_FLIGHT = 16_384;

/** A submit without a pass is followed to its end only if the work since the last such may take longer than this. */
const LONG_UNSEEN_NS = 1e6;

/** Destroying a device waits for its work anyway, so this only guards against a hang. */
const DESTROY_WAIT_NS = 10e9;

/** `unknownBuffers` is the number of command buffers that have no recording. */
function unseenWorkOf(recordings: Recording[], unknownBuffers: number): Unseen | undefined {
  const mostNs = recordings.reduce((sum, { mostCopyNs }) => sum + mostCopyNs, source.hostSpans.mostUploadNs);
  source.hostSpans.mostUploadNs = 0;
  if (unknownBuffers > 0) return { reason: DropReason.EncodedEarlier, mostNs: Infinity };
  return mostNs > 0 ? { reason: DropReason.OnlyPasses, mostNs } : undefined;
}

/**
 * Whether a client's submits may wait to be read together. They are lost if the device or the thread ends first, unless
 * the tracer can read them at that moment. So otherwise it takes a limit that the user has chosen. In a page they wait
 * only until the program yields or waits.
 */
export function sharesReads({ acceptsDelay, overhead }: Client, { events }: WatchedGpu): boolean {
  if (host.isWgpuOnMetal) return false;
  if (host.isPage || !acceptsDelay) return host.isPage;
  return (
    (events.canProcess && !host.isNodeWorker) ||
    (overhead !== undefined && overhead.notBeforeNs === undefined)
  );
}

/** Times the submits of one device. */
export class TimedQueue {
  /** The program has destroyed the device, so its loss is no surprise. */
  #destroyed = false;
  readonly #pending: PendingSubmits;
  readonly #reader: ResultReader;
  /** The longest that the submits can take which have come since the last one that was followed. */
  #unfollowedNs = 0;
  #lot: Lot | undefined;

  constructor(
    private readonly gpu: WatchedGpu,
    private readonly device: Device,
    readonly timing: MeasuredTiming,
    readonly state: QueueState,
  ) {
    this.#pending = new PendingSubmits(timing, state);
    const onLost = (): void => void (this.#destroyed || source.noteLoss(state));
    this.#reader = new ResultReader(gpu, device, timing.pool, this.#pending, onLost);
  }

  /** The `webgpu` package refuses any other list of command buffers. */
  get takesOnlyArrays(): boolean {
    return this.gpu.events.canProcess;
  }

  /** The lot of a new encoder. All that are created between two submits share one. */
  lotFor({ detail, overhead }: Client): Lot {
    return overhead && detail >= DISPATCH ? (this.#lot ??= this.timing.sampler.choose(overhead)) : CERTAIN;
  }

  /** Has `submit` submit the program's buffers, perhaps with one more that reads their timestamps back. */
  submit(buffers: object[], submit: (buffers: object[]) => void): void {
    const wanted = source.wantedOf(this.state.gpu);
    const recordings: Recording[] = [];
    let unknown = 0;
    for (const buffer of buffers.length > 1 ? new Set(buffers) : buffers) {
      const recording = commandBuffers.get(buffer);
      if (recording?.timing === this.timing) recordings.push(recording);
      else if (recording === undefined && wanted) unknown++;
    }
    const isAllOwned = (): boolean =>
      unknown === 0 && recordings.every(({ work }) => work.every(({ windows }) => hasOwner(windows)));
    this.#lot = undefined;

    submitInWindows(source.windowTrackers, isAllOwned, () => {
      const submission = new Submission(recordings);
      const unseen = wanted && unseenWorkOf(recordings, unknown);
      const reason = this.#whyUntimed(submission, recordings);
      const queries = reason ? [] : submission.queries;
      const follows = this.#follows(submission, unseen);
      const commands = follows && this.#reader.prepare(queries, this.#mayWait(wanted, queries), host.nowNs());
      const submitNs = host.nowNs();
      submit(commands ? [...buffers, commands] : buffers);
      const submittedNs = host.nowNs();

      for (const buffer of buffers)
        if (typeof buffer === 'object' && buffer) commandBuffers.set(buffer, null);
      for (const recording of recordings) recording.handOver();
      if (reason) this.timing.pool.release(submission.queries);
      const whyUntimed = this.#publishUntimed(recordings, unknown, submitNs);
      if (submission.passes === 0 && whyUntimed) source.noteUntimedSubmit(whyUntimed);
      const hasWork = submission.passes > 0 || unseen !== undefined;
      let waiting: Pending | undefined;
      if (hasWork) {
        const hostNs =
          submission.passes > 0 ? tracingTime.take() + hiddenHostNsOf(submission, this.timing.cost) : 0;
        const pending = this.#pending.add(submission, submitNs, unseen, reason, hostNs);
        if (!follows) this.#finishUnfollowed(pending);
        else if (this.#reader.follow(pending, queries)) waiting = pending;
      }
      this.#coverByWaits(recordings, waiting);
      const activity = hasWork ? Activity.Submit : Activity.Other;
      if (!source.bus.wantsHostSpans) return;
      const [name, use] = [source.definitions.submit, source.usage.submit().encode()];
      source.hostSpans.addHostSpan(name, activity, submitNs, submittedNs, 0, 0, 0, false, 0, 0, use);
    });
  }

  addBuffer(buffer: GpuBuffer): void {
    this.#reader.reads.addBuffer(buffer);
  }

  /** Call this just before the program destroys the device. */
  beforeDestroy(): void {
    const { reads } = this.#reader;
    asTracer(() => reads.cancelProgramMaps());
    reads.poll(host.nowNs() + DESTROY_WAIT_NS);
    this.#destroyed = true;
    if (this.gpu.events.canProcess) reads.giveUp();
  }

  #mayWait(wanted: Client | undefined, queries: readonly number[]): boolean {
    const { pool, needsPriming } = this.timing;
    return (
      wanted !== undefined && sharesReads(wanted, this.gpu) && (!needsPriming || pool.arePrimed(queries))
    );
  }

  #finishUnfollowed(pending: Pending): void {
    pending.results = pending.reason;
    pending.completeNs = host.nowNs() + host.clockStepNs;
    this.#pending.publishFinished();
  }

  /** `waiting` is the submit, if it waits for a later read. */
  #coverByWaits(recordings: Recording[], waiting: Pending | undefined): void {
    const { reads } = this.#reader;
    if (host.isWgpuOnMetal && this.timing.pool.isLow) reads.start();
    reads.coverBy(this.device.queue, waiting);
    for (const { readTargets } of recordings)
      for (const buffer of readTargets) reads.coverBy(buffer, waiting);
  }

  /** Why its timestamps are not read, if they are not. */
  #whyUntimed({ passes, pieces, queries, zones }: Submission, recordings: Recording[]): DropReason {
    if (passes === 0) return DropReason.OnlyPasses;
    if (queries.length === 0) return pieces[0].work.reason;
    const isFull = this.state.pendingZones + zones > recordings[0].wanted.maxPendingZones;
    return isFull || this.#pending.count >= MAX_IN_FLIGHT ? DropReason.Limit : DropReason.None;
  }

  /** Whether the tracer finds out when it has finished. */
  #follows({ passes }: Submission, unseen: Unseen | undefined): boolean {
    this.#unfollowedNs += unseen?.mostNs ?? 0;
    const follows =
      this.#pending.count < MAX_IN_FLIGHT && (passes > 0 || this.#unfollowedNs > LONG_UNSEEN_NS);
    if (follows) this.#unfollowedNs = 0;
    return follows;
  }

  /** `unknown` is the number of buffers that have no recording. Returns the last reason, if there is any. */
  #publishUntimed(recordings: Recording[], unknown: number, submitNs: number): DropReason | undefined {
    let last: DropReason | undefined;
    const publish = (zones: number, reason: DropReason): void => {
      last = reason;
      source.bus.publish(
        encodeRecord(RecordType.UntimedWork, { reason, zones }),
        this.#pending.scope,
        submitNs,
      );
    };
    for (const { untimed } of recordings) untimed?.forEach(publish);
    if (unknown > 0) publish(unknown, DropReason.EncodedEarlier);
    return last;
  }
}
