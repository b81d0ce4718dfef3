import type { GpuTracer } from '../../tracer/types';
import type { IterationOptions } from '../types';
import { gpuTimeOfCall } from './gpu-time-of-call';
import { UnreadTimes } from './unread-times';

/** A program may make many values before mitata runs any, but a plain benchmark makes one in each iteration. */
const MAX_UNUSED = 1000;

const unused = new UnreadTimes(
  'mitata is timing the call of gpuTimedForMitata(), and no GPU work. Make the benchmark a generator that yields its result.',
  MAX_UNUSED,
);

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
  const gpuTime = gpuTimeOfCall(tracer, iteration, options);
  unused.offered();
  const manual = (): Promise<number> => {
    unused.read();
    return gpuTime();
  };
  // mitata's figures for the heap and the CPU's counters would mostly describe the tracer.
  return { manual, heap: false, counters: false };
}
