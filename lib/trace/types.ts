// The public types of `openTrace()` and `diffTraces()`.

import type { Report, ReportRow } from '../analysis/report';
import type { Cause } from '../query/gaps/causes';
import type { SummaryKey } from '../query/keys';
import type { MeasureName, MeasureSums } from '../query/measures';
import type { TableName, TableRows } from './rows';

/** The path of a trace, or its bytes. Either may be gzipped. */
export type TraceSource = string | URL | Uint8Array | ArrayBuffer;

/** These choose a part of a trace, as the flags of the same names do. */
export interface PartOptions {
  /** Only the work submitted from this time or frame on, as in '1.5s' or 'frame:10'. A number is in seconds. */
  from?: string | number;
  /** Only the work submitted before this time, or up to the end of this frame. */
  to?: string | number;
  /** Leaves out the start, in which kernels run for the first time. */
  skipWarmup?: boolean;
}

/** These choose the work of some zones, as the flags of the same names do. */
export interface ZoneChoice {
  /** Only the work inside the zones or labels with this name. */
  zone?: string;
  /** Of those, only the one that took longest, apart from waiting for others. */
  slowest?: boolean;
}

export interface TableOptions extends PartOptions {
  /** What shares a row. The default is 'name'. With any other keys, the rows hold only GPU work. */
  by?: SummaryKey | readonly SummaryKey[];
  /** Further figures to sum for each row. */
  measure?: MeasureName | readonly MeasureName[];
}

export interface ReportOptions extends TableOptions, ZoneChoice {
  /** Only the rows whose name or entry point contains this text. It changes neither shares nor findings. */
  filter?: string;
  /** A time with its unit, as in '16.7ms'. The findings count the frames over it, and explain the worst. */
  frameBudget?: string;
}

export interface DiffOptions extends TableOptions {
  /** The smallest change to call slower or faster. The default is 1.5. */
  thresholdPercent?: number;
  /** What the times are for. The default is a frame, if frames hold most of the work. */
  per?: 'frame' | 'program';
}

export interface RowOptions<Name extends TableName> extends PartOptions, ZoneChoice {
  /** Only the rows whose name, or whose kernel's entry point, contains this text. Frames and gaps have no name. */
  filter?: string;
  /** Only the rows for which this holds. */
  where?: RowFunction<Name, unknown>;
}

type RowFunction<Name extends TableName, Value> = (row: TableRows[Name]) => Value;

/** A column, or a function of the row. For zones it may be a key of a report, which gives the text that a report shows. */
export type GroupKey<Name extends TableName> =
  keyof TableRows[Name] | (Name extends 'zones' ? SummaryKey : never) | RowFunction<Name, unknown>;

export interface GroupOptions<Name extends TableName> extends RowOptions<Name> {
  /** What shares a group. With no keys, one group holds every row. */
  by?: GroupKey<Name> | readonly GroupKey<Name>[];
}

export interface Group {
  /** Its value of each key of `by`. */
  keys: unknown[];
  count: number;
}

/** The figures of its rows' `durationNs`. */
export interface TimeGroup extends Group {
  totalNs: number;
  meanNs: number;
  medianNs: number;
  p95Ns: number;
  minNs: number;
  maxNs: number;
}

/** The group of each table. A sum is null if no row has a value. */
export interface TableGroups {
  /** A report's row, with every measure. */
  zones: Group & ReportRow & Required<MeasureSums>;
  hostSpans: TimeGroup & { bytes: number | null };
  frames: TimeGroup & { gpuNs: number | null };
  gaps: TimeGroup & { timesNs: Record<Cause, number> };
  /** The figures of its samples' values. */
  counters: Group & Record<'total' | 'mean' | 'median' | 'p95' | 'min' | 'max', number>;
}

/**
 * One or more saved traces. Each question reads them anew, in bounded memory, so it holds no file open and needs no
 * closing. Its methods also throw what `openTrace()` does, if a file has changed since.
 */
export interface Trace {
  /**
   * Gives what `gpu-tracer report --format json` prints: the table, the findings and the warnings.
   *
   * @throws {GpuTracerError} `ERR_INVALID_OPTION` if an option is unknown or wrong, or the trace has no such part.
   * @example
   * import { openTrace } from 'gpu-tracer';
   *
   * const trace = await openTrace('app.gputrace');
   * const { zones, findings } = await trace.report({ by: 'kernel', skipWarmup: true });
   * console.log(zones[0].name, zones[0].totalNs, findings.find(({ type }) => type === 'verdict')?.message);
   */
  report(options?: ReportOptions): Promise<Report>;

  /**
   * Iterates over the rows of a table. What the trace has lost is in no row, and `report()` says what that is.
   *
   * @throws {GpuTracerError} `ERR_INVALID_ARGUMENT` if there is no such table.
   * @throws {GpuTracerError} `ERR_INVALID_OPTION` if an option is unknown or wrong. If the trace has no such part, the
   *   iteration throws this.
   * @example
   * import { openTrace } from 'gpu-tracer';
   *
   * const trace = await openTrace('app.gputrace');
   * for await (const gap of trace.rows('gaps', { where: ({ durationNs }) => durationNs > 1e6 }))
   *   console.log(gap.durationNs, gap.cause, gap.caller?.line);
   */
  rows<Name extends TableName>(table: Name, options?: RowOptions<Name>): AsyncIterable<TableRows[Name]>;

  /**
   * Adds up the rows of a table by any keys, with the largest total first. Zones are added up as in a report, so they
   * are only the GPU work unless `by` is 'name' alone or includes 'kind'.
   *
   * @throws {GpuTracerError} `ERR_INVALID_ARGUMENT` if there is no such table.
   * @throws {GpuTracerError} `ERR_INVALID_OPTION` if an option is unknown or wrong, or the trace has no such part.
   * @example
   * import { openTrace } from 'gpu-tracer';
   *
   * const trace = await openTrace('app.gputrace');
   * const uploads = await trace.group('zones', { by: 'zone', where: ({ direction }) => direction === 'upload' });
   * for (const { keys, bytes, totalNs } of uploads) console.log(keys[0], bytes, totalNs);
   */
  group<Name extends TableName>(table: Name, options?: GroupOptions<Name>): Promise<TableGroups[Name][]>;
}
