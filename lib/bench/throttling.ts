import type { Catalog, CounterInfo } from '../model/catalog';
import { LazyMap } from '../util/lazy-map';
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
   * For each counter, its latest reading and the throttled periods. The counter is only sampled, so each period extends
   * from the last unthrottled reading before it to the first one after it.
   */
  readonly #counters = new LazyMap((_: CounterInfo) => ({
    lastReadNs: -Infinity,
    periods: [] as { fromNs: number; toNs: number }[],
  }));
  #catalog: Catalog | undefined;

  add({ batches, marks }: IterationResult): void {
    this.#catalog ??= batches[0]?.catalog;
    for (const mark of marks) {
      if (mark.type !== 'counter' || mark.counter.name !== 'throttling') continue;
      const log = this.#counters.of(mark.counter);
      const open = log.periods.at(-1)?.toNs === Infinity ? log.periods.at(-1) : undefined;
      if (mark.value === 0 && open) open.toNs = mark.timeNs;
      if (mark.value !== 0 && !open) log.periods.push({ fromNs: log.lastReadNs, toNs: Infinity });
      log.lastReadNs = mark.timeNs;
    }
  }

  /**
   * Waits for a reading that is later than the last sample. Without one, throttling during the last samples would go
   * unnoticed.
   */
  async waitForReading(runner: IterationRunner, all: readonly SampleSeries[]): Promise<void> {
    if (!this.#catalog) return;
    const endNs = Number(realHrtimeNs() - this.#catalog.originNs);
    const isBehind = (device: string): boolean =>
      ![...this.#counters].some(
        ([counter, log]) => counter.device.name === device && log.lastReadNs >= endNs,
      );
    const devices = this.#catalog.counters
      .filter(
        ({ name, device }) => name === 'throttling' && all.some((each) => each.devices.has(device.name)),
      )
      .map(({ device }) => device.name);
    for (let polls = 0; polls < MAX_POLLS && devices.some(isBehind); polls++)
      this.add(await runner.runIteration(() => sleepSync(POLL_MS)));
  }

  /**
   * Discards each round in which any of the series was throttled, unless that would leave fewer than `least` samples.
   */
  discardFrom(all: readonly SampleSeries[], least: number): void {
    const throttledRounds = new Set<number>();
    for (const { devices, samples } of all) {
      const periods = [...this.#counters].flatMap(([{ device }, log]) =>
        devices.has(device.name) ? log.periods : [],
      );
      samples.forEach(({ startNs, hostNs }, round) => {
        if (periods.some(({ fromNs, toNs }) => startNs < toNs && startNs + hostNs > fromNs))
          throttledRounds.add(round);
      });
    }
    for (const series of all) {
      const left = series.samples.filter((_, round) => !throttledRounds.has(round));
      series.alwaysThrottled = left.length < Math.min(least, series.samples.length);
      if (series.alwaysThrottled) continue;
      series.throttled = series.samples.length - left.length;
      series.samples = left;
    }
  }
}
