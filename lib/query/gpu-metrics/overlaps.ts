import type { SparseEquations } from '../../stats/least-squares';
import { type Columns, IDLE } from './columns';
import type { Stretch } from './stretch';

/** For each sample, how many ns of it the runs of each column took, if their times are moved by `offsetNs`. */
export class Overlaps implements SparseEquations {
  readonly unknowns: number;
  readonly starts = [0];
  readonly columns: number[] = [];
  readonly factors: number[] = [];
  /** For each sample: the time in which any run went on, in which one of unknown work did, and that kernels had at once. */
  readonly busyNs: Float64Array;
  readonly unknownNs: Float64Array;
  readonly concurrentNs: Float64Array;
  /** For each run, the first sample that it overlaps and the last, or -1. */
  readonly firstSamples: Int32Array;
  readonly lastSamples: Int32Array;

  constructor(
    private readonly stretch: Stretch,
    { ofRuns, rows }: Columns,
    readonly offsetNs: number,
  ) {
    const { runs, length } = stretch;
    this.unknowns = rows.length;
    [this.busyNs, this.unknownNs, this.concurrentNs] = [0, 1, 2].map(() => new Float64Array(length));
    [this.firstSamples, this.lastSamples] = [0, 1].map(() => new Int32Array(runs.length).fill(-1));
    /** Where each column has its entry. One from before the current sample's first is stale. */
    const entries = new Int32Array(rows.length).fill(-1);
    const open: number[] = [];
    for (let sample = 0, next = 0; sample < length; sample++) {
      const [fromNs, toNs] = [stretch.startsNs[sample] - offsetNs, stretch.endsNs[sample] - offsetNs];
      while (next < runs.length && runs[next].startNs < toNs) open.push(next++);
      let [busyUntilNs, kernelsUntilNs, stillOpen] = [fromNs, fromNs, 0];
      for (const index of open) {
        const run = runs[index];
        if (run.endNs > toNs) open[stillOpen++] = index;
        const startNs = Math.max(run.startNs, fromNs);
        const endNs = Math.min(run.endNs, toNs);
        if (endNs <= startNs) continue;
        if (this.firstSamples[index] < 0) this.firstSamples[index] = sample;
        this.lastSamples[index] = sample;

        const column = ofRuns[index];
        if (entries[column] < this.starts[sample]) entries[column] = this.#addEntry(column, 0);
        this.factors[entries[column]] += endNs - startNs;
        this.busyNs[sample] += Math.max(0, endNs - Math.max(startNs, busyUntilNs));
        busyUntilNs = Math.max(busyUntilNs, endNs);
        if (run.role === 'unknown') this.unknownNs[sample] += endNs - startNs;
        if (run.role !== 'kernel' && run.role !== 'copy') continue;
        this.concurrentNs[sample] += Math.max(0, Math.min(endNs, kernelsUntilNs) - startNs);
        kernelsUntilNs = Math.max(kernelsUntilNs, endNs);
      }
      open.length = stillOpen;
      this.#addEntry(IDLE, toNs - fromNs - this.busyNs[sample]);
      this.starts.push(this.columns.length);
    }
  }

  /** Visits the samples that a run overlaps, with its time in each. */
  eachPartOf(run: number, visit: (sample: number, ns: number) => void): void {
    const { runs, startsNs, endsNs } = this.stretch;
    const [startNs, endNs] = [runs[run].startNs + this.offsetNs, runs[run].endNs + this.offsetNs];
    for (let sample = Math.max(0, this.firstSamples[run]); sample <= this.lastSamples[run]; sample++)
      visit(sample, Math.min(endNs, endsNs[sample]) - Math.max(startNs, startsNs[sample]));
  }

  #addEntry(column: number, ns: number): number {
    this.factors.push(ns);
    return this.columns.push(column) - 1;
  }
}
