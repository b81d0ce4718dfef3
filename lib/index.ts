// The entry point `gpu-tracer`. Most of the package is loaded on first use, so that importing it costs almost
// nothing.

import './util/check-bundle';
import { join } from 'node:path';
import type { GpuTracer, TracerOptions } from './tracer/types';
import { amendDawnFlags, webgpuFlags } from './sources/webgpu/dawn-flags';
import type { ZoneBatch } from './model/types';

export { GpuTracerError } from './util/errors';
export { webgpuFlags, withWebgpuFlags } from './sources/webgpu/dawn-flags';
export type { Detail, QueueStats, SourceLocation, Zone, ZoneBatch, ZoneSummary } from './model/types';
export type {
  GpuTracer,
  Handle,
  TracerOptions,
  TracerStats,
  VulkanHandles,
  WaitOptions,
  ZoneOptions,
} from './tracer/types';

// Dawn heeds only the last enable-dawn-features flag. Without this merge, create([...own, ...webgpuFlags]) would lose
// the program's own toggles.
amendDawnFlags((flags) => flags.includes(webgpuFlags[0]));

/** The folder that holds gpu_tracer.h, to put on the include path of another addon. */
export const includeDir: string = join(__dirname, '../native/include');

/** Starts tracing. Call it before the program creates its GPU device, or pass `vulkan`. */
export function createGpuTracer(options?: TracerOptions): GpuTracer {
  const { checkOptions } = require('./tracer/options') as typeof import('./tracer/options');
  const settings = checkOptions(options);
  if (!settings.enabled) {
    const { DisabledTracer } = require('./tracer/disabled') as typeof import('./tracer/disabled');
    return new DisabledTracer();
  }
  const { Tracer } = require('./tracer/tracer') as typeof import('./tracer/tracer');
  return new Tracer(settings);
}

/** Streams a trace file. A file that was cut short yields all that it holds. */
export function readTrace(path: string): AsyncIterable<ZoneBatch> {
  const { readBatches } = require('./decode/read-trace') as typeof import('./decode/read-trace');
  return readBatches(path);
}
