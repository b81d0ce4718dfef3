import { checkFunction, checkKeys } from '../../util/check-arguments';
import { GpuTracerError } from '../../util/errors';
import type { GpuTracer } from '../../tracer/types';
import { IterationRunner } from '../iteration-runner';
import { checkSteps, STEP_KEYS } from '../settings';
import type { IterationOptions } from '../types';
import { noWorkMessage } from '../warnings';

/**
 * Checks the arguments that every adapter for a harness takes. Returns a function that runs one iteration and
 * resolves to its GPU time in nanoseconds. A harness has no place for a warning about a sample, so it rejects instead.
 */
export function gpuTimeOfCall(
  tracer: GpuTracer,
  iteration: () => unknown,
  options: IterationOptions,
): () => Promise<number> {
  checkFunction('iteration', iteration);
  const steps = checkSteps(checkKeys('', options, STEP_KEYS));
  return () =>
    IterationRunner.with(tracer, async (runner) => {
      runner.access.coarsen(true);
      const { gpuNs, lost } = await runner.runIteration(iteration, steps);
      if (lost > 0) {
        const message = `${lost} of the iteration's zones could not be timed. tracer.stats().warnings says why.`;
        throw new GpuTracerError('ERR_ZONES_LOST', message);
      }
      if (gpuNs === 0) throw new GpuTracerError('ERR_NO_GPU_WORK', noWorkMessage(runner.access.attached));
      return gpuNs;
    });
}
