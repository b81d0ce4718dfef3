import type { Batch } from '../query/batch';
import type { CounterInfo } from '../model/catalog';
import { IntervalSet } from '../stats/interval-set';

/** The summary of one sensor of one GPU, however many processes sampled it, or of one process's use of a heap. */
export interface CounterSummary {
  device: string;
  /** The GPU's PCI address or UUID, which tells two GPUs of the same model apart. */
  gpu: string;
  host?: string;
  name: string;
  unit: string;
  samples: number;
  /** The length of time that the samples cover. */
  durationNs: number;
  /** The mean over `durationNs`. Both it and `peak` are null for energy. */
  mean: number | null;
  peak: number | null;
  /** For energy, the joules used during `durationNs`, if that is known. Otherwise null. */
  total: number | null;
  /**
   * Present if `total` is the mean power times the duration, because the energy counter updates too seldom for so
   * short a trace.
   */
  estimated?: true;
  /** Only a heap has these two: the process whose memory it counts, and how much that may allocate. */
  pid?: number;
  budget?: number;
}

/**
 * The driver updates an energy counter in steps, so a reading is off by up to one step. Over this many steps, that is
 * at most 5%.
 */
const MIN_ENERGY_STEPS = 20;

class CounterTotals {
  readonly coverage = new IntervalSet();
  samples = 0;
  durationNs = 0;
  /** `area` is the integral of the value over time, and `growth` is how much the value rose. */
  area = 0;
  growth = 0;
  sum = 0;
  peak = -Infinity;

  constructor(readonly counter: CounterInfo) {}

  /** `power` holds the totals of the same GPU's power counter, from which energy can be estimated. */
  summary(power: CounterTotals | undefined): CounterSummary {
    const { process, device, gpu, name, unit, budget } = this.counter;
    const { samples, durationNs } = this;
    const mean = durationNs > 0 ? this.area / durationNs : this.sum / samples;
    const figures =
      name === 'energy'
        ? { mean: null, peak: null, ...this.#energy(power) }
        : { mean, peak: this.peak, total: null, ...(budget !== undefined && { pid: process.pid, budget }) };
    return { device: device.name, gpu, host: process.hostLabel, name, unit, samples, durationNs, ...figures };
  }

  #energy(power: CounterTotals | undefined): Pick<CounterSummary, 'total' | 'estimated'> {
    if (this.durationNs >= MIN_ENERGY_STEPS * this.counter.stepNs) return { total: this.growth };
    if (!power?.durationNs) return { total: null };
    return { total: ((power.area / power.durationNs) * this.durationNs) / 1e9, estimated: true };
  }
}

/** The key of the counter called `name` on the same GPU as the given counter. */
function keyOf({ process, gpu, device, budget }: CounterInfo, name: string): string {
  const owner = budget === undefined ? [] : [process.pid, process.devices.indexOf(device)];
  return JSON.stringify([process.hostLabel ?? process.host, gpu || device.name, name, ...owner]);
}

/**
 * Summarises counter samples. Every process that uses a GPU samples the whole GPU, so where their samples overlap in
 * time, only the first to be added counts.
 */
export class CounterSummaries {
  readonly #totals = new Map<string, CounterTotals>();
  readonly #series = new Map<CounterInfo, { totals: CounterTotals; timeNs: number; value: number }>();
  #epochNs: bigint | undefined;

  add({ marks, catalog }: Batch): void {
    // Times are converted to the wall clock, because traces from different boots have no other clock in common.
    const originNs = catalog.originNs + (catalog.processes[0]?.wallOffsetNs ?? 0n);
    for (const mark of marks) {
      if (mark.type !== 'counter') continue;
      this.#epochNs ??= originNs;
      this.#sample(mark.counter, Number(originNs - this.#epochNs) + mark.timeNs, mark.value);
    }
  }

  rows(): CounterSummary[] {
    const rows = [...this.#totals.values()].map((totals) =>
      totals.summary(this.#totals.get(keyOf(totals.counter, 'power'))),
    );
    return [
      ...rows.filter((row) => row.budget === undefined),
      ...rows.filter((row) => row.budget !== undefined),
    ];
  }

  #sample(counter: CounterInfo, timeNs: number, value: number): void {
    const last = this.#series.get(counter);
    const totals = last?.totals ?? this.#totalsOf(counter);
    this.#series.set(counter, { totals, timeNs, value });
    totals.samples++;
    totals.sum += value;
    totals.peak = Math.max(totals.peak, value);
    if (!last || timeNs <= last.timeNs) return;
    const freshNs = totals.coverage.add(last.timeNs, timeNs);
    totals.durationNs += freshNs;
    totals.area += freshNs * (counter.budget === undefined ? (last.value + value) / 2 : last.value);
    totals.growth += (freshNs / (timeNs - last.timeNs)) * (value - last.value);
  }

  #totalsOf(counter: CounterInfo): CounterTotals {
    const key = keyOf(counter, counter.name);
    if (!this.#totals.has(key)) this.#totals.set(key, new CounterTotals(counter));
    return this.#totals.get(key)!;
  }
}
