import { invalid } from '../util/check-arguments';
import type { Tracer } from './tracer';
import type { GpuTracer } from './types';
import { ACQUIRE_FOR_BENCHMARK } from './benchmark-access';

/**
 * Checks the `tracer` argument of gpu-tracer/bench and gpu-tracer/otel. Returns it with its internal methods, or
 * undefined if it is disabled. It does not use instanceof, because the tracer may come from another copy of the package.
 */
export function checkTracer(tracer: GpuTracer): Tracer | undefined {
  if (typeof tracer?.flush !== 'function' || typeof tracer.subscribe !== 'function') {
    throw invalid('tracer', tracer, 'what createGpuTracer() returned');
  }
  return ACQUIRE_FOR_BENCHMARK in tracer ? (tracer as Tracer) : undefined;
}
