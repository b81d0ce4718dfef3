import { sum } from '../../util/sum';
import type { Batch } from '../../model/batch';
import type { ProcessInfo } from '../../model/catalog';
import type { Columns } from '../../model/columns';
import { memoize } from '../../util/memoize';

/** A count of runs and the sum of their times. */
export class Tally {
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
  latest = { number: 0, submitNs: 0, held: new Map<Tally, Tally>() };

  releaseHeld(): void {
    for (const [tally, { count, ns }] of this.latest.held) tally.add(count, ns);
    this.latest.held.clear();
  }
}

/** Adds up the work of the whole frames of a trace: that which a process submitted between its first and last mark. */
export class WholeFrames {
  readonly #all: ProcessMarks[] = [];
  readonly #marks = memoize<ProcessInfo, ProcessMarks>(() => {
    const marks = new ProcessMarks();
    this.#all.push(marks);
    return marks;
  });

  /** Of all processes together. */
  get count(): number {
    return sum(this.#all.map(({ count }) => Math.max(0, count - 1)));
  }

  /** Call it before the batch's zones are added. */
  addMarks(batch: Batch): void {
    for (const mark of batch.marks) {
      if (mark.type !== 'frame') continue;
      const marks = this.#marks(mark.process);
      marks.count++;
      marks.firstNs = Math.min(marks.firstNs, mark.timeNs);
      marks.lastNs = Math.max(marks.lastNs, mark.timeNs);
    }
  }

  /** Adds one run to `tally`, if its zone lies in a whole frame. That may happen as late as in finish(). */
  add(tally: Tally, ns: number, process: ProcessInfo, columns: Columns, row: number): void {
    const [number, submitNs] = [columns.frame[row], columns.submitNs[row]];
    if (number === 0) return;
    const marks = this.#marks(process);
    if (submitNs < marks.firstNs) return;
    const { latest } = marks;
    if (submitNs < marks.lastNs || number < latest.number) return tally.add(1, ns);
    if (number > latest.number) marks.releaseHeld();
    latest.number = number;
    latest.submitNs = submitNs;
    if (!latest.held.has(tally)) latest.held.set(tally, new Tally());
    latest.held.get(tally)!.add(1, ns);
  }

  finish(): void {
    for (const marks of this.#all) if (marks.latest.submitNs < marks.lastNs) marks.releaseHeld();
  }
}
