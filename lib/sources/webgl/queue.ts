// What a context is in a trace: a device with one queue. It publishes its submissions in order, as their results arrive.

import { encodeRecord } from '../../format/layouts';
import { AttributeKey, DropReason, RecordType } from '../../format/records';
import { BARRIER } from '../webgpu/details';
import { publishDevice } from '../webgpu/queries/device-records';
import { host } from '../webgpu/queries/host';
import { asTracer } from '../webgpu/queries/own-calls';
import { EVERYONE } from '../webgpu/queries/record-bus';
import { source } from '../webgpu/queries/source';
import { BoundaryCost } from './boundary-cost';
import { encodeSubmission, encodeUntimed } from './encode-submission';
import { Grain } from './frame-lots';
import type { Submission } from './submission';

/** Each timer wakes the thread, so there are few while animation frames poll anyway. */
const [POLL_MS, POLL_IN_ANIMATION_MS] = [4, 50];
/** Roughly what a query costs the browser's GPU process, which a page cannot measure. Only the sampling goes by it. */
const [QUERY_NS, QUERY_ON_SOFTWARE_NS] = [30_000, 100_000];
const SOFTWARE = /swiftshader|llvmpipe|softpipe|software|basic render/i;
const WHY_NO_COST = "it is paid in the browser's GPU process";

/** "ANGLE (NVIDIA, Vulkan 1.4 (NVIDIA H100 (0x2330)), NVIDIA)" gives "NVIDIA H100". */
function nameOfRenderer(renderer: string): string {
  const inAngle = /^ANGLE \([^,]*, (.*), [^,]*\)$/.exec(renderer)?.[1] ?? renderer;
  return inAngle.replace(/^Vulkan [\d.]+ \((.*)\)$/, '$1').replace(/ \(0x\w+\)/, '');
}

/** Those that wait for results. */
const waiting = new Set<Queue>();
let isPollScheduled = false;
let isAnimating = false;

export function pollQueues(): void {
  for (const queue of waiting) queue.poll();
}

export function pollInAnimationFrame(): void {
  isAnimating = true;
  pollQueues();
}

function schedulePoll(): void {
  if (isPollScheduled || waiting.size === 0) return;
  const ms = isAnimating && source.onProgress.size === 0 ? POLL_IN_ANIMATION_MS : POLL_MS;
  [isPollScheduled, isAnimating] = [true, false];
  host.backgroundTimeout(() => {
    isPollScheduled = false;
    pollQueues();
    schedulePoll();
  }, ms);
}

export class Queue {
  readonly #state = source.addQueue(0);
  readonly #queryNs: number;
  readonly #boundaries = new BoundaryCost();
  /** Those that have ended, oldest first. */
  readonly #pending: { submission: Submission; zones: number }[] = [];
  #open: Submission | undefined;

  constructor(renderer: string) {
    const { id } = this.#state;
    const isSoftware = SOFTWARE.test(renderer);
    this.#queryNs = isSoftware ? QUERY_ON_SOFTWARE_NS : QUERY_NS;
    publishDevice(this.#state, {
      name: nameOfRenderer(renderer),
      driver: 'WebGL timer queries',
      api: 'WebGL',
      nsPerTick: 1,
      trait: 'timesOnlyDurations',
      isSoftware,
      queueName: id > 1 ? `WebGL context ${id}` : 'WebGL context',
      cost: [AttributeKey.WhyNoTimestampCost, WHY_NO_COST],
    });
  }

  begin(submission: Submission): void {
    const state = this.#state;
    this.#open = submission;
    state.lastSequence = submission.sequence;
    state.oldestPending = Math.min(state.oldestPending, submission.sequence);
    state.pendingZones++;
  }

  end(submission: Submission): void {
    const { zones, lot, stretches, readings, wanted } = submission;
    const state = this.#state;
    this.#open = undefined;
    state.pendingZones--;
    if (state.pendingZones + zones > wanted.maxPendingZones) submission.reason ||= DropReason.Limit;
    if (submission.reason) stretches.length = 0;
    else lot.passesNs += (stretches.length - 1) * this.#queryNs;
    if (lot.grain === Grain.Draw)
      lot.drawsNs += Math.max(0, readings.length - stretches.length) * this.#queryNs;
    state.pendingZones += zones;
    this.#pending.push({ submission, zones });
    waiting.add(this);
    if (submission.reason) this.#publishRead();
    schedulePoll();
  }

  poll(): void {
    asTracer(() => {
      for (const timer of new Set(this.#pending.map(({ submission }) => submission.timer))) timer?.poll();
      this.#publishRead();
    });
  }

  #publishRead(): void {
    const pending = this.#pending;
    const unread = pending.findIndex(({ submission }) => !submission.isRead);
    if (unread < 0) waiting.delete(this);
    if (unread === 0) return;
    const read = pending.splice(0, unread < 0 ? Infinity : unread);
    this.#state.oldestPending = (pending.at(0)?.submission ?? this.#open)?.sequence ?? Infinity;
    for (const { submission, zones } of read) this.#publish(submission, zones);
    for (const listener of [...source.onProgress]) listener();
  }

  #publish(submission: Submission, zones: number): void {
    const { sequence, submitNs, wanted, lot, timer, readings, hostNs } = submission;
    const { detail } = wanted;
    const reason = submission.reason || timer!.whySpoiled(submission.spoilings);
    const untilCompleteNs = host.nowNs() + host.clockStepNs - submitNs;
    this.#state.pendingZones -= zones;
    if (reason === DropReason.ContextLost) source.noteLoss(this.#state);
    const timed = reason ? undefined : encodeSubmission(submission, this.#boundaries);
    lot.drawsNs += timed?.addedNs ?? 0;
    const ticks = timed && { base: BigInt(submitNs), span: timed.spanNs };
    const record = encodeRecord(
      RecordType.Submission,
      { queue: this.#state.id, sequence, detail, submitNs, untilCompleteNs, ticks },
      [
        [AttributeKey.Timestamps, 2 * readings.length],
        [AttributeKey.GpuTime, timed?.addedNs || undefined],
        [AttributeKey.HostTime, hostNs],
        [AttributeKey.Chance, timed && detail >= BARRIER ? Math.ceil(lot.chance * 1e6) : undefined],
      ],
      timed?.events ?? encodeUntimed(reason),
    );
    source.bus.publish(record, EVERYONE, submitNs);
    if (reason && zones > 1)
      source.bus.publish(
        encodeRecord(RecordType.UntimedWork, { reason, zones: zones - 1 }),
        EVERYONE,
        submitNs,
      );
  }
}
