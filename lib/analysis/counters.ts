import type { Batch } from '../model/batch';
import type { CounterInfo } from '../model/catalog';

/** One for each counter of each GPU, however many processes sampled it. */
export interface CounterSummary {
  device: string;
  /** Its PCI address or its UUID, which tells two GPUs of one model apart. */
  gpu: string;
  host?: string;
  name: string;
  unit: string;
  samples: number;
  /** For how long it was sampled. */
  durationNs: number;
  /** Over that time. Both are null for energy. */
  mean: number | null;
  peak: number | null;
  /** For energy, the joules used in that time, if that is known. Otherwise null. */
  total: number | null;
  /** Present if `total` is the mean power times the time, because that was too short for the energy counter. */
  estimated?: true;
}

/** An energy counter that moves in steps is off by up to one. Over this many, that is at most 5%. */
const MIN_ENERGY_STEPS = 20;

/** Past this many separate stretches, the earliest is forgotten: nobody is still sampling it. */
const MAX_STRETCHES = 1024;

/** The stretches of time that have been accounted for. */
class Coverage {
  #stretches: [from: number, to: number][] = [];

  /** Adds a stretch, and returns how much of it is new. */
  claim(from: number, to: number): number {
    const merged: [number, number] = [from, to];
    let fresh = to - from;
    const apart = this.#stretches.filter(([start, end]) => {
      if (end < from || start > to) return true;
      fresh -= Math.min(end, to) - Math.max(start, from);
      merged[0] = Math.min(merged[0], start);
      merged[1] = Math.max(merged[1], end);
      return false;
    });
    this.#stretches = [...apart.slice(-MAX_STRETCHES), merged];
    return fresh;
  }
}

class Tally {
  readonly coverage = new Coverage();
  samples = 0;
  durationNs = 0;
  /** The integral over time, and the growth. */
  area = 0;
  growth = 0;
  sum = 0;
  peak = -Infinity;

  constructor(readonly counter: CounterInfo) {}

  /** `power` is that of the same GPU. */
  summary(power: Tally | undefined): CounterSummary {
    const { process, device, gpu, name, unit } = this.counter;
    const { samples, durationNs } = this;
    const mean = durationNs > 0 ? this.area / durationNs : this.sum / samples;
    const figures =
      name === 'energy'
        ? { mean: null, peak: null, ...this.#energy(power) }
        : { mean, peak: this.peak, total: null };
    return { device: device.name, gpu, host: process.hostLabel, name, unit, samples, durationNs, ...figures };
  }

  #energy(power: Tally | undefined): Pick<CounterSummary, 'total' | 'estimated'> {
    if (this.durationNs >= MIN_ENERGY_STEPS * this.counter.stepNs) return { total: this.growth };
    if (!power?.durationNs) return { total: null };
    return { total: ((power.area / power.durationNs) * this.durationNs) / 1e9, estimated: true };
  }
}

/** Of the counter `name` on the same GPU. */
function keyOf({ process: { host, hostLabel = host }, gpu, device }: CounterInfo, name: string): string {
  return JSON.stringify([hostLabel, gpu || device.name, name]);
}

/** Every process on a GPU samples the whole of it, so each moment counts once, for whichever process came first. */
export class CounterSummaries {
  readonly #tallies = new Map<string, Tally>();
  readonly #series = new Map<CounterInfo, { tally: Tally; timeNs: number; value: number }>();
  #epochNs: bigint | undefined;

  add({ marks, catalog }: Batch): void {
    // Only the wall clock is shared by the traces of different boots.
    const originNs = catalog.originNs + (catalog.processes[0]?.wallOffsetNs ?? 0n);
    for (const mark of marks) {
      if (mark.type !== 'counter') continue;
      this.#epochNs ??= originNs;
      this.#sample(mark.counter, Number(originNs - this.#epochNs) + mark.timeNs, mark.value);
    }
  }

  rows(): CounterSummary[] {
    return [...this.#tallies.values()].map((tally) =>
      tally.summary(this.#tallies.get(keyOf(tally.counter, 'power'))),
    );
  }

  #sample(counter: CounterInfo, timeNs: number, value: number): void {
    const last = this.#series.get(counter);
    const tally = last?.tally ?? this.#tallyOf(counter);
    this.#series.set(counter, { tally, timeNs, value });
    tally.samples++;
    tally.sum += value;
    tally.peak = Math.max(tally.peak, value);
    if (!last || timeNs <= last.timeNs) return;
    const freshNs = tally.coverage.claim(last.timeNs, timeNs);
    tally.durationNs += freshNs;
    tally.area += (freshNs * (last.value + value)) / 2;
    tally.growth += (freshNs / (timeNs - last.timeNs)) * (value - last.value);
  }

  #tallyOf(counter: CounterInfo): Tally {
    const key = keyOf(counter, counter.name);
    if (!this.#tallies.has(key)) this.#tallies.set(key, new Tally(counter));
    return this.#tallies.get(key)!;
  }
}
