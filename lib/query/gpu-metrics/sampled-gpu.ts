// The samples of one GPU and the runs on it come in any order, so both are held for a while, and then fitted stretch by
// stretch.

import type { GpuMetricsMark } from '../../model/catalog';
import { LazyMap } from '../../util/lazy-map';
import { sum } from '../../util/sum';
import { alignBursts } from './bursts';
import { type ClockOffset, measureOffset, searchRangeOf } from './clock-offset';
import { type Columns, columnsOf } from './columns';
import { Overlaps } from './overlaps';
import { Rates } from './rates';
import type { RowSums } from './row-sums';
import { sampleWeightsOf } from './sample-weights';
import { Flaw, type Sharing, sharingOf } from './sharing';
import { type Run, Stretch } from './stretch';

/** Clocks drift little in this time. */
const STRETCH_NS = 2e9;
/** A run that comes later than this after its samples gets no figures. */
const [MAX_HELD_NS, MAX_HELD_RUNS, MAX_HELD_BLOCKS] = [30e9, 300_000, 5000];

export class SampledGpu {
  /** The first of its marks. */
  first: GpuMetricsMark | undefined;
  sampledNs = 0;
  lost = 0;
  cpuNs = 0;
  foreignNs = 0;
  /** That of the stretch with the most work. */
  clock: (ClockOffset & { busyNs: number }) | undefined;

  readonly #blocks: GpuMetricsMark[] = [];
  #runs: Run[] = [];
  /** Of all the runs so far. Before and after them, work of the program may have been left out of the trace. */
  #firstNs = Infinity;
  #lastNs = -Infinity;
  #wasHeavy = false;

  constructor(private readonly sumsOf: (row: object) => RowSums) {}

  /** `hasStart`: the program did no work before the first that is read. */
  addSamples(mark: GpuMetricsMark, hasStart: boolean): void {
    this.first ??= mark;
    if (hasStart) this.#firstNs = -Infinity;
    this.sampledNs += mark.endNs - mark.timeNs;
    this.lost += mark.lost;
    this.cpuNs += mark.cpuNs;
    const held = this.#blocks.push(mark);
    if (mark.endNs - this.#blocks[0].timeNs > MAX_HELD_NS || held > MAX_HELD_BLOCKS) this.#fitOldest();
  }

  addRun(run: Run): void {
    this.#firstNs = Math.min(this.#firstNs, run.startNs);
    this.#lastNs = Math.max(this.#lastNs, run.endNs);
    if (this.#runs.push(run) <= MAX_HELD_RUNS) return;
    while (this.#runs.length > MAX_HELD_RUNS / 2 && this.#blocks.length > 0) this.#fitOldest();
    this.#runs = this.#runs.slice(-MAX_HELD_RUNS / 2);
  }

  finish(): void {
    while (this.#blocks.length > 0) this.#fitOldest();
    this.#runs = [];
  }

  #fitOldest(): void {
    const all = this.#blocks;
    const [{ timeNs: fromNs }, count] = [
      all[0],
      all.findIndex(({ timeNs }) => timeNs > all[0].timeNs + STRETCH_NS),
    ];
    // A short rest would show too little by itself.
    const isLast = count < 0 || all.at(-1)!.endNs - all[count].timeNs < STRETCH_NS / 2;
    const blocks = all.splice(0, isLast ? all.length : count);
    const toNs = blocks.at(-1)!.endNs;
    const runs = this.#runs.filter(
      (run) => run.startNs < toNs + slackOf(run) && run.endNs > fromNs - slackOf(run),
    );
    this.#runs = this.#runs.filter((run) => run.endNs > toNs - slackOf(run));
    if (runs.length === 0) return;
    runs.sort((a, b) => a.startNs - b.startNs);
    const slackNs = slackOf(runs[0]);
    const stretch = new Stretch(blocks, runs, this.#firstNs - slackNs, this.#lastNs + slackNs);
    if (stretch.length > 0) this.#fit(alignBursts(stretch));
  }

  #fit(stretch: Stretch): void {
    const columns = columnsOf(stretch.runs);
    const { offsetNs, errorNs } = measureOffset(stretch, columns);
    const [overlaps, ...shifted] = [0, -errorNs, errorNs].map(
      (ns) => new Overlaps(stretch, columns, offsetNs + ns),
    );
    const sharing = sharingOf(stretch, overlaps, errorNs, this.#wasHeavy);
    const busyNs = sum(overlaps.busyNs);
    if (busyNs > (this.clock?.busyNs ?? 0)) this.clock = { offsetNs, errorNs, busyNs };
    this.#wasHeavy = sharing.isHeavy;
    this.foreignNs += sharing.foreignNs;

    const rates = new Rates(stretch, overlaps, shifted, sampleWeightsOf(stretch, overlaps, sharing));
    for (const [row, { allNs, usableNs, runs }] of this.#timesOf(stretch, columns, overlaps, sharing)) {
      if (runs === 0) continue;
      const fittedNs = allNs.map((ns, column) => (usableNs[column] > 0 ? ns : 0));
      const totalNs = sum(fittedNs);
      const mix = fittedNs.map((ns) => ns / totalNs);
      this.sumsOf(row).addRates(rates.of(mix, sum(usableNs), runs), totalNs, stretch.peakGbPerSecond);
    }
  }

  /**
   * Counts each run's time as usable or flawed. For each row it returns its time in each column: that for which its sound
   * runs stand, and that of the `runs` that have usable samples.
   */
  #timesOf(
    stretch: Stretch,
    { ofRuns, rows: rowsOfColumns }: Columns,
    overlaps: Overlaps,
    { flaws, isUsable }: Sharing,
  ): Map<object, { allNs: Float64Array; usableNs: Float64Array; runs: number }> {
    const times = new LazyMap((_: object) => ({
      allNs: new Float64Array(rowsOfColumns.length),
      usableNs: new Float64Array(rowsOfColumns.length),
      runs: 0,
    }));
    stretch.runs.forEach(({ rows, weight }, run) => {
      let [ns, usableNs] = [0, 0];
      overlaps.eachPartOf(run, (sample, partNs) => {
        ns += partNs;
        if (isUsable[sample]) usableNs += partNs;
      });
      const [column, flaw] = [ofRuns[run], flaws[run]];
      for (const row of rows) {
        const sums = this.sumsOf(row);
        if (flaw === Flaw.Shared)
          [sums.sharedRuns, sums.sharedNs] = [sums.sharedRuns + weight, sums.sharedNs + weight * ns];
        if (flaw === Flaw.Concurrent) sums.concurrentNs += weight * ns;
        if (rowsOfColumns[column].length === 0 || (usableNs === 0 && flaw !== Flaw.None)) continue;
        const own = times.of(row);
        own.allNs[column] += weight * ns;
        if (usableNs === 0) continue;
        sums.sampledNs += weight * usableNs;
        sums.sampledRuns++;
        own.usableNs[column] += ns;
        own.runs++;
      }
    });
    return times;
  }
}

const slackOf = ({ clockErrorNs }: Run): number => searchRangeOf(clockErrorNs);
