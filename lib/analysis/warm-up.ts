/** One name may stand for several pipelines, each compiled on its first use, so this many runs count as early. */
export const EARLY_RUNS = 4;

/** A run stands out if it is this many times the mean of the rest, and twice the slowest of them. */
const SLOW_RATIO = 5;
const SLOW_EXCESS_NS = 200_000;
const MIN_OTHER_RUNS = 2;

export interface SlowStart {
  readonly firstNs: number;
  /** The early runs that stand out. The first is among them. */
  readonly slowRuns: number;
  readonly slowNs: number;
  /** Of all the other runs. */
  readonly laterMeanNs: number;
}

/** Tells whether the first runs of one kind of zone were far slower than the rest. */
export class WarmUp {
  readonly #early: number[] = [];
  #laterCount = 0;
  #laterTotalNs = 0;
  #laterMaxNs = 0;

  /** Only runs of the first one's `size` are compared with it. */
  constructor(private readonly size: number) {}

  add(durationNs: number, size: number): void {
    if (size !== this.size) return;
    if (this.#early.length < EARLY_RUNS) {
      this.#early.push(durationNs);
      return;
    }
    this.#laterCount++;
    this.#laterTotalNs += durationNs;
    this.#laterMaxNs = Math.max(this.#laterMaxNs, durationNs);
  }

  slowStart(): SlowStart | undefined {
    const [firstNs] = this.#early;
    const slowestFirst = this.#early.toSorted((a, b) => b - a);
    for (let slowRuns = 1; slowRuns <= slowestFirst.length; slowRuns++) {
      const [slow, others] = [slowestFirst.slice(0, slowRuns), slowestFirst.slice(slowRuns)];
      const count = this.#laterCount + others.length;
      if (count < MIN_OTHER_RUNS * slowRuns) break;
      const laterMeanNs = (this.#laterTotalNs + sum(others)) / count;
      const maxNs = Math.max(this.#laterMaxNs, ...others);
      const limitNs = Math.max(SLOW_RATIO * laterMeanNs, 2 * maxNs, laterMeanNs + SLOW_EXCESS_NS);
      if (Math.min(firstNs, ...slow) >= limitNs) return { firstNs, slowRuns, slowNs: sum(slow), laterMeanNs };
    }
    return undefined;
  }
}

function sum(values: number[]): number {
  return values.reduce((total, value) => total + value, 0);
}
