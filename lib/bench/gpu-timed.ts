import { GpuTracerError } from '../util/errors';
import { checkFunction } from '../util/check-arguments';
import type { GpuTracer } from '../tracer/types';
import { IterationRunner } from './iteration-runner';
import { noWorkMessage } from './warnings';

/** Wraps a tinybench task so that it reports GPU time, in milliseconds. An iteration with no or lost zones rejects. */
export function gpuTimed(
  tracer: GpuTracer,
  iteration: () => unknown,
): () => Promise<{ overriddenDuration: number }> {
  checkFunction('iteration', iteration);
  return async () => {
    const { gpuNs, lost } = await IterationRunner.with(tracer, async (runner) => {
      runner.access.setDetail('submit');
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
