import type { Batch } from '../../query/batch';
import type { ProcessInfo } from '../../model/catalog';
import { FrameSpan } from '../../query/frames/frame-span';
import { LazyMap } from '../../util/lazy-map';
import type { Amount } from './input';

/** When some work was submitted. Its `frame` is 0 before the first mark, even where a coarse clock gives both one time. */
interface Submitted {
  process: ProcessInfo;
  submitNs: number;
  frame?: number;
}

export const noRuns = (): Amount => ({ count: 0, ns: 0 });

/** Adds up the work of the whole frames of a trace: that which a process submitted between its first and last mark. */
export class WholeFrames {
  /** Of all processes together. */
  count = 0;
  readonly #marks = new LazyMap((_: ProcessInfo) => ({
    span: new FrameSpan(),
    /** The work since the last mark is held back, because its frame may never end. */
    held: new Map<Amount, Amount>(),
  }));

  /** Call it before the batch's zones are added. */
  addMarks(batch: Batch): void {
    for (const mark of batch.marks) {
      if (mark.type !== 'frame') continue;
      const { span, held } = this.#marks.of(mark.process);
      const before = span.count;
      span.add(mark);
      this.count += span.count - before;
      for (const [runs, { count, ns }] of mark.followsPause ? [] : held) {
        runs.count += count;
        runs.ns += ns;
      }
      held.clear();
    }
  }

  /** Adds one run to `runs`, if it lies in a whole frame. That may happen as late as with the last batch's marks. */
  add(runs: Amount, ns: number, { process, frame, submitNs }: Submitted): void {
    if (frame === 0) return;
    const { span, held } = this.#marks.of(process);
    const { firstNs, lastNs } = span;
    if (submitNs < firstNs || span.isPausedAt(submitNs)) return;
    if (submitNs >= lastNs && !held.has(runs)) held.set(runs, noRuns());
    const sum = submitNs < lastNs ? runs : held.get(runs)!;
    sum.count++;
    sum.ns += ns;
  }
}
