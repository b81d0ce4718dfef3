import type { GpuTracer } from '../../tracer/types';
import type { IterationOptions } from '../types';
import { gpuTimeOfCall } from './gpu-time-of-call';
import { UnreadTimes } from './unread-times';

/**
 * Wraps a function for vitest 4 and the tinybench 2 inside it, which ignore what a task returns but accept a clock.
 * Returns the last two arguments of vitest's bench(): the task, and options whose clock `now` advances only by the
 * task's GPU time. If the harness does not read that clock, there is a process warning.
 *
 * The options ask for 100 iterations, because a time limit would be counted in GPU time. They also make an error fail
 * the run, where vitest would otherwise show an empty result.
 *
 * @throws {GpuTracerError} `ERR_INVALID_ARGUMENT` if `iteration` is not a function.
 * @throws {GpuTracerError} `ERR_INVALID_OPTION` if an option is unknown or has a wrong value.
 * @throws The task rejects with the same errors as that of gpuTimed().
 * @example
 * import { gpuTimedWithClock } from 'gpu-tracer/bench';
 *
 * declare function bench(name: string, task: () => Promise<void>, options: object): void; // From vitest 4.
 *
 * bench('matmul', ...gpuTimedWithClock(tracer, runGpuWork));
 */
export function gpuTimedWithClock(
  tracer: GpuTracer,
  iteration: () => unknown,
  options: IterationOptions = {},
): [
  task: () => Promise<void>,
  options: { now: () => number; iterations: number; time: number; warmupTime: number; throws: boolean },
] {
  const run = gpuTimeOfCall(tracer, iteration, options);
  const unread = new UnreadTimes(
    'Nothing reads the clock that gpuTimedWithClock() returns, so the harness does not show the GPU time of its ' +
      "task. In vitest 4, pass both of its results: bench('name', ...gpuTimedWithClock(tracer, work)). In vitest 5 " +
      'use gpuTimed(), and in mitata use gpuTimedForMitata().',
  );
  let totalNs = 0;
  const task = async (): Promise<void> => {
    const gpuNs = await run();
    totalNs += gpuNs;
    unread.offered();
  };
  const now = (): number => {
    unread.read();
    return totalNs / 1e6;
  };
  return [task, { now, iterations: 100, time: 0, warmupTime: 0, throws: true }];
}
