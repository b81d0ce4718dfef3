// The data in an HTML report, as the exporter writes it and the page reads it. This file is used in both Node and the
// browser. Texts from the trace are already printable, and times count from the zero of the ruler.

import type { SharedRow } from '../../query/shares';
import type { Unit } from '../../util/text';
import type { KernelCells } from '../kernel-layout';

/** What a span of the timeline is. */
export const enum SpanRole {
  /** A zone on a queue. */
  Gpu,
  /** The time on the host from beginZone() to endZone() of a window. */
  Window,
  Frame,
  /** A time in which none of a process's queues ran work. */
  Idle,
  Call,
  Promise,
  /** A function in a run of a profiler's samples, or a line of one. */
  Sample,
}

/** A histogram: the number of zones in each bar, where a bar covers `bucketsPerBar` buckets. See {@link bucketOf}. */
export interface Bars {
  firstBucket: number;
  bucketsPerBar: number;
  counts: number[];
}

/** A stretch of time on one track. */
export interface Place {
  /** An index into `ReportData.tracks`. */
  track: number;
  startNs: number;
  endNs: number;
}

export interface TableRow extends Omit<SharedRow, 'selfNs'> {
  /** The part of the table, as in the terminal. */
  section: number;
  /** Absent if it would hold the time of untimed work. */
  selfNs?: number;
  /** Present if the row looks like one kernel, but holds several. */
  kernels?: number;
  /** These two describe only those of its zones that were timed and that the filter keeps. */
  histogram: Bars;
  longest?: Place;
}

/** The table of the whole trace for one value of `--by`. */
export interface Grouping {
  by: string;
  /** In the order of the terminal's table. */
  rows: TableRow[];
  /** What the trace lacks for this grouping, or why it has no rows. */
  notes: string[];
}

/** What many spans have in common. */
export interface SpanType {
  role: SpanRole;
  name: string;
  /** For a zone, its kind. For a gap, its cause. */
  kind: string;
  /** Its workgroup counts, or what caused the gap. */
  detail?: string;
  /** Its file and line. */
  source?: string;
  /** The line of the program that launched the work, or made the call. */
  caller?: string;
  /** For a call, the label of its object. */
  label?: string;
  /** For each grouping, the index of its row, or -1. It is empty if no table has such spans. */
  rows: number[];
  /** An index into `ReportData.kernels`. */
  kernel?: number;
}

/** A track of the timeline, such as a queue or a thread. */
export interface TrackData {
  title: string;
  /** An index into `ReportData.processes`. */
  process: number;
  role: SpanRole;
  /** The step to which the timestamps of a queue are rounded, if they are. */
  roundingNs?: number;
  /** The times of a queue's draws may be estimates. */
  estimatesDraws?: true;
  /** For how long a queue was busy, and the time of which the findings give that as a share, if they do. */
  busy?: { ns: number; ofNs?: number };
  /** One for each level of nesting in each lane. The times of a row's spans count from its `originNs`. */
  rows: { length: number; originNs: number }[];
}

export interface CounterData {
  title: string;
  process: number;
  unit: string;
  timesNs: number[];
  /** From a null on, nothing was measured. */
  values: (number | null)[];
  /** It may lie before the first work or after the last, where `values` lacks it. */
  peak: number;
  /** The most that the GPU can do, if the counter is a share of that. */
  capacity?: number;
  /** Its values, and its peak, are means of several samples. */
  isAveraged?: true;
}

/** The frames of one process, with an element for each in every array. */
export interface FramesData {
  process: number;
  /** How many there were. If the arrays are shorter, they have only the slowest of each run of frames. */
  count: number;
  numbers: number[];
  intervalsNs: number[];
  /** Null if a zone lasts for several frames, or if rounding hides the times. */
  gpuNs: number[] | null;
  startsNs: number[];
}

