import { bucketOf, type Bars } from './data';

const MIN_BARS = 12;
const MAX_BARS = 40;

/** When the range of buckets has to grow, it grows by this many extra, so that it seldom has to grow again. */
const SPARE_BUCKETS = 16;

/** The bar that a duration is counted in. */
export function barOf({ firstBucket, bucketsPerBar }: Bars, ns: number): number {
  return Math.floor((bucketOf(ns) - firstBucket) / bucketsPerBar);
}

/** A histogram of durations with logarithmic buckets. It stores only the range of buckets that is in use. */
export class Histogram {
  #first = 0;
  #counts = new Uint32Array(0);

  add(ns: number): void {
    const bucket = bucketOf(ns);
    if (bucket < this.#first || bucket >= this.#first + this.#counts.length) this.#widen(bucket);
    this.#counts[bucket - this.#first]++;
  }

  /** Combines the buckets into MIN_BARS to MAX_BARS bars, with the occupied range in the middle. */
  bars(): Bars {
    const from = this.#counts.findIndex((count) => count > 0);
    if (from < 0) return { firstBucket: 0, bucketsPerBar: 1, counts: [] };
    const used = this.#counts.subarray(from, this.#counts.findLastIndex((count) => count > 0) + 1);
    const lowest = this.#first + from;
    const bucketsPerBar = Math.ceil(used.length / MAX_BARS);
    const counts = new Array<number>(Math.max(MIN_BARS, Math.ceil(used.length / bucketsPerBar))).fill(0);
    const firstBucket = Math.max(0, lowest - Math.floor((counts.length * bucketsPerBar - used.length) / 2));
    used.forEach((count, i) => (counts[Math.floor((lowest + i - firstBucket) / bucketsPerBar)] += count));
    return { firstBucket, bucketsPerBar, counts };
  }

  #widen(bucket: number): void {
    const old = this.#counts;
    if (old.length === 0) this.#first = bucket;
    const first = Math.min(this.#first, bucket - SPARE_BUCKETS);
    this.#counts = new Uint32Array(Math.max(this.#first + old.length, bucket + SPARE_BUCKETS) - first);
    this.#counts.set(old, this.#first - first);
    this.#first = first;
  }
}
