import { GpuTracerError } from '../util/errors';
import type { Batch } from '../model/batch';
import { checkTracer } from '../tracer/check-tracer';
import { type Lease, LEASE } from '../tracer/lease';
import type { GpuTracer } from '../tracer/types';
import { busyNs } from './busy';

/** One call of an iteration, and all that it gave. */
export interface Run {
  batches: Batch[];
  gpuNs: number;
  /** On the clock of hrtime. */
  startNs: bigint;
  hostNs: number;
  lost: number;
}

/** Runs iterations on a tracer that it has to itself. */
export class Runner {
  #batches: Batch[] = [];

  private constructor(readonly lease: Lease) {
    lease.divert((batch) => this.#batches.push(batch));
  }

  /** Gives `use` a runner. Those who ask meanwhile wait their turn, because their work would end up in its samples. */
  static async with<T>(tracer: GpuTracer, use: (runner: Runner) => Promise<T>): Promise<T> {
    const enabled = checkTracer(tracer);
    if (!enabled) {
      throw new GpuTracerError(
        'ERR_DISABLED',
        'A disabled tracer times nothing. Leave out the option enabled, and unset GPU_TRACER_ENABLED.',
      );
    }
    const runner = new Runner(await enabled[LEASE]());
    try {
      return await use(runner);
    } finally {
      runner.lease.release();
    }
  }

  async run(iteration: () => unknown): Promise<Run> {
    const startNs = process.hrtime.bigint();
    await iteration();
    await this.lease.flush();
    const hostNs = Number(process.hrtime.bigint() - startNs);
    const batches = this.#batches;
    this.#batches = [];
    const lost = batches.reduce((sum, batch) => sum + batch.dropped - batch.tiled + batch.evicted, 0);
    return { batches, gpuNs: busyNs(batches), startNs, hostNs, lost };
  }
}
