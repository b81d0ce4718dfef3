/**
 * Up to this many values are stored, and quantiles are exact. With more, they come from a histogram and are within
 * 0.05%.
 */
const EXACT_VALUES = 1 << 16;
const BUCKETS_PER_E = 1000;

/** The count, total, extremes and quantiles of a series of durations, in bounded memory. */
export class Distribution {
  count = 0;
  total = 0;
  min = Infinity;
  max = 0;
  /** A Uint32Array, which takes half the memory, until a value does not fit in one. */
  #values: Uint32Array | Float64Array = new Uint32Array(8);
  #sorted = 0;
  /** A histogram with logarithmic buckets, which replaces `#values` once there are too many to store. */
  #buckets: Float64Array | undefined;

  add(value: number): void {
    if (!this.#buckets && this.count === this.#values.length) this.#grow();
    if (this.#buckets) {
      this.#buckets[bucketOf(value)]++;
    } else {
      if (value !== value >>> 0 && this.#values instanceof Uint32Array)
        this.#values = new Float64Array(this.#values);
      this.#values[this.count] = value;
    }
    this.count++;
    this.total += value;
    if (value < this.min) this.min = value;
    if (value > this.max) this.max = value;
  }

  /** Interpolates between the two nearest values, as most statistics packages do. */
  quantile(share: number): number {
    const rank = share * (this.count - 1);
    if (this.#buckets) {
      let bucket = 0;
      for (let seen = this.#buckets[0]; seen <= rank; seen += this.#buckets[bucket]) bucket++;
      return Math.min(this.max, Math.max(this.min, Math.round(Math.expm1(bucket / BUCKETS_PER_E))));
    }
    if (this.#sorted < this.count) this.#values.subarray(0, (this.#sorted = this.count)).sort();
    const [below, above] = [this.#values[Math.floor(rank)], this.#values[Math.ceil(rank)]];
    return below + (above - below) * (rank % 1);
  }

  #grow(): void {
    const values = this.#values;
    if (values.length < EXACT_VALUES) {
      this.#values = new (values instanceof Uint32Array ? Uint32Array : Float64Array)(2 * values.length);
      this.#values.set(values);
      return;
    }
    this.#buckets = new Float64Array(bucketOf(Number.MAX_SAFE_INTEGER) + 1);
    for (const value of values) this.#buckets[bucketOf(value)]++;
    this.#values = new Float64Array(0);
  }
}

/** The buckets of the whole numbers below its length, or 0 until they are needed. A logarithm is most of what `add()` costs. */
let knownBuckets: Uint16Array | undefined;

function bucketOf(value: number): number {
  knownBuckets ??= new Uint16Array(1 << 20);
  if (value !== (value & (knownBuckets.length - 1))) return computeBucket(value);
  return (knownBuckets[value] ||= computeBucket(value));
}

function computeBucket(value: number): number {
  return Math.round(Math.log1p(Math.min(value, Number.MAX_SAFE_INTEGER)) * BUCKETS_PER_E);
}
