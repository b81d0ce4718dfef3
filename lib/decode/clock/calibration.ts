import { MAX_DRIFT, type Placement, ticksBetween } from './ticks';

/** The two clocks, read at nearly the same moment. */
export interface Sample {
  ticks: bigint;
  hostNs: number;
  errorNs: number;
}

interface Point extends Placement {
  /** Ticks since the first sample, without wraps. */
  x: number;
}

/** How many samples are kept: some seconds' worth while the GPU is busy. */
const HISTORY = 128;

/** How fast the drift itself may change as the hardware warms up: 0.1 ppm in a second. */
const WANDER = 0.1e-6 / 1e9;

/** If a sample misses the line by more than this share of the elapsed time, a clock has jumped. */
const JUMP = 1e-3;

/** The straight line from GPU ticks to host time, through clock samples between which neither clock jumped. */
export class Calibration {
  /** Host nanoseconds per tick; NaN until it is known. */
  rate: number;
  /** A bound on the relative error of `rate`. */
  rateError: number;
  newest: Sample;
  readonly #points: Point[];

  constructor(
    first: Sample,
    period: number,
    private readonly validBits: number,
  ) {
    this.rate = period;
    this.rateError = Number.isNaN(period) ? Infinity : MAX_DRIFT;
    this.newest = first;
    this.#points = [{ x: 0, hostNs: first.hostNs, errorNs: first.errorNs }];
  }

  get samples(): number {
    return this.#points.length;
  }

  /** Adds a sample, unless it does not lie on the line. */
  add(sample: Sample): boolean {
    const elapsedNs = sample.hostNs - this.newest.hostNs;
    const ticks = ticksBetween(this.newest.ticks, sample.ticks, this.validBits, elapsedNs / this.rate || 0);
    const toleranceNs =
      2 * (sample.errorNs + this.newest.errorNs + this.rate) + elapsedNs * (JUMP + this.rateError);
    if (ticks <= 0 || Math.abs(ticks * this.rate - elapsedNs) > toleranceNs) return false;

    const point = { x: this.#last.x + ticks, hostNs: sample.hostNs, errorNs: sample.errorNs };
    this.rateError += elapsedNs * WANDER;
    for (const earlier of this.#points) {
      const baselineNs = point.hostNs - earlier.hostNs;
      const baselineTicks = point.x - earlier.x;
      // Readings are whole ticks, so their difference may be off by one.
      const error = (point.errorNs + earlier.errorNs) / baselineNs + 1 / baselineTicks + baselineNs * WANDER;
      if (error < this.rateError) {
        this.rate = baselineNs / baselineTicks;
        this.rateError = error;
      }
    }
    if (this.#points.push(point) > HISTORY) this.#points.shift();
    this.newest = sample;
    return true;
  }

  /**
   * Converts a raw timestamp to ticks since the first sample. `nearNs` is roughly when it was taken, which tells how
   * often the counter has wrapped.
   */
  unwrap(ticks: bigint, nearNs: number): number {
    const expected = (nearNs - this.newest.hostNs) / this.rate;
    return this.#last.x + ticksBetween(this.newest.ticks, ticks, this.validBits, expected);
  }

  /** The host time of `x` ticks since the first sample, from whichever samples bound it most tightly. */
  place(x: number): Placement {
    const points = this.#points;
    let after = points.length;
    while (after > 0 && points[after - 1].x > x) after--;

    const best = { hostNs: NaN, errorNs: Infinity };
    for (let i = Math.max(0, after - 3); i < Math.min(points.length, after + 2); i++) {
      const distanceNs = (x - points[i].x) * this.rate;
      const errorNs = points[i].errorNs + Math.abs(distanceNs) * this.rateError;
      if (errorNs < best.errorNs) {
        best.hostNs = points[i].hostNs + distanceNs;
        best.errorNs = errorNs;
      }
    }
    if (after > 0 && after < points.length) {
      const [a, b] = [points[after - 1], points[after]];
      const share = (x - a.x) / (b.x - a.x);
      const gapNs = b.hostNs - a.hostNs;
      const errorNs =
        a.errorNs + share * (b.errorNs - a.errorNs) + share * (1 - share) * gapNs * gapNs * WANDER;
      if (errorNs < best.errorNs) return { hostNs: a.hostNs + share * gapNs, errorNs };
    }
    return best;
  }

  get #last(): Point {
    return this.#points[this.#points.length - 1];
  }
}
