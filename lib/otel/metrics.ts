import { type Counter, type Histogram, type Meter, ValueType } from '@opentelemetry/api';
import type { Track } from '../model/catalog';
import type { QueueWindows } from '../decode/queue-windows';
import { estimateAttributes, queueAttributes, workSeriesAttributes } from './attributes';
import type { KernelTotal } from './kernel-totals';
import type { WorkKeys } from './work-keys';

/** Histogram boundaries in seconds, from 10 µs to 50 s. The SDK's default boundaries are meant for milliseconds. */
const BUCKETS = [-5, -4, -3, -2, -1, 0, 1].flatMap((power) => [1, 2, 5].map((n) => Number(`${n}e${power}`)));

export class Metrics {
  readonly #time: Counter;
  readonly #kernelTime: Counter;
  readonly #workTime: Counter;
  readonly #zoneDuration: Histogram;
  readonly #lost: Counter;

  constructor(meter: Meter) {
    this.#time = meter.createCounter('gpu.time', {
      unit: 's',
      description: 'The time in which a queue worked, each moment counted once.',
    });
    this.#kernelTime = meter.createCounter('gpu.kernel.time', {
      unit: 's',
      description: 'The GPU time of dispatches, copies and render passes.',
    });
    this.#workTime = meter.createCounter('gpu.work.time', {
      unit: 's',
      description:
        'The same time as gpu.kernel.time, by kernel and by the zone and the line that launched it.',
    });
    this.#zoneDuration = meter.createHistogram('gpu.zone.duration', {
      unit: 's',
      description: "The GPU time of each of the program's zones. Shared and nested zones overlap.",
      advice: { explicitBucketBoundaries: BUCKETS },
    });
    this.#lost = meter.createCounter('gpu.zone.lost', {
      unit: '{zone}',
      description: 'Zones that are missing from the other figures.',
      valueType: ValueType.INT,
    });
  }

  /**
   * Records the time of one submission. If it lies in several windows and nothing says which it was for, each gets an
   * equal part.
   */
  submission(track: Track, busyNs: number, windows: QueueWindows): void {
    const { innermost, parts } = windows.ownership;
    const add = (ns: number, name: number, shared: boolean): void =>
      this.#time.add(ns / 1e9, {
        ...queueAttributes(track),
        'gpu.zone.name': track.process.names[name].text,
        'gpu.zone.shared': shared,
      });
    for (const { work } of parts) {
      const ns = work.reason ? 0 : Math.min(work.busyNs, busyNs);
      if (ns > 0) add(ns, work.name, false);
      busyNs -= ns;
    }
    if (busyNs === 0) return;
    if (innermost.size === 0) this.#time.add(busyNs / 1e9, queueAttributes(track));
    for (const [name, count] of windows.innermostNames())
      add((busyNs * count) / innermost.size, name, innermost.size > 1);
  }

  zone(track: Track, name: string, busyNs: number, shared: boolean): void {
    const attributes = { ...queueAttributes(track), 'gpu.zone.name': name, 'gpu.zone.shared': shared };
    this.#zoneDuration.record(busyNs / 1e9, attributes);
  }

  kernels(track: Track, totals: KernelTotal[]): void {
    for (const { name, busyNs } of totals)
      this.#kernelTime.add(busyNs / 1e9, {
        ...queueAttributes(track),
        ...estimateAttributes(track),
        'gpu.kernel.name': name,
      });
  }

  work(track: Track, totals: KernelTotal[], keys: WorkKeys): void {
    for (const { name, busyNs } of totals)
      this.#workTime.add(busyNs / 1e9, {
        ...queueAttributes(track),
        ...estimateAttributes(track),
        ...workSeriesAttributes(keys.describe(name)),
      });
  }

  lost(zones: number): void {
    if (zones > 0) this.#lost.add(zones);
  }
}
