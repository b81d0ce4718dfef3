import { GpuTracerError } from '../util/errors';
import type { Batch } from '../query/batch';
import type { Mark } from '../model/catalog';
import { isGpuWork } from '../model/kinds';
import { BusyTime } from '../query/busy-time';
import { forEachTimedZone } from '../query/zone-row';
import { survivesRounding, TO_STOP_ROUNDING } from '../model/rounding';
import { realHrtimeNs } from '../util/real-clock';
import { formatDuration } from '../util/text';
import { checkTracer } from '../tracer/check-tracer';
import { type BenchmarkAccess, ACQUIRE_FOR_BENCHMARK } from '../tracer/benchmark-access';
import type { GpuTracer } from '../tracer/types';
import type { UntimedSteps } from './settings';
import { noWorkMessage, unseenDeviceError } from './warnings';
import { cacheFlushOf } from './webgpu/memory-kernels';
import { runAndSubmitWrites } from './webgpu/pending-writes';
import { withRealImmediates } from './webgpu/real-immediates';

/** What some batches say of the work in them. */
interface Work {
  gpuNs: number;
  /** How many of its zones were dropped or evicted, so that their time is missing from `gpuNs`. */
  lost: number;
  /** The names of the devices that ran it. */
  devices: Set<string>;
  /** The largest step to which its timestamps are rounded, or 0. */
  roundingNs: number;
  /** It had timestamps around single commands, which slow the work down. */
  hasInnerTimestamps: boolean;
}

/** What one call of the measured function produced. */
export interface IterationResult extends Work {
  batches: Batch[];
  /** The marks of `batches` and of the untimed steps around them, in order. The counters' readings are among them. */
  marks: Mark[];
  /** The devices whose caches were evicted before the call, if that was asked for. */
  coldDevices?: Set<string>;
  /** When the call began, on the clock of process.hrtime.bigint(). */
  startNs: bigint;
  hostNs: number;
}

function workIn(batches: readonly Batch[]): Work {
  const busy = new BusyTime();
  const work = { lost: 0, devices: new Set<string>(), roundingNs: 0, hasInnerTimestamps: false };
  for (const batch of batches) {
    work.lost += batch.dropped - batch.untimable + batch.evicted;
    forEachTimedZone(batch, (zone) => {
      busy.add(zone);
      if (zone.track.queue) work.devices.add(zone.track.queue.device);
      work.roundingNs = Math.max(work.roundingNs, zone.roundingNs);
      work.hasInnerTimestamps ||= isGpuWork(zone.kind);
    });
  }
  return { ...work, gpuNs: busy.anyQueueNs };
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
      result = { ...workIn(batches), batches, coldDevices, startNs, hostNs };
    } finally {
      if (teardown) await this.#run(() => runAndSubmitWrites(teardown));
    }
    if (survivesRounding(result.roundingNs, result.gpuNs)) return { ...result, marks: this.#marks.splice(0) };
    const message = `The iteration is too short to measure, because WebGPU rounds its timestamps to ${formatDuration(result.roundingNs)}.`;
    throw new GpuTracerError('ERR_UNSUPPORTED', `${message} ${TO_STOP_ROUNDING}`);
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
    const { lost, devices } = workIn(await this.#run(evict));
    if (lost > 0) return undefined;
    if (devices.size > 0) return devices;
    if (!isOwn) throw unseenDeviceError('The cache flush', attached);
    throw new GpuTracerError(
      'ERR_NO_GPU_WORK',
      noWorkMessage(attached, 'The function in the option coldCache'),
    );
  }
}
