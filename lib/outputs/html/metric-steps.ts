import { CounterSamples } from './counter-samples';

/** With more values than this, neighbours are replaced by their mean. It is 12 s of a GPU that is never steady. */
const MAX_POINTS = 50_000;
/** The first length that is tried for the intervals. It doubles until few enough values are left. */
const FIRST_RESOLUTION_NS = 500_000;

/**
 * The values of one GPU metric. Each holds until the next, and NaN begins a gap. They swing between nothing and a peak
 * with every kernel, so the lowest and the highest of a longer time would tell nothing, and their mean is kept.
 */
export class MetricSteps extends CounterSamples {
  protected override readonly maxPoints = MAX_POINTS;

  override cutTo(fromNs: number, toNs: number): boolean {
    // The latest values get the resolution of the others.
    if (this.resolutionNs > 0) this.#average();
    return super.cutTo(fromNs, toNs) && !this.values.every(Number.isNaN);
  }

  protected override downsample(): void {
    this.resolutionNs ||= FIRST_RESOLUTION_NS;
    for (this.#average(); this.values.length > MAX_POINTS / 2; this.#average()) this.resolutionNs *= 2;
  }

  /** Joins the values that begin in the same interval. One that lasts longer than an interval stays as it is. */
  #average(): void {
    const { timesNs, values, resolutionNs } = this;
    const durationOf = (i: number): number => (timesNs[i + 1] ?? Infinity) - timesNs[i];
    let kept = 0;
    for (let from = 0, to = 0; from < values.length; from = to) {
      const endNs = (Math.floor(timesNs[from] / resolutionNs) + 1) * resolutionNs;
      let [area, measuredNs] = [0, 0];
      for (; timesNs[to] < endNs && durationOf(to) <= resolutionNs; to++) {
        if (Number.isNaN(values[to])) continue;
        area += values[to] * durationOf(to);
        measuredNs += durationOf(to);
      }
      to = Math.max(to, from + 1);
      values[kept] = to === from + 1 ? values[from] : Math.round((100 * area) / measuredNs) / 100;
      timesNs[kept++] = timesNs[from];
    }
    timesNs.length = values.length = kept;
  }
}
