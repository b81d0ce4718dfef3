// The data in an HTML report, as the exporter writes it and the page reads it. This file is used in both Node and the
// browser, so it imports nothing.

export const enum Role {
  Gpu,
  Host,
  Frames,
}

/** A histogram: the number of zones in each bar, where a bar covers `bucketsPerBar` buckets. See {@link bucketOf}. */
export interface Bars {
  firstBucket: number;
  bucketsPerBar: number;
  counts: number[];
}

/** All zones with one name and kind, and their figures in the table. */
export interface ZoneType {
  name: string;
  kind: string;
  /** Whether it is drawn in grey, as submissions and frames are, so that colour marks the work itself. */
  grey: boolean;
  source: string;
  count: number;
  /** These three are as in ZoneSummary, except that an interval without an end has null there. */
  timed?: number;
  intervalNs?: [number, number | null];
  netNs?: number;
  totalNs: number;
  selfNs: number;
  /** As in ReportRow. */
  share: number | null;
  /** How many different kernels its zones ran, if the trace says. */
  kernels?: number;
  medianNs: number;
  p95Ns: number;
  minNs: number;
  maxNs: number;
  histogram: Bars;
}

/** A track of the timeline: a queue, or the host spans and frames of a process. */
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
 * The page's payload is the gzip of: the length of this object's JSON (4 bytes), that JSON, and then the spans of
 * each row of each track.
 *
 * A span is five varints: the gap since the previous span, its duration, its index in `zoneTypes`, the number of
 * zones merged into it, and an extra value. For several zones, the extra value is their busy time. For one zone, an
 * even value is twice its index in `groups`, and an odd value is twice the time that its queue was idle, minus one.
 */
export interface ReportData {
  title: string;
  facts: string[];
  findings: string[];
  warnings: string[];
  /** Entries with a count of 0, such as the one for frames, are drawn on the timeline but left out of the table. */
  zoneTypes: ZoneType[];
  /** The distinct workgroup counts, as text. Index 0 is the empty string, for zones that have none. */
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
