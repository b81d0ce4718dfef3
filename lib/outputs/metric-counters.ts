// Turns the samples of GPU metrics into counters of a timeline. They describe a whole GPU, and are shown with a process
// that used it.

import type { Catalog, CounterInfo, GpuMetricsMark, Track } from '../model/catalog';
import { forEachSample, seriesOf, valueAt } from '../model/metric-series';
import { LazyMap } from '../util/lazy-map';

/** Samples wait this long for the first work on their GPU. A GPU that the program never uses gets no counters. */
const MAX_WAIT_NS = 30e9;

/** For a sink that cannot leave a gap, this counter is 1 while the others are measured, and 0 while they are not. */
const SAMPLED = 'metrics sampled';

export interface CounterSink {
  /** Whether it takes NaN for the time from which a GPU metric has no value. */
  readonly showsGaps?: boolean;
  counter(counter: CounterInfo, timeNs: number, value: number): void;
}

/** The queue of the process that has submitted most to a GPU so far, or else to one that does not say which it is. */
function trackOn({ tracks }: Catalog, gpu: string): Track | undefined {
  const used = tracks
    .filter(({ device, process }) => device && !device.software && process.submissions > 0)
    .sort((a, b) => b.process.submissions - a.process.submissions);
  return used.find(({ device }) => device!.gpu === gpu) ?? used.find(({ device }) => !device!.gpu);
}

/** A counter, and the value that it holds. */
interface Step {
  readonly counter: CounterInfo;
  value: number | undefined;
}

class GpuCounters {
  readonly waiting: GpuMetricsMark[] = [];
  #track: Track | undefined;
  /** By their names. */
  readonly #steps = new Map<string, Step>();
  /** The end of the latest sample, on the timeline. */
  #endNs = -Infinity;

  constructor(private readonly sink: CounterSink) {}

  flush(catalog: Catalog, shiftNs: number): void {
    const { waiting } = this;
    if (waiting.length === 0) return;
    if ((this.#track ??= trackOn(catalog, waiting[0].gpu)))
      for (const mark of waiting.splice(0)) this.#draw(mark, shiftNs);
    else while (waiting.length > 1 && waiting.at(-1)!.endNs - waiting[0].endNs > MAX_WAIT_NS) waiting.shift();
  }

  /** Ends the values of the latest sample. */
  interrupt(): void {
    if (this.#endNs === -Infinity) return;
    for (const step of this.#steps.values()) this.#set(step, this.#endNs, this.sink.showsGaps ? NaN : 0);
  }

  #draw(mark: GpuMetricsMark, shiftNs: number): void {
    const series = seriesOf(mark);
    const steps = series.map(({ name, unit, capacity }) => this.#stepOf(mark, name, unit, capacity));
    const sampled = !this.sink.showsGaps && this.#stepOf(mark, SAMPLED, '', 1);
    forEachSample(mark, (sample, startNs, endNs) => {
      if (endNs + shiftNs <= this.#endNs) return;
      const timeNs = Math.max(startNs + shiftNs, this.#endNs);
      // One sample is lost between any two reads, and the value before it bridges that.
      if (timeNs - this.#endNs > 1.5 * mark.intervalNs) this.interrupt();
      for (let i = 0; i < steps.length; i++) this.#set(steps[i], timeNs, valueAt(series[i], sample));
      if (sampled) this.#set(sampled, timeNs, 1);
      this.#endNs = endNs + shiftNs;
    });
  }

  #set(step: Step, timeNs: number, value: number): void {
    if (value !== step.value) this.sink.counter(step.counter, timeNs, (step.value = value));
  }

  #stepOf({ gpu, gpus }: GpuMetricsMark, name: string, unit: string, capacity: number): Step {
    const { process, device } = this.#track!;
    if (gpus > 1 && !device!.gpu) name += ` (GPU ${gpu.slice(0, 8)})`;
    const step = this.#steps.get(name) ?? {
      counter: { process, device: device!, name, unit, gpu, stepNs: 0, budget: undefined, capacity },
      value: undefined,
    };
    this.#steps.set(name, step);
    return step;
  }
}

export class MetricCounters {
  /** For each trace, by their UUIDs. */
  readonly #gpus = new LazyMap((_: Catalog) => new LazyMap((_: string) => new GpuCounters(this.sink)));

  constructor(private readonly sink: CounterSink) {}

  /** Call it for every batch, with or without marks. */
  add(catalog: Catalog, marks: readonly GpuMetricsMark[], shiftNs: number): void {
    const gpus = this.#gpus.of(catalog);
    for (const mark of marks) gpus.of(mark.gpu).waiting.push(mark);
    for (const gpu of gpus.values()) gpu.flush(catalog, shiftNs);
  }

  finish(): void {
    for (const gpus of this.#gpus.values()) for (const gpu of gpus.values()) gpu.interrupt();
  }
}
