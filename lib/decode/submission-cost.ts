import type { Attributes } from '../format/attributes';
import { AttributeKey, LONGEST_ACTIVE_GAP_NS } from '../format/records';
import type { QueueCost } from '../model/catalog';

/** What tracing has added to one submission's time, and what it took on the host to get that submitted. */
export interface SubmissionCost {
  readonly gpuNs: number;
  readonly hostNs: number;
}

export function costOf({ timestampNs = 0 }: QueueCost, attributes: Attributes): SubmissionCost {
  // The first timestamp lies before the time that it begins.
  const timestamps = Math.max(0, (attributes.number(AttributeKey.Timestamps) ?? 0) - 1);
  const gpuNs =
    attributes.number(AttributeKey.GpuTime) ??
    timestamps * timestampNs + (attributes.number(AttributeKey.LostOverlap) ?? 0);
  return { gpuNs, hostNs: attributes.number(AttributeKey.HostTime) ?? 0 };
}

/** Adds what a submission's attributes say of its cost to the total of its queue. */
export function addCost(cost: QueueCost, attributes: Attributes, submitNs: number, completeNs: number): void {
  const gpuNs = attributes.number(AttributeKey.GpuTime);
  if (gpuNs !== undefined) cost.gpuNs = (cost.gpuNs ?? 0) + gpuNs;
  cost.timestamps += attributes.number(AttributeKey.Timestamps) ?? 0;
  cost.lostOverlapNs += attributes.number(AttributeKey.LostOverlap) ?? 0;
  cost.mostLostOverlapNs += attributes.number(AttributeKey.MostLostOverlap) ?? 0;
  cost.submissions++;
  cost.hostNs += attributes.number(AttributeKey.HostTime) ?? 0;
  cost.libraryNs += attributes.number(AttributeKey.LibraryTime) ?? 0;
  cost.backgroundNs += attributes.number(AttributeKey.BackgroundTime) ?? 0;
  cost.sampled ||= attributes.number(AttributeKey.Chance) !== undefined;
  cost.firstSubmitNs = Math.min(cost.firstSubmitNs, submitNs);
  cost.lastCompleteNs = Math.max(cost.lastCompleteNs, completeNs);
}

/** Works out by how much tracing has slowed one process. */
export class SlowdownMeter {
  /** The end of its work so far, on all its queues. */
  #reachedNs = NaN;

  /** The host's cost counts only as far as the GPU had to wait for this submission. */
  add(queue: QueueCost, { gpuNs, hostNs }: SubmissionCost, startNs: number, endNs: number): void {
    const reachedNs = Number.isNaN(this.#reachedNs) ? startNs : this.#reachedNs;
    const gapNs = Math.max(0, startNs - reachedNs);
    const busyNs = Math.max(0, endNs - Math.max(startNs, reachedNs));
    const waitedNs = Math.min(gapNs, hostNs);
    this.#reachedNs = Math.max(reachedNs, endNs);
    const slowdown = queue.sampled ? queue.limited : queue.inFull;
    slowdown.activeNs += busyNs + Math.min(gapNs, LONGEST_ACTIVE_GAP_NS + waitedNs);
    slowdown.delayNs += Math.min(busyNs, gpuNs) + waitedNs;
  }
}
