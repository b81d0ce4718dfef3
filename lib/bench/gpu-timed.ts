import { GpuTracerError } from '../util/errors';
import { checkFunction } from '../util/check-arguments';
import type { GpuTracer } from '../tracer/types';
import { IterationRunner } from './iteration-runner';
import { noWorkMessage } from './warnings';

/**
 * Wraps a function as a tinybench task that reports its GPU time, in milliseconds, in place of its time on the host.
 *
 * This call throws only if `iteration` is not a function. The other errors reject the promise of the task.
 *
 * @throws {GpuTracerError} `ERR_INVALID_ARGUMENT` if `iteration` is not a function, or `tracer` is not a tracer.
 * @throws {GpuTracerError} `ERR_NO_GPU_WORK` if an iteration submits no GPU work.
 * @throws {GpuTracerError} `ERR_ZONES_LOST` if some of an iteration's zones could not be timed.
 * @throws {GpuTracerError} `ERR_DISABLED` if the tracer is disabled.
 * @throws {GpuTracerError} `ERR_CLOSED`, `ERR_TIMEOUT` or `ERR_DEVICE_LOST` if a flush fails.
 * @throws Any error of `iteration` itself.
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
): () => Promise<{ overriddenDuration: number }> {
  checkFunction('iteration', iteration);
  return async () => {
    const { gpuNs, lost } = await IterationRunner.with(tracer, async (runner) => {
      runner.access.coarsen(true);
      const result = await runner.runIteration(iteration);
      if (result.gpuNs === 0 && result.lost === 0)
        throw new GpuTracerError('ERR_NO_GPU_WORK', noWorkMessage(runner.access.attached));
      return result;
    });
    if (lost > 0) {
      const message = `${lost} of the iteration's zones could not be timed. tracer.stats().warnings says why.`;
      throw new GpuTracerError('ERR_ZONES_LOST', message);
    }
    return { overriddenDuration: gpuNs / 1e6 };
  };
}
