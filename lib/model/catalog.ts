// What a trace defines once and its zones then refer to.

import type { AttributeValue } from '../format/attributes';
import type { MetricSamples } from '../format/gpu-metrics';
import type { Activity, DropReason, FRAME_SOURCES, Kind } from '../format/records';
import type { Detail, QueueStats, SourceLocation } from './types';
import type { Use } from './uses';

/** A piece of GPU code. Two kernels may have the same name. */
export interface KernelInfo {
  /** A hash of its code and specialization, which is equal in every run. */
  readonly identity: string;
  /** What its source or its driver knows of it, by name. More may arrive later in the trace. */
  readonly attributes: Map<string, AttributeValue>;
}

export interface NameInfo {
  readonly text: string;
  readonly source: SourceLocation | undefined;
  /** The kernel that the zones with this name run, if the trace says. */
  readonly kernel?: KernelInfo;
}

export interface ThreadInfo {
  readonly id: number;
  name: string;
  /** A clause, if samples of its native code were asked for and could not be taken. */
  whyNoSamples?: string;
}

/** One frame of a call stack. A stack is its innermost frame. */
export interface StackFrame extends SourceLocation {
  readonly caller: StackFrame | undefined;
}

export interface DeviceInfo {
  readonly name: string;
  readonly driver: string;
  /** The API through which the program used it, such as "Vulkan". It is a value to show, and may be empty. */
  readonly api: string;
  /** Its GPU's UUID, in a trace that has GPU metrics, if its API tells. */
  readonly gpu?: string;
  /** Its source sees all its work. Otherwise the source sees only the program's own zones. */
  readonly automatic: boolean;
  /** The device is a program that runs on the CPU. */
  readonly software: boolean;
  /** The time of a pipeline's first run includes compiling it. */
  readonly compilesAtFirstRun: boolean;
  /** Its source has timestamps only at the ends of passes. */
  readonly timesOnlyPasses: boolean;
  /**
   * Its source can measure only how long one stretch of work takes, and not when it ran. So starts are estimates, and a
   * pass has a time only where its draws have none.
   */
  readonly timesOnlyDurations: boolean;
  /** Its driver times each piece of work, whatever the detail, and gives those times on the host's clock. */
  readonly timedByDriver: boolean;
}

export interface ProcessInfo {
  pid: number;
  command: string;
  /** The host's name. Empty unless the trace was asked to keep it. */
  host: string;
  /** A hash of the host's name. Two hosts seldom share one. */
  hostId: number;
  /**
   * A source in JavaScript writes each thread's records apart, and each such part has a ProcessInfo. This one stands for
   * the whole process. It is undefined in that one itself.
   */
  partOf?: ProcessInfo;
  /** Each part numbers its zones from 1. A trace's tables add this, so that an id is unique in the whole process. */
  idOffset?: number;
  /** A copy of its catalog's `hostLabel`. */
  hostLabel?: string;
  /** Added to an hrtime of this process, it gives nanoseconds since 1970. */
  wallOffsetNs: bigint;
  /** Indexed by the `name` column. */
  readonly names: NameInfo[];
  readonly devices: DeviceInfo[];
  /** By the value of the `stack` column. */
  readonly stacks: Map<number, StackFrame>;
  /** Submissions seen, with or without zones. */
  submissions: number;
  /** The finest level at which it submitted. */
  detail: Detail | undefined;
  /**
   * When it first submitted work that `run` left out for its `--delay`, and for its `--duration`. Both count from the
   * start of the command, and are Infinity if there was no such work.
   */
  readonly skipped: { earlyNs: number; lateNs: number };
  /** Samples of its JavaScript were asked for. The trace may still have none. */
  wantsSamples?: boolean;
  /** It wrote its last record, as it does unless a signal, _exit() or exec() ends it. */
  ended: boolean;
  /** A number for each of its devices that was lost. */
  lostDevices?: Set<number>;
  /** Present at the end of a trace that was saved while the process went on. */
  snapshot?: SnapshotInfo;
}

