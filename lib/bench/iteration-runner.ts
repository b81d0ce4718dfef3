import { GpuTracerError } from '../util/errors';
import type { Batch } from '../model/batch';
import { checkTracer } from '../tracer/check-tracer';
import { type BenchmarkAccess, ACQUIRE_FOR_BENCHMARK } from '../tracer/benchmark-access';
import type { GpuTracer } from '../tracer/types';
import { busyNs } from './busy-time';

/** What one call of the measured function produced. */
export interface IterationResult {
  batches: Batch[];
  gpuNs: number;
  /** When the call began, on the clock of process.hrtime.bigint(). */
  startNs: bigint;
  hostNs: number;
  /** How many of its zones were dropped or evicted, so that their time is missing from `gpuNs`. */
  lost: number;
}

/** Calls a measured function and collects its zones, with exclusive access to the tracer. */
export class IterationRunner {
  #batches: Batch[] = [];

  private constructor(readonly access: BenchmarkAccess) {
    access.divert((batch) => this.#batches.push(batch));
  }

  /**
   * Calls `use` with a runner. Other benchmarks on the same tracer wait until it is done, or their work would be
   * counted in its samples.
   */
  static async with<T>(tracer: GpuTracer, use: (runner: IterationRunner) => Promise<T>): Promise<T> {
    const enabled = checkTracer(tracer);
    if (!enabled) {
      throw new GpuTracerError(
        'ERR_DISABLED',
        'The tracer is disabled, so it cannot measure anything. ' +
          'Leave out the option enabled, and unset GPU_TRACER_ENABLED.',
      );
    }
    const runner = new IterationRunner(await enabled[ACQUIRE_FOR_BENCHMARK]());
    try {
      return await use(runner);
    } finally {
      runner.access.release();
    }
  }

  async runIteration(iteration: () => unknown): Promise<IterationResult> {
    const startNs = process.hrtime.bigint();
    await iteration();
    await this.access.flush();
    const hostNs = Number(process.hrtime.bigint() - startNs);
    const batches = this.#batches;
    this.#batches = [];
    const lost = batches.reduce((sum, batch) => sum + batch.dropped - batch.tiled + batch.evicted, 0);
    return { batches, gpuNs: busyNs(batches), startNs, hostNs, lost };
  }
}
