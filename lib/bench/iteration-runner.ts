import { GpuTracerError } from '../util/errors';
import type { Batch } from '../model/batch';
import type { Mark } from '../model/catalog';
import { BusyTime } from '../query/busy-time';
import { forEachTimedZone } from '../query/zone-row';
import { survivesRounding, TO_STOP_ROUNDING } from '../model/rounding';
import { realHrtimeNs } from '../util/real-clock';
import { formatDuration } from '../util/text';
import { checkTracer } from '../tracer/check-tracer';
import { type BenchmarkAccess, ACQUIRE_FOR_BENCHMARK } from '../tracer/benchmark-access';
import type { GpuTracer } from '../tracer/types';
import { devicesOf, queuesOf } from './devices-of';
import type { UntimedSteps } from './settings';
import { noWorkMessage, unseenDeviceError } from './warnings';
import { cacheFlushOf } from './webgpu/cache-flush';
import { runAndSubmitWrites } from './webgpu/pending-writes';
import { withRealImmediates } from './webgpu/real-immediates';

/** What one call of the measured function produced. */
export interface IterationResult {
  batches: Batch[];
  /** The marks of `batches` and of the untimed steps around them, in order. The counters' readings are among them. */
  marks: Mark[];
  /** The devices whose caches were evicted before the call, if that was asked for. */
  coldDevices?: Set<string>;
  gpuNs: number;
  /** When the call began, on the clock of process.hrtime.bigint(). */
  startNs: bigint;
  hostNs: number;
  /** How many of its zones were dropped or evicted, so that their time is missing from `gpuNs`. */
  lost: number;
}

function lostZones(batches: readonly Batch[]): number {
  return batches.reduce((sum, batch) => sum + batch.dropped - batch.untimable + batch.evicted, 0);
}

function checkRounding({ batches, gpuNs }: Pick<IterationResult, 'batches' | 'gpuNs'>): void {
  const rounded = queuesOf(batches).find(({ roundingNs }) => !survivesRounding(roundingNs, gpuNs));
  if (!rounded) return;
  throw new GpuTracerError(
    'ERR_UNSUPPORTED',
    `The iteration is too short to measure, because WebGPU rounds its timestamps to ${formatDuration(rounded.roundingNs!)}. ` +
      TO_STOP_ROUNDING,
  );
}

/** Calls a measured function and collects its zones, with exclusive access to the tracer. */
export class IterationRunner {
  #batches: Batch[] = [];
  #marks: Mark[] = [];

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
    return withRealImmediates(async () => {
      const runner = new IterationRunner(await enabled[ACQUIRE_FOR_BENCHMARK]());
      try {
        return await use(runner);
      } finally {
        runner.access.release();
      }
    });
  }

  async runIteration(
    iteration: () => unknown,
    { setup, teardown, coldCache }: UntimedSteps = {},
  ): Promise<IterationResult> {
    if (setup) await this.#run(() => runAndSubmitWrites(setup));
    let result: Omit<IterationResult, 'marks'>;
    try {
      const coldDevices = coldCache && (await this.#evictCaches(coldCache));
      const startNs = realHrtimeNs();
      const batches = await this.#run(iteration);
      const hostNs = Number(realHrtimeNs() - startNs);
      const busy = new BusyTime();
      for (const batch of batches) forEachTimedZone(batch, (zone) => busy.add(zone));
      result = { batches, coldDevices, gpuNs: busy.anyQueueNs, startNs, hostNs, lost: lostZones(batches) };
    } finally {
      if (teardown) await this.#run(() => runAndSubmitWrites(teardown));
    }
    checkRounding(result);
    return { ...result, marks: this.#marks.splice(0) };
  }

  /** Calls `step`, waits for the GPU, and returns the batches that have come since the step before it. */
  async #run(step: () => unknown): Promise<Batch[]> {
    await step();
    await this.access.flush();
    const batches = this.#batches.splice(0);
    this.#marks = this.#marks.concat(...batches.map((batch) => batch.marks));
    return batches;
  }

  /** Returns the devices on which the eviction ran, or undefined if its zones were lost and so cannot tell. */
  async #evictCaches(coldCache: NonNullable<UntimedSteps['coldCache']>): Promise<Set<string> | undefined> {
    const { attached } = this.access;
    const isOwn = typeof coldCache === 'function';
    if (!isOwn && !attached) throw unseenDeviceError('The cache flush', attached);
    const evict = isOwn ? () => runAndSubmitWrites(coldCache) : await cacheFlushOf(coldCache);
    const batches = await this.#run(evict);
    if (lostZones(batches) > 0) return undefined;
    const devices = devicesOf(batches);
    if (devices.size > 0) return devices;
    if (!isOwn) throw unseenDeviceError('The cache flush', attached);
    throw new GpuTracerError(
      'ERR_NO_GPU_WORK',
      noWorkMessage(attached, 'The function in the option coldCache'),
    );
  }
}
