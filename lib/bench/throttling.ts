import type { CounterInfo } from '../trace/catalog';
import type { Run } from './runner';
import type { Series } from './series';

/** When the GPU held its clocks down, as the counter "throttling" tells. Without counters, it knows of no such time. */
export class Throttling {
  /** From the last good reading to the next, since a counter is read only now and then. */
  readonly #spans: { device: string; fromNs: number; toNs: number }[] = [];
  readonly #lastGoodNs = new Map<CounterInfo, number>();
  readonly #open = new Map<CounterInfo, { toNs: number }>();

  add({ batches }: Run): void {
    for (const mark of batches.flatMap((batch) => batch.marks)) {
      if (mark.type !== 'counter' || mark.counter.name !== 'throttling') continue;
      const { counter, timeNs, value } = mark;
      const open = this.#open.get(counter);
      if (value === 0) {
        if (open) open.toNs = timeNs;
        this.#open.delete(counter);
        this.#lastGoodNs.set(counter, timeNs);
      } else if (!open) {
        const span = {
          device: counter.device.name,
          fromNs: this.#lastGoodNs.get(counter) ?? -Infinity,
          toNs: Infinity,
        };
        this.#spans.push(span);
        this.#open.set(counter, span);
      }
    }
  }

  /** Discards the samples that met throttling, from all the series alike, if that leaves at least `least`. */
  discardFrom(all: readonly Series[], least: number): void {
    const met = (series: Series, i: number): boolean =>
      this.#spans.some(
        ({ device, fromNs, toNs }) =>
          series.devices.has(device) &&
          series.startNs[i] < toNs &&
          series.startNs[i] + series.hostNs[i] > fromNs,
      );
    const masks = all.map((series) => series.gpuNs.map((_, i) => !all.some((each) => met(each, i))));
    all.forEach((series, index) => {
      const left = masks[index].filter(Boolean).length;
      series.alwaysThrottled = left < Math.min(least, series.gpuNs.length);
      if (series.alwaysThrottled) return;
      series.throttled = series.gpuNs.length - left;
      series.keep(masks[index]);
    });
  }
}