export interface SnapshotInfo {
  /** When it was taken. */
  readonly timeNs: number;
  /** Sentences on the trigger that took it, or an empty text. */
  readonly why: string;
  /** No work was in flight. */
  readonly isSettled: boolean;
  /** How many zones were under way at its start or its end, and so are left out. */
  readonly crossingZones: number;
  /** The window that had been open longest. */
  readonly oldestOpen: { readonly name: NameInfo; readonly timeNs: number } | undefined;
}

export function wholeOf(process: ProcessInfo): ProcessInfo {
  return process.partOf ?? process;
}

/** Some time in which a program was active, and the part of it that it would not have taken untraced. */
export interface Slowdown {
  activeNs: number;
  delayNs: number;
}

/** What tracing has cost on one queue so far, and what is needed to judge that. */
export class QueueCost {
  /** What one timestamp adds to the time of a dispatch. If that is unknown, the other field may say why. */
  timestampNs: number | undefined;
  whyNoTimestampNs: string | undefined;
  timestamps = 0;
  /** What tracing added to the GPU's time, if the source says so itself. */
  gpuNs: number | undefined;
  lostOverlapNs = 0;
  mostLostOverlapNs = 0;
  submissions = 0;
  /** How many of those an earlier snapshot of the process has too, when both are read together. */
  repeatedSubmissions = 0;
  hostNs = 0;
  /** The part of `hostNs` that a library is assumed to have spent on labels for the tracer. */
  libraryNs = 0;
  backgroundNs = 0;
  busyNs = 0;
  firstSubmitNs = Infinity;
  lastCompleteNs = -Infinity;
  /** A limit on the overhead has begun to choose among its work. */
  sampled = false;
  /** Before that began, and from then on. */
  readonly inFull: Slowdown = { activeNs: 0, delayNs: 0 };
  readonly limited: Slowdown = { activeNs: 0, delayNs: 0 };
}

/** A row of the timeline: one queue of a process. With `queue` null, it holds the windows that had no GPU work. */
export interface Track {
  /** Its place in `Catalog.tracks`, and the value of the `track` column. */
  readonly index: number;
  readonly process: ProcessInfo;
  readonly queue: QueueStats | null;
  readonly device: DeviceInfo | undefined;
  readonly cost: QueueCost;
}

export interface CounterInfo {
  readonly process: ProcessInfo;
  readonly device: DeviceInfo;
  readonly name: string;
  readonly unit: string;
  /** The GPU's address, which is equal in every process that samples it. May be empty. */
  readonly gpu: string;
  /** If the counter is a total that the driver updates only at intervals, this is the interval. Otherwise it is 0. */
  readonly stepNs: number;
  /**
   * Only a counter of the memory that its process has allocated has this: how much it may allocate. Such a counter
   * keeps its value between samples. All others are sensors, which describe the whole GPU.
   */
  readonly budget: number | undefined;
  /** Only the counters that a timeline makes of GPU metrics have this: the most that the GPU can do. They keep their values too. */
  readonly capacity?: number;
}

/** Grows as a trace is decoded; a batch refers only to what was there when it was made. */
export class Catalog {
  readonly processes: ProcessInfo[] = [];
  readonly tracks: Track[] = [];
  readonly counters: CounterInfo[] = [];
  /** The hrtime from which columns and marks count, so that a double holds them to the nanosecond. */
  originNs = 0n;
  /** When traces of several hosts are read together, adding this to an hrtime gives the time on their common clock. */
  shiftNs = 0n;
  /** In that case, a name for its host that no other trace's host has. */
  hostLabel: string | undefined;
  /** Some bytes of its file are wrong. A file that is only cut short is not damaged. */
  damaged = false;
  /** Its file ends in the middle of a record or before the end of its run, or has records of a format that this release cannot read. */
  partlyRead = false;
  /** A limit on its size left out its oldest or its newest work. */
  reachedSizeLimit = false;

  /** `originNs` on the clock of the outputs. */
  get placedNs(): bigint {
    return this.originNs + this.shiftNs;
  }

