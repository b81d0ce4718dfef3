import type { AttributeList } from '../../../format/attributes';
import { encodeRecord } from '../../../format/layouts';
import { Activity, AttributeKey, DropReason, RecordType } from '../../../format/records';
import { type Device, OWN_LABEL, TIMESTAMP_BYTES } from '../api';
import { hasOwner } from '../window-marker';
import { submitInWindows } from '../window-tracker';
import { commandBuffers } from './command-encoder';
import { DeferredReads, type Read } from './deferred-reads';
import type { WatchedGpu } from './device';
import { host } from './host';
import { withLateResolve } from './late-resolve';
import { asTracer, ownCalls } from './own-calls';
import type { Block, QueryPool } from './query-pool';
import { type Readback, ReadbackBuffers } from './readback-buffers';
import type { Scope } from './record-bus';
import type { Recording } from './recording';
import { ResultRead, type Results } from './result-read';
import { type QueueState, source } from './source';
import { Submission } from './submission';

/** Each has a buffer of its own, so their number is limited apart from that of their zones. */
const MAX_IN_FLIGHT = 16_384;

/** A submit without a pass is followed to its end only if the work since the last such may take longer than this. */
const LONG_UNSEEN_NS = 1e6;

/** Destroying a device waits for its work anyway, so this only guards against a hang. */
const DESTROY_WAIT_NS = 10e9;

/** The steps to which implementations round timestamps: Dawn's, and that of earlier versions of Chromium. */
const ROUNDING_STEPS = [65_536n, 100_000n];

/** The work of a submit that lies in no timed pass. */
interface Unseen {
  readonly reason: DropReason;
  readonly mostNs: number;
}

interface Pending {
  readonly submission: Submission;
  /** One without a pass has no sequence. It has a number between those of its neighbours. */
  readonly sequence: number;
  readonly submitNs: number;
  readonly unseen: Unseen | undefined;
  /** Why its timestamps are not read, or None. */
  readonly reason: DropReason;
  completeNs: number;
  /** The last time at which it was seen unfinished. */
  stillRunningNs?: number;
  /** Undefined while the GPU has not finished it. */
  results?: Results;
}

const OWN_SPAN = 'gpu-tracer reads timestamps';

function addSpan(name: string, activity: Activity, startNs: number, endNs: number): void {
  source.hostSpans.addHostSpan(source.definitions.name(name), activity, startNs, endNs, 0, 0, 0, false);
}

