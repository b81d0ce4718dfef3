// What it cost to time one submission by queries, from what it holds and from what the device's probe found.

import type { PassCost } from './cost-probe';
import type { Lesson } from './detail-sampler';
import type { Submission, Times } from './submission';

/** What the tracer's own code takes for a further zone, roughly. It only divides the host time that is measured. */
const OWN_NS_PER_ZONE = 2000;

/** Roughly what it costs to time one more dispatch. */
export const zoneCostOf = ({ pairHostNs, partHostNs, insideNs, betweenNs }: PassCost): number =>
  OWN_NS_PER_ZONE + pairHostNs + partHostNs + insideNs + betweenNs;

/** The host time that WebGPU spends on its timestamps in the program's own calls, where the wrappers cannot see it. */
export function hiddenHostNsOf({ pairs, parts }: Submission, { pairHostNs, partHostNs }: PassCost): number {
  return Math.round(pairs * pairHostNs + parts * partHostNs);
}

/** What timestamps added to its time. The time between the parts of a pass is measured, and the rest is `cost`'s. */
export function gpuNsOf(
  { pieces }: Submission,
  { spans, drawSpans }: Times,
  nsPerTick: number,
  cost: Pick<PassCost, 'insideNs' | 'betweenNs'>,
): number {
  let ns = 0;
  spans.forEach(({ begin, end }, index) => {
    if (begin.reason) return;
    ns += Math.min(cost.insideNs, (end.ticks - begin.ticks) * nsPerTick);
    for (const draw of drawSpans[index] ?? [])
      ns += Math.min(cost.insideNs, (draw.end.ticks - draw.begin.ticks) * nsPerTick);
    const before = index > 0 ? spans[index - 1].end : undefined;
    if (!before || before.reason) return;
    const gapNs = Math.max(0, begin.ticks - before.ticks) * nsPerTick;
    ns += pieces[index].work.continues ? gapNs : Math.min(gapNs, cost.betweenNs);
  });
  return Math.round(ns);
}

export function lessonOf(
  submission: Submission,
  measured: Pick<Lesson, 'submitNs' | 'busyNs' | 'spentNs'>,
  cost: PassCost,
): Lesson {
  const { count, chosenCount, chosenPasses, chosenParts, chosenSplittingNs } = submission;
  const zoneNs = zoneCostOf(cost);
  const chosenNs = chosenSplittingNs + chosenParts * zoneNs + chosenPasses * (zoneNs - cost.partHostNs);
  const { submitNs, busyNs, spentNs } = measured;
  return {
    submitNs,
    busyNs,
    spentNs: Math.max(spentNs, chosenNs),
    chosenNs,
    chosenZones: chosenCount,
    zones: count,
  };
}
