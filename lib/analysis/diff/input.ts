// The form to which `gpu-tracer diff` reduces each of its files, be it a trace or a file of measurements. A "run" here
// is one execution of a kernel, and never one of the program.

import type { RowGpuMetrics } from '../../query/gpu-metrics/row-sums';
import type { MeasureSums } from '../../query/measures';
import type { PartFinding } from '../../query/part/part-filter';
import { LazyMap } from '../../util/lazy-map';
import { sum } from '../../util/sum';
import type { Samples } from '../../stats/verdict';
import type { Estimate } from '../../stats/estimate';
import type { CountsInput } from './counts-input';
import type { ElapsedInput } from './elapsed-input';
import type { UntimedWork } from './untimed-work';

/** What the times are added up over: all of a file, or its whole frames. */
export type Basis = 'program' | 'frame';

/** Some runs and the sum of their times. With the basis 'frame', both are means for one frame. */
export interface Amount {
  count: number;
  ns: number;
}

/** How long a typical run takes. The estimates are of its nanoseconds. */
export interface RunStatistics {
  median: Estimate;
  mean: Estimate;
  /** Half the interquartile range of the runs, as a fraction of their median. */
  scatter: number;
}

export interface Shape {
  /** Its workgroup counts or its bytes, as text. It is empty if the work has neither. */
  shape: string;
  size: number;
  unit: 'workgroups' | 'invocations' | 'bytes';
  /** How many invocations one of its workgroups has, if the trace says. */
  workgroupSize?: number;
}

export const NO_SHAPE: Shape = { shape: '', size: 0, unit: 'bytes' };

/** `compilingNs` is what first runs took longer than the others, and is left out of `ns`. */
export type SeriesAmount = Amount & { compilingNs?: number };

/** The runs of one kernel with one shape. */
export interface ShapeRuns extends Shape, Record<Basis, SeriesAmount> {
  /** Undefined if no run has a time above 0. */
  statistics: RunStatistics | undefined;
  /** Its only runs were first runs on a driver that compiles then, so any part of their time may be compiling. */
  mayBeCompiling: boolean;
  /** What timestamps are known to have added to each run, on average. */
  timestampNs?: number;
}

/** Such runs, with the amount that a diff counts of them. */
export type Runs = ShapeRuns & Amount;

export interface InputRow extends RowGpuMetrics {
  name: string;
  /** The kind of the zones, or "measurement". */
  kind: string;
  /** False for a zone that lies around or inside the work of other rows. */
  inTotal: boolean;
  count: number;
  /** How many of those have a time. A limit on the overhead leaves the others out. */
  timed: number;
  /** The sums of the measures that the diff shows. */
  sums?: MeasureSums;
  medianNs: number;
  shapes: ShapeRuns[];
  /** What may show that two rows with different names hold the same work. Each is empty if the trace does not say. */
  clues: Record<'code' | 'spirv' | 'name' | 'label' | 'line', string>;
  /** The first few names of its dispatches and render passes. */
  kernelNames: string[];
  /** Only a measurement has them. */
  samples?: Samples;
}

export interface DiffInput {
  /** How messages refer to it. */
  title: string;
  /** In the order in which they first ran. The key is the same for the same row in every input. */
  rows: Map<string, InputRow>;
  /** The conditions that should be the same in all inputs. */
  conditions: { device: string; driver: string; detail: string };
  warnings: string[];
  /** Undefined for measurements. */
  trace: TraceFacts | undefined;
}

export interface TraceFacts {
  /** All GPU time, which includes the time that is in no row. */
  totalNs: Record<Basis, number>;
  /** Series of runs that never overlap, and from which the error of `totalNs` is estimated. */
  partsOfTotal: ShapeRuns[];
  /** What first runs took longer than the others, on a driver that compiles then. It is in no other figure. */
  compilingNs: number;
  /** What tracing is known to have added to the GPU's time. */
  tracingNs: Record<Basis, number>;
  untimed: UntimedWork;
  frames: number;
  /** Each row lies in one frame, so its mean over all the frames would say nothing. */
  hasRowsOfFrames: boolean;
  commands: string[];
  /** One of its devices is a program that runs on the CPU. */
  software: boolean;
  /** A limit on the overhead left some runs untimed. */
  sampled: boolean;
  /** Its timestamps are rounded, and its submissions are too short for that. */
  tooRounded: boolean;
  damaged: boolean;
  partlyRead: boolean;
  reachedSizeLimit: boolean;
  /** Every process marked the end of its part. */
  ended: boolean;
  /** Why it has no GPU time, if it has none. */
  whyEmpty: string | undefined;
  /** Which part of it was read, if not all. */
  part: PartFinding | undefined;
  /** These two are there only if they were asked for. */
  elapsed?: ElapsedInput;
  counts?: CountsInput;
  /** How long its command ran, if the trace is of all of that. Only `compare` knows. */
  commandNs?: number;
  /** It was ended while it still drew frames, so the amount of its work says nothing. Only `compare` knows. */
  isCut?: boolean;
}

export const listOf = (values: Iterable<string>): string => [...new Set(values)].sort().join(', ');

/** The keys of the rows that every input has. */
export function commonKeys(inputs: readonly DiffInput[]): string[] {
  return [...inputs[0].rows.keys()].filter((key) => inputs.every(({ rows }) => rows.has(key)));
}

/** Leaves out the shapes that have no runs on this basis. */
export function runsPer(per: Basis, shapes: readonly ShapeRuns[]): Runs[] {
  return shapes.filter((runs) => runs[per].count > 0).map((runs) => ({ ...runs, ...runs[per] }));
}

export function amountOf(all: readonly Amount[]): Amount {
  return { count: sum(all.map(({ count }) => count)), ns: sum(all.map(({ ns }) => ns)) };
}

export function byShape(all: readonly Runs[]): Map<string, Runs[]> {
  const groups = new LazyMap<string, Runs[]>(() => []);
  for (const runs of all) groups.of(runs.shape).push(runs);
  return groups;
}