/** `unknownBuffers` is the number of command buffers that have no recording. */
function unseenWorkOf(recordings: Recording[], unknownBuffers: number): Unseen | undefined {
  const mostNs = recordings.reduce((sum, { mostCopyNs }) => sum + mostCopyNs, source.hostSpans.mostUploadNs);
  source.hostSpans.mostUploadNs = 0;
  if (unknownBuffers > 0) return { reason: DropReason.EncodedEarlier, mostNs: Infinity };
  return mostNs > 0 ? { reason: DropReason.OnlyPasses, mostNs } : undefined;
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

/** Times the submits of one device, and publishes them in order. */
export class TimedQueue {
  /** The program has destroyed the device, so its loss is no surprise. */
  #destroyed = false;
  readonly #scope: Scope;
  readonly #readbacks = new ReadbackBuffers();
  readonly #reads: DeferredReads;
  /** Oldest first. */
  readonly #pending = new Set<Pending>();
  /** The steps of which every timestamp so far was a multiple. */
  #roundingSteps = ROUNDING_STEPS;
  /** The longest that the submits can take which have come since the last one that was followed. */
  #unfollowedNs = 0;

  /** It holds the GPU object, because Dawn crashes if that is collected while a buffer is being mapped. */
  constructor(
    private readonly gpu: WatchedGpu,
    private readonly device: Device,
    readonly pool: QueryPool,
    readonly state: QueueState,
  ) {
    this.#scope = { gpu: state.gpu, session: 0 };
    this.#reads = new DeferredReads(gpu.events.canProcess);
  }

  /** The `webgpu` package refuses any other list of command buffers. */
  get takesOnlyArrays(): boolean {
    return this.gpu.events.canProcess;
  }

  /** Has `submit` submit the program's buffers, with one more that reads their timestamps back. */
  submit(buffers: object[], submit: (buffers: object[]) => void): void {
    const startNs = host.nowNs();
    const recordings = [...new Set(buffers)]
      .flatMap((buffer) => commandBuffers.get(buffer) ?? [])
      .filter(({ pool }) => pool === this.pool);
    const isWanted = source.wantedOf(this.state.gpu) !== undefined;
    const unknown = isWanted ? buffers.filter((buffer) => !commandBuffers.has(buffer)).length : 0;
    const isAllOwned = (): boolean =>
      unknown === 0 && recordings.every(({ work }) => work.every(({ windows }) => hasOwner(windows)));

    submitInWindows(source.windowTrackers, isAllOwned, () => {
      const submission = asTracer(() => new Submission(recordings));
      const unseen = isWanted ? unseenWorkOf(recordings, unknown) : undefined;
      const reason = this.#whyUntimed(submission, recordings);
      const blocks = reason ? [] : submission.blocks;
      const readback =
        this.#follows(submission, unseen) &&
        asTracer(() => this.#readbacks.take(this.device, blocks.length || 1));
      const commands =
        readback && !host.isWgpuOnMetal && asTracer(() => this.#encodeReadback(blocks, readback));
      const submitNs = host.nowNs();
      submit(commands ? [...buffers, commands] : buffers);
      const submittedNs = host.nowNs();

      for (const buffer of buffers) commandBuffers.set(buffer, undefined);
      for (const recording of recordings) recording.releaseSplits();
      if (commands || !readback) for (const recording of recordings) recording.releaseQueries();
      const whyUntimed = this.#publishUntimed(recordings, unknown, submitNs);
      if (submission.passes === 0 && whyUntimed) source.noteUntimedSubmit(whyUntimed);
      const hasWork = submission.passes > 0 || unseen !== undefined;
      if (hasWork) {
        const pending = this.#addPending({ submission, submitNs, unseen, reason });
        if (readback) this.#reads.add(this.#readOf(pending, readback, recordings));
        else this.#complete(pending, reason);
      }
      if (host.isWgpuOnMetal && this.pool.isLow) this.#reads.start();
      this.#reads.coverBy(this.device.queue);
      for (const { readTargets } of recordings) for (const buffer of readTargets) this.#reads.coverBy(buffer);

      if (readback) addSpan(OWN_SPAN, Activity.Tracer, startNs, submitNs);
      addSpan('submit', hasWork ? Activity.Submit : Activity.Other, submitNs, submittedNs);
      if (readback) addSpan(OWN_SPAN, Activity.Tracer, submittedNs, host.nowNs());
    });
  }

  /** Call this just before the program destroys the device. */
  beforeDestroy(): void {
    this.#reads.poll(host.nowNs() + DESTROY_WAIT_NS);
    this.#destroyed = true;
    if (this.gpu.events.canProcess) this.#reads.giveUp();
  }

  #addPending(submit: Pick<Pending, 'submission' | 'submitNs' | 'unseen' | 'reason'>): Pending {
    const { passes, zones } = submit.submission;
    const sequence = passes > 0 ? (this.state.lastSequence = source.sequence++) : source.sequence - 0.5;
    const pending = { ...submit, sequence, completeNs: submit.submitNs };
    this.#pending.add(pending);
    this.state.oldestPending = Math.min(this.state.oldestPending, pending.sequence);
    if (!submit.reason) this.state.pendingZones += zones;
    return pending;
  }

  #readOf(pending: Pending, readback: Readback, recordings: Recording[]): Read {
    const read = new ResultRead(this.#readbacks, readback, this.gpu.events, (results, isLost) => {
      this.state.lost ||= isLost && !this.#destroyed;
      pending.stillRunningNs = read.stillRunningNs;
      this.#complete(pending, results);
    });
    if (!host.isWgpuOnMetal) return read;
    return withLateResolve(read, this.device, () => {
      this.device.queue.submit([
        this.#encodeReadback(pending.reason ? [] : pending.submission.blocks, readback),
      ]);
      for (const recording of recordings) recording.releaseQueries();
    });
  }

  /** Why its timestamps are not read, if they are not. */
  #whyUntimed({ passes, blocks, zones }: Submission, recordings: Recording[]): DropReason {
    if (passes === 0) return DropReason.OnlyPasses;
    if (blocks.length === 0) return recordings.flatMap(({ work }) => work)[0].reason;
    const isFull = this.state.pendingZones + zones > recordings[0].wanted.maxPendingZones;
    return isFull || this.#pending.size >= MAX_IN_FLIGHT ? DropReason.Limit : DropReason.None;
  }

  /** Whether the tracer finds out when it has finished. */
  #follows({ passes }: Submission, unseen: Unseen | undefined): boolean {
    this.#unfollowedNs += unseen?.mostNs ?? 0;
    const follows = this.#pending.size < MAX_IN_FLIGHT && (passes > 0 || this.#unfollowedNs > LONG_UNSEEN_NS);
    if (follows) this.#unfollowedNs = 0;
    return follows;
  }

  #encodeReadback(blocks: readonly Block[], { buffer }: Readback): object {
    const encoder = this.device.createCommandEncoder({ label: OWN_LABEL });
    // Without timestamps, the buffer only shows when the work has finished.
    if (blocks.length === 0) encoder.copyBufferToBuffer(this.pool.buffer, 0, buffer, 0, TIMESTAMP_BYTES);
    else this.pool.encodeReadback(encoder, blocks, buffer);
    return encoder.finish();
  }

  /** `unknown` is the number of buffers that have no recording. Returns the last reason, if there is any. */
  #publishUntimed(recordings: Recording[], unknown: number, submitNs: number): DropReason | undefined {
    const counts = recordings.flatMap(({ untimed }) => [...untimed]);
    if (unknown > 0) counts.push([DropReason.EncodedEarlier, unknown]);
    for (const [reason, zones] of counts)
      source.bus.publish(encodeRecord(RecordType.UntimedWork, { reason, zones }), this.#scope, submitNs);
    return counts.at(-1)?.[0];
  }

  #complete(completed: Pending, results: Results): void {
    completed.results = results;
    completed.completeNs = host.nowNs() + host.clockStepNs;
    this.state.oldestPending = Infinity;
    for (const pending of this.#pending) {
      if (pending.results === undefined) {
        this.state.oldestPending = pending.sequence;
        break;
      }
      this.#pending.delete(pending);
      if (pending.submission.passes === 0) this.#publishUnseen(pending);
      else this.#publish(pending, pending.reason || pending.results);
    }
    for (const listener of [...source.onProgress]) listener();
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
    source.bus.publish(record, this.#scope, submitNs);
  }

  #publish(pending: Pending, results: Results): void {
    const { submission, sequence, submitNs, completeNs } = pending;
    if (!pending.reason) this.state.pendingZones -= submission.zones;
    if (typeof results !== 'number') this.pool.clearStale(submission.blocks, results);
    const roundingNs = typeof results === 'number' ? 0 : this.#roundingOf(submission, results);
    const { ticks, events } = submission.encodeEvents(results, roundingNs > 0);
    // Rounding can make work look longer than the time for which the host waited.
    const untilCompleteNs = completeNs - submitNs + roundingNs;
    const fields = {
      queue: this.state.id,
      sequence,
      detail: submission.detail,
      submitNs,
      untilCompleteNs,
      ticks,
    };
    const attributes: AttributeList = [
      [AttributeKey.Timestamps, 2 * submission.passes],
      [AttributeKey.HostTime, Math.round(ownCalls.unreportedNs)],
      [AttributeKey.Rounding, roundingNs || undefined],
      ...unseenAttributes(pending),
    ];
    ownCalls.unreportedNs = 0;
    source.bus.publish(
      encodeRecord(RecordType.Submission, fields, attributes, events),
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
