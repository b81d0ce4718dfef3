// The entry point `gpu-tracer/web`, for pages, Workers and Electron's renderers. scripts/bundle.js makes one ES module
// of it, in which each file that has a twin named *.web.ts is replaced by that.

import { takeOverFromRecorder } from '../page/take-over';
import { hasWebgl, watchWebgl } from '../sources/webgl';
import { checkCommonOptions, COMMON_KEYS } from '../tracer/common-options';
import { DisabledTracer } from '../tracer/disabled';
import { Tracer } from '../tracer/tracer';
import { openWebGpuSource } from '../tracer/webgpu-source';
import { checkInteger, checkKeys, invalidOption } from '../util/check-arguments';
import { GpuTracerError } from '../util/errors';
import { sharedBetweenCopies } from '../util/shared-between-copies';
import { labelInPage } from './labels';
import { SavingTracer } from './saving-tracer';
import type { WebGpuTracer, WebTracerOptions } from './types';

export { GpuTracerError } from '../util/errors';
export type { Detail, QueueStats, SourceLocation, TracingCost, Zone, ZoneSummary } from '../model/types';
export type { SummaryKey } from '../query/keys';
export type { SummaryOptions, ZoneBatch } from '../query/zone-batch';
export type { TracerStats, WaitOptions } from '../tracer/types';
export type { WebGpuTracer, WebTracerOptions } from './types';

const DEFAULT_SAVED_BYTES = 64e6;

/** All copies of the package use the first one's source. */
const watchWebglOfFirstCopy = sharedBetweenCopies('webgl.1', watchWebgl);

/**
 * Starts tracing the WebGPU devices that this page or Worker requests from now on, and all its WebGL.
 *
 * @throws {GpuTracerError} `ERR_INVALID_OPTION` if an option is unknown or has a wrong value.
 * @throws {GpuTracerError} `ERR_UNSUPPORTED` if there is neither WebGL nor `navigator.gpu`, and the option `webgpu` is not given.
 * @example
 * import { createGpuTracer } from 'gpu-tracer/web';
 *
 * const tracer = createGpuTracer();
 * await runGpuWork();
 * console.table((await tracer.flush()).summary());
 */
export function createGpuTracer(options: WebTracerOptions = {}): WebGpuTracer {
  const given = checkKeys('', options, [...COMMON_KEYS, 'maxSavedBytes']);
  const settings = checkCommonOptions(given, true);
  const maxSavedBytes = checkInteger(
    'maxSavedBytes',
    given.maxSavedBytes ?? DEFAULT_SAVED_BYTES,
    64e3,
    2 ** 30,
  );
  if (settings.keep && given.maxSavedBytes !== undefined)
    throw invalidOption(
      'maxSavedBytes',
      given.maxSavedBytes,
      'keep.bytes in its place, to keep the newest work',
    );
  if (!settings.enabled) return new DisabledTracer();
  settings.webgpu ??= (globalThis as { navigator?: { gpu?: unknown } }).navigator?.gpu;
  takeOverFromRecorder();
  watchWebglOfFirstCopy();
  if (settings.webgpu || hasWebgl()) {
    const source = openWebGpuSource(settings);
    labelInPage(settings, source.session);
    return settings.keep ? new Tracer(settings, source) : new SavingTracer(settings, source, maxSavedBytes);
  }
  throw new GpuTracerError(
    'ERR_UNSUPPORTED',
    'There is no navigator.gpu here, and no WebGL. WebGPU needs a browser that has it, and a page from https or localhost. To go on ' +
      'without tracing, pass { enabled: "gpu" in navigator }.',
  );
}
