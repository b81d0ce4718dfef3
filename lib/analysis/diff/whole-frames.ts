import type { Batch } from '../../model/batch';
import type { ProcessInfo } from '../../model/catalog';
import type { ZoneRow } from '../../query/zone-row';
import { LazyMap } from '../../util/lazy-map';
import { sum } from '../../util/sum';

/** A count of runs and the sum of their times. */
export class RunSum {
  count = 0;
  ns = 0;

  add(count: number, ns: number): void {
    this.count += count;
    this.ns += ns;
  }
}

class ProcessMarks {
  count = 0;
  firstNs = Infinity;
  lastNs = -Infinity;
  /** The latest frame that has work. Its work is held back, because the frame may never end. */
  latest = { number: 0, submitNs: 0, held: new Map<RunSum, RunSum>() };

  releaseHeld(): void {
    for (const [runs, { count, ns }] of this.latest.held) runs.add(count, ns);
    this.latest.held.clear();
  }
}

/** Adds up the work of the whole frames of a trace: that which a process submitted between its first and last mark. */
export class WholeFrames {
  readonly #marks = new LazyMap<ProcessInfo, ProcessMarks>(() => new ProcessMarks());

  /** Of all processes together. */
  get count(): number {
    return sum([...this.#marks.values()].map(({ count }) => Math.max(0, count - 1)));
  }

  /** Call it before the batch's zones are added. */
  addMarks(batch: Batch): void {
    for (const mark of batch.marks) {
      if (mark.type !== 'frame') continue;
      const marks = this.#marks.of(mark.process);
      marks.count++;
      marks.firstNs = Math.min(marks.firstNs, mark.timeNs);
      marks.lastNs = Math.max(marks.lastNs, mark.timeNs);
    }
  }

  /** Adds one run to `runs`, if its zone lies in a whole frame. That may happen as late as in finish(). */
  add(runs: RunSum, ns: number, { process, frame: number, submitNs }: ZoneRow): void {
    if (number === 0) return;
    const marks = this.#marks.of(process);
    if (submitNs < marks.firstNs) return;
    const { latest } = marks;
    if (submitNs < marks.lastNs || number < latest.number) return runs.add(1, ns);
    if (number > latest.number) marks.releaseHeld();
    latest.number = number;
    latest.submitNs = submitNs;
    if (!latest.held.has(runs)) latest.held.set(runs, new RunSum());
    latest.held.get(runs)!.add(1, ns);
  }

  finish(): void {
    for (const marks of this.#marks.values()) if (marks.latest.submitNs < marks.lastNs) marks.releaseHeld();
  }
}
