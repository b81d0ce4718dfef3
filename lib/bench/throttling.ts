import type { Catalog, CounterInfo } from '../model/catalog';
import { realHrtimeNs, sleepSync } from '../util/real-clock';
import type { IterationResult, IterationRunner } from './iteration-runner';
import type { SampleSeries } from './sample-series';

/** The wait for a last counter reading ends after about a second, in case the driver has stopped answering. */
const POLL_MS = 10;
const MAX_POLLS = 100;

/**
 * Records when the GPU was throttled, from the counter "throttling". If the tracer does not sample that counter, it
 * records nothing.
 */
export class ThrottlingLog {
  /**
   * The throttled periods. The counter is only sampled, so each extends from the last unthrottled reading before it
   * to the first one after it.
   */
  readonly #spans: { device: string; fromNs: number; toNs: number }[] = [];
  readonly #lastGoodNs = new Map<CounterInfo, number>();
  readonly #open = new Map<CounterInfo, { toNs: number }>();
  /** The time of the latest reading, by the name of the device. */
  readonly #lastReadNs = new Map<string, number>();
  #catalog: Catalog | undefined;

  add({ batches, marks }: IterationResult): void {
    this.#catalog ??= batches[0]?.catalog;
    for (const mark of marks) {
      if (mark.type !== 'counter' || mark.counter.name !== 'throttling') continue;
      const { counter, timeNs, value } = mark;
      this.#lastReadNs.set(counter.device.name, timeNs);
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

  /**
   * Waits for a reading that is later than the last sample. Without one, throttling during the last samples would go
   * unnoticed.
   */
  async waitForReading(runner: IterationRunner, all: readonly SampleSeries[]): Promise<void> {
    if (!this.#catalog) return;
    const endNs = Number(realHrtimeNs() - this.#catalog.originNs);
    const devices = this.#catalog.counters
      .filter(
        ({ name, device }) => name === 'throttling' && all.some((each) => each.devices.has(device.name)),
      )
      .map(({ device }) => device.name);
    const isBehind = (device: string): boolean => (this.#lastReadNs.get(device) ?? -Infinity) < endNs;
    for (let polls = 0; polls < MAX_POLLS && devices.some(isBehind); polls++)
      this.add(await runner.runIteration(() => sleepSync(POLL_MS)));
  }

  /**
   * Discards each round in which any of the series was throttled, unless that would leave fewer than `least` samples.
   */
  discardFrom(all: readonly SampleSeries[], least: number): void {
    const met = (series: SampleSeries, i: number): boolean =>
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