export interface FlameNodeData {
  /** The index of its parent, which comes before it, or -1. */
  parent: number;
  name: string;
  /** The kind of its zones, or "function". */
  kind: string;
  source?: string;
  count: number;
  selfNs: number;
  totalNs: number;
  /** Its row in the first grouping, or -1. */
  row: number;
  longest?: Place;
}

export interface FlameData {
  title: string;
  estimated: boolean;
  totalNs: number;
  /** The widest comes first. */
  nodes: FlameNodeData[];
}

/** What a link leads to. */
export type Target =
  /** A row of the first grouping, and a zone of it that took about its median. */
  | { type: 'row'; row: number }
  /** One zone of a row of the first grouping. */
  | { type: 'zone'; row: number; place: Place }
  /** On a queue, or on the idle track. */
  | { type: 'gap'; place: Place }
  /** Of the spans of these types, the one during which the GPU was idle for longest, or else the longest. */
  | { type: 'spans'; spanTypes: number[] }
  | { type: 'frame'; process: number; frame: number }
  /** An index into `ReportData.tracks`, or `ReportData.counters`. */
  | { type: 'track' | 'counter'; index: number };

export interface FindingData {
  message: string;
  links: { label: string; target: Target }[];
}

/** An entry of the ranked list, in the words of the terminal's. A target is absent if the page lacks that place. */
export interface AdviceData {
  gain: string;
  message: string;
  remedy: string;
  /** A line of the program, or a library. It may be empty. */
  place: string;
  target?: Target;
  placeTarget?: Target;
}

/** One part of the time from the first submit to the last completion. */
export interface CauseData {
  cause: string;
  name: string;
  ns: number;
  share: number;
  estimated: boolean;
  /** Absent if the page lacks its place, as it may with a filter. */
  target?: Target;
}

/**
 * The page's payload is the gzip of: the length of this object's JSON (4 bytes), that JSON, and then the spans of
 * each row of each track, as span-codec.ts writes them.
 */
export interface ReportData {
  /** The command of each trace. */
  commands: string[];
  facts: string[];
  /** What was left out on request: by `--filter`, or by choosing a part of the trace. */
  notices: string[];
  warnings: string[];
  advice: AdviceData[];
  verdict: FindingData | null;
  /** The first slow zone. It is among `findings` too. */
  outlier: FindingData | null;
  /** From the first submit to the last completion. The causes are parts of it. */
  spanNs: number;
  causes: CauseData[];
  findings: FindingData[];
  /** The summary of each GPU's sensors. The first row of each table is its heading. */
  counterTables: string[][][];
  /** The first is by name. */
  groupings: Grouping[];
  /** The index of the one that the page opens on. */
  firstGrouping: number;
  /** Each row of a table has the sum of each under its name. */
  measures: { name: string; unit: Unit; help: string }[];
  kernels: KernelCells[];
  flames: FlameData[];
  frames: FramesData[];
  frameBudgetNs: number | null;
  /** A title for each process that has tracks. */
  processes: string[];
  /** For each of those, a few words that tell it from the others. */
  processTags: string[];
  spanTypes: SpanType[];
  tracks: TrackData[];
  counters: CounterData[];
  /** When the last zone or mark ends. Threads may have been busy before the zero, and after this. */
  durationNs: number;
  /** The timeline lacks some zones that the trace counts, for each of these reasons. */
  lacks: { filtered: boolean; untimed: boolean };
}

const BUCKETS_PER_DOUBLING = 64;

/** A zone's time goes into a histogram of each table in turn. */
const last = { ns: 0, bucket: 0 };

export function bucketOf(ns: number): number {
  if (ns !== last.ns) last.bucket = Math.floor(Math.log2((last.ns = ns) + 1) * BUCKETS_PER_DOUBLING);
  return last.bucket;
}

/** The shortest duration in a bucket. */
export function bucketStartNs(bucket: number): number {
  return 2 ** (bucket / BUCKETS_PER_DOUBLING) - 1;
}
