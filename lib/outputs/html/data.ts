// What the report carries, as the exporter writes it and the page reads it. It imports nothing, since both run it.

export const enum Role {
  Gpu,
  Host,
  Frames,
}

/** How many zones lie in each of some equal ranges of buckets. See {@link bucketOf}. */
export interface Bars {
  firstBucket: number;
  bucketsPerBar: number;
  counts: number[];
}

/** A name and a kind of zone, with the figures of the table. */
export interface Kernel {
  name: string;
  kind: string;
  /** Whether it is drawn in grey, as submissions and frames are, so that colour marks the work itself. */
  grey: boolean;
  source: string;
  count: number;
  totalNs: number;
  selfNs: number;
  medianNs: number;
  p95Ns: number;
  minNs: number;
  maxNs: number;
  histogram: Bars;
}

/** A queue, or the host's side of a process. */
export interface TrackData {
  title: string;
  rows: { role: Role; length: number }[];
}

export interface CounterData {
  title: string;
  unit: string;
  timesNs: number[];
  values: number[];
}

/**
 * The payload is gzip of: the length of this as JSON (4 bytes), the JSON, then the spans of each row of each track.
 * A span is varints: the gap since the one before, its duration, its kernel, the number of zones in it, then its
 * busy time if it is several zones, and else a note. An even note is twice its index in `groups`. An odd one is for a
 * zone in which its queue sat idle: twice that time, less one.
 */
export interface ReportData {
  title: string;
  facts: string[];
  findings: string[];
  warnings: string[];
  /** What shares are of. With a filter, it is more than the kernels add up to. */
  totalNs: number;
  /** Those with a count of 0 are not in the table. */
  kernels: Kernel[];
  /** Workgroup counts. The first is empty. */
  groups: string[];
  tracks: TrackData[];
  counters: CounterData[];
  durationNs: number;
}

const BUCKETS_PER_DOUBLING = 64;

export function bucketOf(ns: number): number {
  return Math.floor(Math.log2(ns + 1) * BUCKETS_PER_DOUBLING);
}

/** The shortest duration in a bucket. */
export function bucketStartNs(bucket: number): number {
  return 2 ** (bucket / BUCKETS_PER_DOUBLING) - 1;
}
