import { realNowMs } from '../../util/real-clock';
import type { GpuTracer } from '../../tracer/types';
import type { IterationOptions } from '../types';
import { gpuTimeOfCall } from './gpu-time-of-call';
import { UnreadTimes } from './unread-times';

/** All tasks share this, because a program may call gpuTimed() anew for each iteration. */
const unread = new UnreadTimes(
  'Nothing reads the GPU times that gpuTimed() returns, so a harness that runs it shows wall time, not GPU time. ' +
    'In vitest 4 or older use gpuTimedWithClock(), and in mitata use gpuTimedForMitata(). In vitest 5 and a ' +
    'current tinybench, the task must return what the function from gpuTimed() returns.',
);

/**
 * Wraps a function as a task for tinybench or vitest 5 that reports its GPU time, in milliseconds, in place of its
 * time on the host. If the harness does not read that time, there is a process warning that says what to use instead.
 *
 * This call throws only if `iteration` or `options` is wrong. The other errors reject the promise of the task.
 *
 * @throws {GpuTracerError} `ERR_INVALID_ARGUMENT` if `iteration` is not a function, or `tracer` is not a tracer.
 * @throws {GpuTracerError} `ERR_INVALID_OPTION` if an option is unknown or has a wrong value.
 * @throws {GpuTracerError} `ERR_NO_GPU_WORK` if an iteration or the option `coldCache` submits no GPU work.
 * @throws {GpuTracerError} `ERR_ZONES_LOST` if some of an iteration's zones could not be timed.
 * @throws {GpuTracerError} `ERR_WEBGPU` if the device in `coldCache` cannot run the cache flush.
 * @throws {GpuTracerError} `ERR_UNSUPPORTED` if WebGPU rounds its timestamps, and the work is too short for that.
 * @throws {GpuTracerError} `ERR_DISABLED` if the tracer is disabled.
 * @throws {GpuTracerError} `ERR_CLOSED`, `ERR_TIMEOUT` or `ERR_DEVICE_LOST` if a flush fails.
 * @throws Any error of `iteration` itself, or of a function in `options`.
 * @example
 * import { gpuTimed } from 'gpu-tracer/bench';
 * import { Bench } from 'tinybench';
 *
 * const bench = new Bench().add('matmul', gpuTimed(tracer, runGpuWork));
 * await bench.run();
 */
export function gpuTimed(
  tracer: GpuTracer,
  iteration: () => unknown,
  options: IterationOptions = {},
): () => Promise<{ overriddenDuration: number }> {
  const run = gpuTimeOfCall(tracer, iteration, options);
  return async () => {
    const startMs = realNowMs();
    let gpuMs = (await run()) / 1e6;
    unread.offered();
    return {
      get overriddenDuration(): number {
        unread.read();
        return gpuMs;
      },
      set overriddenDuration(ms: number) {
        gpuMs = ms;
      },
      // tinybench counts this towards its time limit. Counting the GPU time would make a short kernel run for minutes.
      overriddenIterationCost: realNowMs() - startMs,
    };
  };
}
