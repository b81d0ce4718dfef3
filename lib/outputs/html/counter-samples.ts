/** With more samples than this, only the lowest and the highest in each interval of time are kept. */
const MAX_POINTS = 20_000;

/** The samples of one counter, downsampled in a way that loses no peak. */
export class CounterSamples {
  timesNs: number[] = [];
  values: number[] = [];
  /** The length of the intervals of the latest downsampling, or 0 if there has been none. */
  resolutionNs = 0;
  protected readonly maxPoints: number = MAX_POINTS;

  add(timeNs: number, value: number): void {
    this.timesNs.push(Math.max(timeNs, this.timesNs.at(-1) ?? timeNs));
    if (this.values.push(value) > this.maxPoints) this.downsample();
  }

  /** For a counter that keeps its value between samples. Returns false if it has no value between these times. */
  cutTo(fromNs: number, toNs: number): boolean {
    const { timesNs, values } = this;
    const last = timesNs.findLastIndex((timeNs) => timeNs <= toNs);
    if (last < 0 || fromNs > toNs) return false;
    const first = Math.max(
      0,
      timesNs.findLastIndex((timeNs) => timeNs <= fromNs),
    );
    this.timesNs = [...timesNs.slice(first, last + 1).map((timeNs) => Math.max(timeNs, fromNs)), toNs];
    this.values = [...values.slice(first, last + 1), values[last]];
    return true;
  }

  protected downsample(): void {
    const { timesNs, values } = this;
    this.resolutionNs = Math.max(1, Math.ceil((timesNs[timesNs.length - 1] - timesNs[0]) / (MAX_POINTS / 4)));
    const intervalOf = (i: number): number => Math.floor(timesNs[i] / this.resolutionNs);
    const kept: number[] = [];
    for (let from = 0, to = 0; from < values.length; from = to) {
      let [low, high] = [from, from];
      for (; to < values.length && intervalOf(to) === intervalOf(from); to++) {
        if (values[to] < values[low]) low = to;
        if (values[to] > values[high]) high = to;
      }
      kept.push(Math.min(low, high));
      if (low !== high) kept.push(Math.max(low, high));
    }
    this.timesNs = kept.map((i) => timesNs[i]);
    this.values = kept.map((i) => values[i]);
  }
}
