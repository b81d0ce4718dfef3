// The rows of a trace's tables, as `trace.rows()` gives them. tables.ts says where each column comes from.

import type { SourceLocation } from '../model/types';
import type { Cause } from '../query/gaps/causes';
import type { Direction } from '../query/zone-row';

/**
 * What every row has. Moments are bigints on the clock of process.hrtime.bigint(), which JSON.stringify writes as decimal
 * strings. What the trace does not say is null.
 */
export interface RowOfProcess {
  pid: number;
  /** A name for its host, if the traces come from several or were recorded with their host's name. */
  host: string | null;
}

/** A row that may have a JavaScript stack. */
export interface RowWithStack {
  /** Innermost frame first. */
  stack: readonly SourceLocation[] | null;
  /** The innermost frame of `stack` that is outside node_modules, Node itself and gpu-tracer. */
  caller: SourceLocation | null;
}

/** A range of GPU work. `Zone` explains the fields that it also has. A zone comes after those inside it. */
export interface ZoneTableRow extends RowOfProcess, RowWithStack {
  id: number;
  parentId: number | null;
  name: string;
  kind: string;
  queue: string | null;
  depth: number;
  frame: number;
  /** False if a limit on the overhead left it without timestamps. All its times but `submitNs` are null then. */
  timed: boolean;
  submitNs: bigint;
  startNs: bigint | null;
  endNs: bigint | null;
  durationNs: number | null;
  busyNs: number | null;
  /** The part of `busyNs` that no other zone counts. These times add up to a report's `totalNs`. */
  selfNs: number | null;
  netNs: number | null;
  /** The step to which WebGPU rounded its timestamps, and so the most by which its times are off. */
  roundingNs: number | null;
  /** Its times are estimates, because it had to be timed apart from the rest of its render pass. */
  timedApart: boolean;
  shared: boolean;
  source: SourceLocation | null;
  groups: [number, number, number] | null;
  kernel: string | null;
  entryPoint: string | null;
  enclosing: string | null;
  /** The `id` of the innermost of the program's own zones around it. Null too if unrelated ones share the work. */
  zoneId: number | null;
  /** What a copy moved. */
  bytes: number | null;
  /** Where a copy went: from the host, to it, or within the device. */
  direction: Direction | null;
}

/** A call or a promise of one of the program's threads, or a run of equal samples of its JavaScript. */
export interface HostSpanRow extends RowOfProcess, RowWithStack {
  name: string;
  /** Later releases may add activities. */
  activity:
    | 'submit'
    | 'compile'
    | 'wait'
    | 'readback'
    | 'upload'
    | 'allocate'
    | 'display'
    | 'script'
    | 'gc'
    | 'idle'
    | 'runtime'
    | 'tracer'
    | 'record'
    | 'other';
  threadId: number;
  thread: string;
  startNs: bigint;
  endNs: bigint;
  durationNs: number;
  /** True for a promise, whose thread was free meanwhile. */
  async: boolean;
  /** True for a profiler's samples, whose times are estimates. */
  sampled: boolean;
  bytes: number | null;
  direction: 'upload' | 'readback' | null;
  /** For a call of WebGPU's: the `id` and the name of the innermost of the program's zones in which it was made. */
  zoneId: number | null;
  zone: string | null;
  /** The identity of the kernel that it compiled. */
  kernel: string | null;
  /** All else that its source says of it, such as `cacheHit`. */
  attributes: Record<string, string | number>;
}

/** The time from one present, or call of `tracer.frame()`, to the next. */
export interface FrameRow extends RowOfProcess {
  /** The `frame` of the zones that were submitted in it. */
  frame: number;
  startNs: bigint;
  endNs: bigint;
  durationNs: number;
  /** The time in which any queue ran its work. */
  gpuNs: number | null;
}

/** A time in which none of a process's queues ran timed work. Its stack is that of the chief call or sample. */
export interface GapRow extends RowOfProcess, RowWithStack {
  startNs: bigint;
  endNs: bigint;
  durationNs: number;
  /** What most of it went to. */
  cause: Cause;
  /** The call or the function behind that cause, or why the cause is unknown. */
  detail: string | null;
  /** The time of each cause. These add up to `durationNs`. */
  timesNs: Record<Cause, number>;
}

/** One sample of a GPU's sensor, of one of its metrics, or of the memory that a process has allocated. */
export interface CounterRow extends RowOfProcess {
  name: string;
  unit: string;
  device: string;
  /** The GPU's PCI address or UUID. */
  gpu: string | null;
  timeNs: bigint;
  value: number;
  /** For a GPU metric, the time from `timeNs` on of which `value` is the mean. Weigh a mean of such rows by it. */
  durationNs: number | null;
}

/** The row of each table. */
export interface TableRows {
  zones: ZoneTableRow;
  hostSpans: HostSpanRow;
  frames: FrameRow;
  gaps: GapRow;
  counters: CounterRow;
}

export type TableName = keyof TableRows;
