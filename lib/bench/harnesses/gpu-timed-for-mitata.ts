import type { GpuTracer } from '../../tracer/types';
import type { IterationOptions } from '../types';
import { gpuTimeOfCall } from './gpu-time-of-call';

/**
 * Wraps a function as the value that a benchmark of mitata yields, so that mitata reports its GPU time. It uses
 * mitata's manual timing. A mitata without that refuses the value, and so cannot show wall time by mistake.
 *
 * @throws {GpuTracerError} `ERR_INVALID_ARGUMENT` if `iteration` is not a function.
 * @throws {GpuTracerError} `ERR_INVALID_OPTION` if an option is unknown or has a wrong value.
 * @throws The benchmark fails with the same errors as the task of gpuTimed().
 * @example
 * import { gpuTimedForMitata } from 'gpu-tracer/bench';
 *
 * declare function bench(name: string, benchmark: () => unknown): void; // From mitata.
 *
 * bench('matmul', function* () {
 *   yield gpuTimedForMitata(tracer, runGpuWork);
 * });
 */
export function gpuTimedForMitata(
  tracer: GpuTracer,
  iteration: () => unknown,
  options: IterationOptions = {},
): object {
  // mitata's figures for the heap and the CPU's counters would mostly describe the tracer.
  return { manual: gpuTimeOfCall(tracer, iteration, options), heap: false, counters: false };
}
