import { invalid } from '../util/check-arguments';
import { GpuTracerError } from '../util/errors';
import { VERSION } from '../util/version';
import { ACQUIRE_FOR_BENCHMARK } from './benchmark-access';
import type { Tracer } from './tracer';
import type { GpuTracer } from './types';

/** The key under which every tracer has the version of the package that made it. */
export const TRACER_VERSION = Symbol.for('gpu-tracer.version');

/**
 * Checks the `tracer` argument of gpu-tracer/bench and gpu-tracer/otel. Returns it with its internal methods, or
 * undefined if it is disabled. It does not use instanceof, because the tracer may come from another copy of this version.
 */
export function checkTracer(tracer: GpuTracer): Tracer | undefined {
  if (typeof tracer?.flush !== 'function' || typeof tracer.subscribe !== 'function') {
    throw invalid('tracer', tracer, 'what createGpuTracer() returned');
  }
  const version = (tracer as Partial<Tracer>)[TRACER_VERSION];
  if (version !== VERSION) {
    throw new GpuTracerError(
      'ERR_INVALID_ARGUMENT',
      `tracer comes from another version of gpu-tracer (${version ?? 'an earlier one'}) than this function ` +
        `(${VERSION}). Install only one version; "npm ls gpu-tracer" lists them.`,
    );
  }
  return ACQUIRE_FOR_BENCHMARK in tracer ? (tracer as Tracer) : undefined;
}
