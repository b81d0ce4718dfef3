import { sum } from '../util/sum';

/**
 * This many executions of a name count as early. It is more than one because several pipelines may share a name, and
 * each is compiled on its first use.
 */
export const EARLY_EXECUTIONS = 4;

/**
 * An execution is slow if it takes this many times the mean of the others, twice as long as the slowest of them, and
 * SLOW_EXCESS_NS more than their mean.
 */
const SLOW_RATIO = 5;
const SLOW_EXCESS_NS = 200_000;
const MIN_OTHER_EXECUTIONS = 2;

export interface SlowStart {
  readonly firstNs: number;
  /** How many of the early executions were slow. The very first is always one of them. */
  readonly slowRuns: number;
  readonly slowNs: number;
  /** The mean of all the other executions. */
  readonly laterMeanNs: number;
}

/** Detects whether the first executions of a zone were far slower than the rest. */
export class SlowStartDetector {
  readonly #early: number[] = [];
  #laterCount = 0;
  #laterTotalNs = 0;
  #laterMaxNs = 0;

  /** `size` is the workgroup count of the first execution. Executions of another size are ignored. */
  constructor(private readonly size: number) {}

  add(durationNs: number, size: number): void {
    if (size !== this.size) return;
    if (this.#early.length < EARLY_EXECUTIONS) {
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
      if (count < MIN_OTHER_EXECUTIONS * slowRuns) break;
      const laterMeanNs = (this.#laterTotalNs + sum(others)) / count;
      const maxNs = Math.max(this.#laterMaxNs, ...others);
      const limitNs = Math.max(SLOW_RATIO * laterMeanNs, 2 * maxNs, laterMeanNs + SLOW_EXCESS_NS);
      if (Math.min(firstNs, ...slow) >= limitNs) return { firstNs, slowRuns, slowNs: sum(slow), laterMeanNs };
    }
    return undefined;
  }
}
