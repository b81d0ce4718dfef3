// What the timestamps between its draws added to a render pass, on a driver where a probe cannot tell. The runs of the
// same pass that had none show it.

import { LazyMap } from '../../../util/lazy-map';
import { sum } from '../../../util/sum';
import type { Submission, Times } from './submission';

/** A pass is compared with the median of its latest runs without such timestamps. */
const KEPT_RUNS = 5;
const LEAST_RUNS = 3;
/** Runs are alike if their counts of draws differ by no more than this share. */
const ALIKE = 0.1;
/** What a pass takes beyond this for each draw is the program's own slow run. SwiftShader takes up to about 15 µs. */
const MOST_NS_PER_DRAW = 25_000;

export class DrawTimestampCost {
  /** By the name of the pass. */
  readonly #plainRuns = new LazyMap<number, { draws: number; ns: number }[]>(() => []);

  /** Takes each submission in turn, and returns what was added to it. That is 0 for a pass with too few runs to compare. */
  measure({ pieces }: Submission, { spans, drawSpans }: Times, nsPerTick: number): number {
    let addedNs = 0;
    pieces.forEach(({ work }, index) => {
      const { begin, end } = spans[index];
      if (!work.draws?.length || begin.reason) return;
      const draws = sum(work.draws.map(({ count }) => count));
      const ns = (end.ticks - begin.ticks) * nsPerTick;
      const runs = this.#plainRuns.of(work.names.at(0)?.id ?? -1);
      if (!drawSpans[index]) {
        if (runs.push({ draws, ns }) > KEPT_RUNS) runs.shift();
        return;
      }
      const alikeNs = runs.flatMap((run) => (Math.abs(run.draws - draws) <= ALIKE * draws ? run.ns : []));
      if (alikeNs.length < LEAST_RUNS) return;
      const plainNs = alikeNs.sort((a, b) => a - b)[alikeNs.length >> 1];
      addedNs += Math.min(Math.max(0, ns - plainNs), MOST_NS_PER_DRAW * draws);
    });
    return Math.round(addedNs);
  }
}