  addTrack(process: ProcessInfo, queue: QueueStats | null, device?: DeviceInfo): Track {
    const track = { index: this.tracks.length, process, queue, device, cost: new QueueCost() };
    this.tracks.push(track);
    return track;
  }
}

/** Whether the process did work before the first that the trace has. */
export function lacksStart({ reachedSizeLimit }: Catalog, { skipped }: ProcessInfo): boolean {
  return reachedSizeLimit || skipped.earlyNs < Infinity;
}

/** Something that a thread of the program did or waited for, or a run of equal samples of that thread. */
export interface HostSpan {
  type: 'hostSpan';
  process: ProcessInfo;
  thread: ThreadInfo;
  name: NameInfo;
  activity: Activity;
  timeNs: number;
  endNs: number;
  /** The thread was free to do other things meanwhile, as it is while a promise is pending. */
  isAsync: boolean;
  stack: StackFrame | undefined;
  /** For samples: the line of their innermost function in which most of its samples fell. */
  line: number | undefined;
  bytes: number | undefined;
  /** The name of the kernel that it compiled. */
  compiled: NameInfo | undefined;
  /** The innermost window in which it was called. A promise that outlasts that window lacks the name. */
  zoneId: number | undefined;
  zone: NameInfo | undefined;
  use?: Use;
  attributes: ReadonlyMap<string, AttributeValue>;
}

/** For how long a thread ran on a CPU between two times. It does not say when in between. */
export interface CpuTime {
  type: 'cpuTime';
  process: ProcessInfo;
  thread: ThreadInfo;
  timeNs: number;
  endNs: number;
  cpuNs: number;
  /** With this it is one sample of native code, which has no duration and stands for `cpuNs`. The file is a library. */
  sampled: StackFrame | undefined;
}

/** A stretch from a submit on, in which a queue may have run work that has no time. It is not known to be idle. */
export interface UnseenWork {
  type: 'unseen';
  track: Track;
  reason: DropReason;
  timeNs: number;
  /** Before this, its submission was held up by something else. */
  startNs: number;
  endNs: number;
  /** The longest that it can take. For copies this follows from their sizes, and so is the same in every execution. */
  mostNs: number;
  /** For a submission that is no zone because only a part of it was timed: when that part began and ended. */
  timedNs?: readonly [number, number];
  /** What tracing took on the host since the submit before. */
  hostNs: number;
}

export interface FrameMark {
  type: 'frame';
  process: ProcessInfo;
  timeNs: number;
  /** The number of the frame that begins with it. */
  frame: number;
  source: (typeof FRAME_SOURCES)[number];
  /** The time since the mark before is no frame, because the program drew nothing. */
  followsPause?: true;
}

/** Samples of the hardware counters of a whole GPU. Its process is the one that wrote them, and used no GPU. */
export interface GpuMetricsMark extends MetricSamples {
  type: 'gpuMetrics';
  process: ProcessInfo;
  endNs: number;
  /** When the part of the trace that is read begins and ends. The samples beyond it still help to explain its work. */
  part?: readonly [number, number];
}

/** Everything in a trace that is not a timed zone. Times count from `Catalog.originNs`. */
export type Mark =
  | FrameMark
  | { type: 'counter'; counter: CounterInfo; timeNs: number; value: number }
  /** From beginZone to endZone of a window. Its zones have the same id. */
  | {
      type: 'window';
      process: ProcessInfo;
      id: number;
      /** 0 for none. */
      parentId: number;
      name: NameInfo;
      depth: number;
      timeNs: number;
      endNs: number;
    }
  | HostSpan
  | CpuTime
  | GpuMetricsMark
  | UnseenWork
  /** GPU work that was counted but not timed, submitted at `timeNs`. It is also part of the batch's `dropped`. */
  | { type: 'untimed'; track: Track; kind: Kind; name: NameInfo; count: number; timeNs: number };

export function processOfMark(mark: Mark): ProcessInfo {
  return 'process' in mark ? mark.process : 'counter' in mark ? mark.counter.process : mark.track.process;
}
