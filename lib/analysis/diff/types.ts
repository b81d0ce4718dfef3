// What `gpu-tracer diff --format json` prints.

import type { Cause as TimeCause } from '../../query/gaps/causes';
import type { MeasureSums } from '../../query/measures';
import type { PartFinding } from '../../query/part/part-filter';
import type { Verdict } from '../../stats/verdict';
import type { MeasuredRow } from '../gpu-metrics';
import type { ChangedMetric } from './gpu-metrics';
import type { Amount } from './input';

/** What showed that two rows with different names hold the same work. */
export type PairedBy = 'code' | 'label' | 'line' | 'position';

export type Cause =
  | 'more runs'
  | 'fewer runs'
  | 'larger runs'
  | 'smaller runs'
  | 'other shapes'
  | 'slower runs'
  | 'faster runs'
  | 'new'
  | 'missing';

/** With several files for a side, these describe a typical one. A measure is summed over all of that file. */
export interface Figures extends MeasureSums, MeasuredRow {
  medianNs: number;
  count: number;
  /** Present only if a limit on the overhead left some untimed: how many the times are estimated from. */
  timed?: number;
  /** Present only if frames are compared: how many runs a frame has. */
  countPerFrame?: number;
}

/** Times are for one of what `Total.per` names. */
interface Times {
  beforeNs: number;
  afterNs: number;
  changeNs: number;
  /** What made most of the change. It is absent if nothing stands out. */
  cause?: Cause;
  /** The cause in words, with figures. It may be empty. */
  message: string;
}

export interface Total extends Times, Verdict {
  /** Measurements have 'iteration'. Their total is of one iteration of each that both sides have. */
  per: 'program' | 'frame' | 'iteration';
}

/** The verdict is on the time of one run, at the same shape. A row that only one side has lacks it. */
export interface Change extends Times, Partial<Verdict> {
  name: string;
  /** The kind of its zones, "measurement", or "rest" for the GPU time that is in no other row. */
  kind: string;
  /** The `changeNs` of the rows for which this is true add up to that of the total. */
  inTotal: boolean;
  formerName?: string;
  pairedBy?: PairedBy;
  before?: Figures;
  after?: Figures;
  /** Present if both sides have GPU metrics: those whose intervals lie apart. */
  changedMetrics?: ChangedMetric[];
  /** The two times of which `ratio` is the ratio: those of a mean run, or of a run of the one `shape` that was judged. */
  eachRun?: { beforeNs: number; afterNs: number; shape?: string };
  /** `changeNs`, split into what comes from the number of runs, from their shapes, and from their speed. */
  split?: { runsNs: number; shapesNs: number; speedNs: number };
  /** The shapes of its runs that changed most. A side that lacks a shape has a count of 0. */
  shapes?: { shape: string; before: Amount; after: Amount }[];
}

/** The time that passed, without what tracing took. */
export interface Elapsed extends Verdict {
  /** The whole command, the time from its first submit to its last completion, or a mean frame. */
  of: 'command' | 'work' | 'frame';
  thresholdPercent: number;
  beforeNs: number;
  afterNs: number;
  changeNs: number;
  /** What changed most, if it is slower or faster. 'outside' is the command's time before and after its work. */
  cause?: TimeCause | 'outside';
  /** Those that moved it most come first. */
  causes: { cause: TimeCause | 'outside'; beforeNs: number; afterNs: number }[];
}

export interface SideFacts {
  /** The name of its first file, or for `gpu-tracer compare` its command. */
  title: string;
  /** The commands of the processes in its first trace. */
  commands: string[];
  device: string;
  /** The total of each of its files. */
  totalsNs: number[];
}

export type LoneRow = Figures & { name: string; kind: string };

export interface Diff {
  /** The verdict of the total, unless a row or the elapsed time is slower. With a `refusal` it is 'unclear'. */
  verdict: Verdict['verdict'];
  thresholdPercent: number;
  total: Total;
  /** Only `compare` has it. */
  elapsed?: Elapsed;
  /** The largest change comes first, and the rows that are not in the total come last. */
  changes: Change[];
  /** The `changes` that have one name on both sides, the most serious verdict first. */
  rows: Change[];
  /** The names that only "after" has, and those that only "before" has, whether or not they were paired. */
  added: LoneRow[];
  missing: LoneRow[];
  sides: { before: SideFacts; after: SideFacts };
  warnings: string[];
  /** Why the comparison cannot be trusted. It is absent if it can. */
  refusal?: string;
  /** Which part of each side's first trace was compared. It is absent if all of it was. */
  parts?: { before?: PartFinding; after?: PartFinding };
}
