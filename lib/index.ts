// The entry point `gpu-tracer`. Most of the package is loaded on first use, so that importing it costs almost
// nothing.

import './util/check-bundle';
import { join } from 'node:path';
import type { GpuTracer, TracerOptions } from './tracer/types';
import { amendDawnFlags, isTracingOff, withoutRounding, wrapDawnCreate } from './sources/webgpu/dawn-flags';
import type { Diff } from './analysis/diff/types';
import type { ZoneBatch } from './query/zone-batch';
import type { DiffOptions, Trace, TraceSource } from './trace/types';

export { GpuTracerError } from './util/errors';
export { webgpuFlags, withWebgpuFlags } from './sources/webgpu/dawn-flags';
export type { Detail, QueueStats, SourceLocation, TracingCost, Zone, ZoneSummary } from './model/types';
export type { SummaryKey } from './query/keys';
export type { MeasureName } from './query/measures';
export type { SummaryOptions, ZoneBatch } from './query/zone-batch';
export type { Direction } from './query/zone-row';
export type { Cause } from './query/gaps/causes';
export type { Finding } from './analysis/findings';
export type { Advice } from './analysis/advice/types';
export type { GpuMetrics } from './query/gpu-metrics/row-sums';
export type { MeasuredLimit } from './analysis/limits/from-metrics';
export type { Counts } from './query/counts/types';
export type { Report, ReportRow } from './analysis/report';
export type { Change, Diff } from './analysis/diff/types';
export type {
  CounterRow,
  FrameRow,
  GapRow,
  HostSpanRow,
  TableName,
  TableRows,
  ZoneTableRow,
} from './trace/rows';
export type {
  DiffOptions,
  Group,
  GroupKey,
  GroupOptions,
  PartOptions,
  ReportOptions,
  RowOptions,
  TableGroups,
  TableOptions,
  TimeGroup,
  Trace,
  TraceSource,
  ZoneChoice,
} from './trace/types';
export type {
  GpuTracer,
  Handle,
  SaveOptions,
  TracerOptions,
  TracerStats,
  TriggerOptions,
  VulkanHandles,
  WaitOptions,
  ZoneOptions,
} from './tracer/types';

let hasHookedDawn = false;

function hookDawn(): void {
  if (hasHookedDawn) return;
  hasHookedDawn = true;
  // Dawn heeds only the last enable-dawn-features flag. Without this merge, create([...own, ...webgpuFlags]) would lose
  // the program's own toggles.
  amendDawnFlags();
  // A tracer with the option `webgpu` is made after create(), when it is too late to turn Dawn's rounding off.
  wrapDawnCreate((flags, create) => create(withoutRounding(flags)));
}

if (!isTracingOff()) hookDawn();

/** The folder that holds gpu_tracer.h, to put on the include path of another addon. */
export const includeDir: string = join(__dirname, '../native/include');

/**
 * Starts tracing. Call it before the program creates its GPU device, or pass the handles of an existing device in
 * `options.vulkan`. With `options.webgpu` it needs no Vulkan and no native code. A console or Tracy output that cannot
 * start causes a warning, and no error.
 *
 * @throws {GpuTracerError} `ERR_INVALID_OPTION` if an option is unknown or has a wrong value.
 * @throws {GpuTracerError} `ERR_INVALID_HANDLE` if a handle in `vulkan` is null or is not a handle, or the commands
 *   of the device cannot be found.
 * @throws {GpuTracerError} `ERR_NO_LOADER` if `vulkan` is given and the system has no Vulkan loader.
 * @throws {GpuTracerError} `ERR_OUTPUT` if the file `output`, or the folder of `triggers`, cannot be written.
 * @throws {GpuTracerError} `ERR_NATIVE_LOAD` if the package's native libraries cannot be loaded.
 * @example
 * import { createGpuTracer } from 'gpu-tracer';
 *
 * const tracer = createGpuTracer({ output: 'app.gputrace' });
 * await runGpuWork();
 * console.table((await tracer.close()).summary());
 */
