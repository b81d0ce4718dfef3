// Adapters that have other benchmark harnesses report GPU time.

import type { GpuTracer } from '../tracer/types';
import { emitWarning } from '../tracer/warnings';
import { checkFunction, checkKeys } from '../util/check-arguments';
import { GpuTracerError } from '../util/errors';
import { realNowMs } from '../util/real-clock';
import { IterationRunner } from './iteration-runner';
import { checkSteps, STEP_KEYS } from './settings';
import type { IterationOptions } from './types';
import { noWorkMessage } from './warnings';

/** A harness may call a task a few times without looking at the result, to warm up or to see if it is async. */
const MAX_UNREAD = 3;

/** Warns, once, when a harness keeps calling a task and does not read the GPU times that the task offers. */
class UnreadTimes {
  #count = 0;
  #warned = false;

  constructor(
    private readonly warning: string,
    private readonly maxUnread = MAX_UNREAD,
  ) {}

  offered(): void {
    if (++this.#count <= this.maxUnread || this.#warned) return;
    this.#warned = true;
    emitWarning(this.warning);
  }

  read(): void {
    this.#count = 0;
  }
}

/**
 * Checks the arguments that every adapter for a harness takes. Returns a function that runs one iteration and
 * resolves to its GPU time in nanoseconds. A harness has no place for a warning about a sample, so it rejects instead.
 */
function gpuTimeOfCall(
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
  const clock = new UnreadTimes(
    'Nothing reads the clock that gpuTimedWithClock() returns, so the harness does not show the GPU time of its ' +
      "task. In vitest 4, pass both of its results: bench('name', ...gpuTimedWithClock(tracer, work)). In vitest 5 " +
      'use gpuTimed(), and in mitata use gpuTimedForMitata().',
  );
  let totalNs = 0;
  const task = async (): Promise<void> => {
    const gpuNs = await run();
    totalNs += gpuNs;
    clock.offered();
  };
  const now = (): number => {
    clock.read();
    return totalNs / 1e6;
  };
  return [task, { now, iterations: 100, time: 0, warmupTime: 0, throws: true }];
}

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
