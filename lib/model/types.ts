import type { DETAILS, KINDS, RESET_METHODS } from '../format/records';

/**
 * Which zones the tracer makes automatically. Each level adds to the one before it.
 * - zones: none, so there are only the program's own.
 * - submit: one for each submission.
 * - barrier: one for the work between each two of the program's barriers, which lets that work still overlap.
 * - dispatch: one for each dispatch, copy, render pass and debug label.
 * - draw: one for each draw.
 */
export type Detail = (typeof DETAILS)[number];

export interface SourceLocation {
  file: string;
  line: number;
  /** Only in compiled or minified code for which no source map was found. It counts from 1. */
  column?: number;
  function?: string;
}

/** One timed range of GPU work. JSON.stringify works on it, and writes the bigints as decimal strings. */
export interface Zone {
  /**
   * For the program's own zones, the value that beginZone() returned. It repeats for each queue and each
   * resubmission.
   */
  id: number;
  /**
   * The id of the enclosing zone in the command buffer, or of the enclosing zone() call. It is never guessed from
   * overlapping times.
   */
  parentId: number | null;
  name: string;
  /** Later releases may add kinds. */
  kind: (typeof KINDS)[number] | (string & {});
  pid: number;
  /**
   * The queue's name, which is unique in its process. It is null for a window (a zone without a command buffer) that
   * held no GPU work.
   */
  queue: string | null;
  depth: number;
  /** The number of frames that had ended when the zone was submitted. */
  frame: number;
  /** This time, `startNs` and `endNs` are on the clock of process.hrtime.bigint(). */
  submitNs: bigint;
  startNs: bigint;
  endNs: bigint;
  durationNs: number;
  /** `durationNs` minus the time in which the queue was idle between submissions. */
  busyNs: number;
  /**
   * For a dispatch, the time that it takes untraced: `durationNs` minus what a timestamp adds on its queue. It is absent
   * if that cost could not be measured, or if the dispatch might have overlapped other work.
   */
  netNs?: number;
  /**
   * True for a window whose work also lies in an unrelated window, because its owner cannot be known. Adding up such
   * zones counts that work twice.
   */
  shared: boolean;
  /**
   * Present for a draw or a copy that had to be timed apart from the rest of its render pass, as in WebGL. Its duration
   * is an estimate of what it takes among the others.
   */
  timedApart?: true;
  source?: SourceLocation;
  /** The workgroup counts of a direct dispatch. */
  groups?: [number, number, number];
  /** The identity of the kernel that it ran. The same code and specialization have the same one in every run. */
  kernel?: string;
  /** The name of that kernel's entry function, if it has one that says anything. */
  entryPoint?: string;
  /**
   * The name of the innermost zone or label around it. It is absent for a window, and for work that has only unrelated
   * windows around it.
   */
  enclosing?: string;
  /** The JavaScript stack that launched the work, innermost frame first. It needs the option `stacks`. */
  stack?: readonly SourceLocation[];
  /** The innermost frame of `stack` that is outside node_modules, Node itself and gpu-tracer. */
  caller?: SourceLocation;
}

/**
 * The statistics of all zones with one name and kind. The times are computed from `Zone.busyNs`. With the option `by`,
 * they are those of the GPU work with one key, and a render pass counts without the draws that were timed in it.
 */
export interface ZoneSummary {
  /** With the option `by`, the key as a table shows it, such as "app.mjs:42". */
  name: string;
  /** With the option `by`, it is 'mixed' for a row that holds several kinds of work. */
  kind: Zone['kind'];
  /** How many zones there were. This is exact, also with the option `overhead`. */
  count: number;
  /**
   * Present only if the option `overhead` left some of the zones untimed: how many were timed. The totals, the mean
   * and the quantiles are then estimates, and the extremes are those of the timed ones. If none was timed, all are 0.
   */
  timed?: number;
  /**
   * Present for timed render passes whose draws were left untimed. Their time outside the draws is then an estimate:
   * that is `selfNs`, and in a row that leaves the draws out, all times. It is also `all` if a zone is `timedApart`.
   */
  estimated?: 'self' | 'all';
  /**
   * Present only if WebGPU rounded the timestamps: the step. The totals and the mean are then 0 if they are too short to
   * be true, and the quantiles and extremes are 0 if single zones are.
   */
  roundingNs?: number;
  totalNs: number;
  /** Present with `timed` or `roundingNs`: the 95% interval of `totalNs`. It ends at Infinity if the trace cannot tell. */
  intervalNs?: [number, number];
  /** The total of `Zone.netNs`. It is absent unless every timed zone has one. */
  netNs?: number;
  /** The part of `totalNs` that the timestamps of dispatches added, where that is known. Shares leave it out. */
  timestampNs?: number;
  /** `totalNs` minus the time of the zones inside these. */
  selfNs: number;
  meanNs: number;
  medianNs: number;
  p95Ns: number;
  minNs: number;
  maxNs: number;
  /** How many different kernels these zones ran. It is absent if the trace identifies none of them. */
  kernels?: number;
  /** How many of these zones are `shared`. Their times hold other zones' work too. It is absent if none is. */
  shared?: number;
}

/** What tracing has cost the program. The times on the GPU and on the host are estimates. */
export interface TracingCost {
  /** These figures in words. */
  message: string;
  /** The share of the program's active time that it would not have taken untraced. It is null with the option `vulkan`. */
  share: number | null;
  /** That share from when a limit on the overhead began to leave work untimed. It is null if none has. */
  limitedShare: number | null;
  /** Present if a part of the cost could not be measured, so that those shares are lower bounds. */
  atLeast?: true;
  timestamps: number;
  /** The time in which queues were busy, with `gpuNs` in it. */
  busyNs: number;
  /** What tracing added to `busyNs`. It counts only the queues on which the cost of a timestamp is known, and is null if there are none. */
  gpuNs: number | null;
  /** The part of `gpuNs` that was lost because timestamps kept work from overlapping, and the most that it can be. */
  lostOverlapNs: number;
  mostLostOverlapNs: number;
  /** The time that tracing took on the program's threads. It is null with the option `vulkan`. */
  hostNs: number | null;
  /** The time that it took on the tracer's own thread, for which the program does not wait. */
  backgroundNs: number | null;
  /** The time from the first submit to the last result, summed over processes. */
  spanNs: number;
}

export interface QueueStats {
  name: string;
  device: string;
  reset: (typeof RESET_METHODS)[number];
  clock: 'calibrated' | 'estimated';
  /** An upper bound on the error of `Zone.startNs` and `Zone.endNs` on this queue. */
  clockErrorNs: number;
  /** Present if WebGPU rounds this queue's timestamps: the step, and so the most by which one duration is off. */
  roundingNs?: number;
}