export function createGpuTracer(options?: TracerOptions): GpuTracer {
  const { checkOptions } = require('./tracer/options') as typeof import('./tracer/options');
  const settings = checkOptions(options);
  if (!settings.enabled) {
    const { DisabledTracer } = require('./tracer/disabled') as typeof import('./tracer/disabled');
    return new DisabledTracer();
  }
  hookDawn();
  const { Tracer } = require('./tracer/tracer') as typeof import('./tracer/tracer');
  if (settings.webgpu !== undefined) {
    const { openWithOutputs } =
      require('./tracer/webgpu-outputs') as typeof import('./tracer/webgpu-outputs');
    return new Tracer(settings, openWithOutputs(settings));
  }
  const { openNativeSource } = require('./tracer/native-source') as typeof import('./tracer/native-source');
  return new Tracer(settings, openNativeSource(settings));
}

/**
 * Opens one or more saved traces, to ask questions of them. Several are added up, as `gpu-tracer report` adds them. Bytes
 * are not copied, so leave them unchanged.
 *
 * @throws {GpuTracerError} `ERR_INVALID_ARGUMENT` if a source is neither a path nor bytes.
 * @throws {GpuTracerError} `ERR_TRACE_UNREADABLE` if a file cannot be opened or read.
 * @throws {GpuTracerError} `ERR_TRACE_EMPTY` if a source has no bytes.
 * @throws {GpuTracerError} `ERR_TRACE_FOREIGN` if a source is not a trace.
 * @throws {GpuTracerError} `ERR_TRACE_VERSION` if a trace was written by a newer release.
 * @example
 * import { openTrace } from 'gpu-tracer';
 *
 * const trace = await openTrace('app.gputrace');
 * console.table((await trace.report()).zones, ['name', 'count', 'totalNs']);
 */
export function openTrace(source: TraceSource | readonly TraceSource[]): Promise<Trace>;
export function openTrace(source: unknown, second?: unknown): Promise<Trace> {
  const { SavedTrace } = require('./trace/trace') as typeof import('./trace/trace');
  return SavedTrace.open(source, second);
}

/**
 * Gives what `gpu-tracer diff --format json` prints. Each side is one run of a program, or an array of runs. If the two
 * cannot be compared, the verdict is 'unclear' and `refusal` says why. It also throws what `openTrace()` does.
 *
 * @throws {GpuTracerError} `ERR_INVALID_OPTION` if an option is unknown or wrong, or a trace has no such part.
 * @throws {GpuTracerError} `ERR_NO_GPU_WORK` if a trace has no GPU time to compare.
 * @example
 * import { diffTraces } from 'gpu-tracer';
 *
 * const { verdict, total, refusal } = await diffTraces('before.gputrace', 'after.gputrace', { skipWarmup: true });
 * if (refusal || verdict === 'slower') throw new Error(refusal ?? total.message);
 */
export function diffTraces(
  before: Trace | TraceSource | readonly (Trace | TraceSource)[],
  after: Trace | TraceSource | readonly (Trace | TraceSource)[],
  options?: DiffOptions,
): Promise<Diff> {
  const { diffOf } = require('./trace/diff') as typeof import('./trace/diff');
  return diffOf(before, after, options);
}

/**
 * Reads a trace file batch by batch, in bounded memory. A file that was cut short or damaged yields all that can be
 * read, and its last batch has `complete` set to false.
 *
 * The call itself never throws. The errors below are thrown by the iteration.
 *
 * @throws {GpuTracerError} `ERR_TRACE_UNREADABLE` if the file cannot be opened or read.
 * @throws {GpuTracerError} `ERR_TRACE_EMPTY` if the file has no bytes.
 * @throws {GpuTracerError} `ERR_TRACE_FOREIGN` if the file is not a trace.
 * @throws {GpuTracerError} `ERR_TRACE_VERSION` if the trace was written by a newer release.
 * @example
 * import { readTrace } from 'gpu-tracer';
 *
 * for await (const batch of readTrace('app.gputrace')) {
 *   for (const zone of batch) console.log(zone.name, zone.durationNs);
 * }
 */
export function readTrace(path: string): AsyncIterable<ZoneBatch> {
  const { readBatches } = require('./decode/read-trace') as typeof import('./decode/read-trace');
  return readBatches(path);
}
