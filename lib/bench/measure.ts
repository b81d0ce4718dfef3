import { Summary } from '../query/summary';
import { ProgressBar } from '../util/progress-bar';
import { realNowMs } from '../util/real-clock';
import { printable } from '../util/text';
import { checkFunction } from '../util/check-arguments';
import type { GpuTracer } from '../tracer/types';
import { checkThreshold, compareInTurns } from '../stats/verdict';
import { estimateMedian, intervalOf, median, sorted, spreadOf } from '../stats/estimate';
import { IterationRunner } from './iteration-runner';
import { measurePeak } from './peak';
import { sampleEnough, WarmUp } from './sampling';
import { SampleSeries } from './sample-series';
import { checkName, checkSettings, MEASURE_KEYS, type MeasureSettings } from './settings';
import { withShareOfPeak } from './share-of-peak';
import { ThrottlingLog } from './throttling';
import {
  type CompareOptions,
  type InterleavedComparison,
  type Measurement,
  MEASUREMENT_VERSION,
  type MeasureOptions,
  type Rates,
} from './types';
import { warningsOf } from './warnings';
import { isWebGpuDevice } from './webgpu/device';

type Iteration = () => unknown;

/** The most iterations that are executed to fill `Measurement.zones`. */
const ZONE_ITERATIONS = 10;

/** Warms up, and then samples in rounds. Each round calls each of the functions once. */
async function sample(
  runner: IterationRunner,
  iterations: Iteration[],
  settings: MeasureSettings,
  bar: ProgressBar,
): Promise<SampleSeries[]> {
  const throttling = new ThrottlingLog();
  const order = iterations.map((_, index) => index);
  const round = async (all?: SampleSeries[]): Promise<number> => {
    let totalNs = 0;
    // The order is reversed in each round, so that no function always follows the same other one.
    for (const index of order.reverse()) {
      const result = await runner.runIteration(iterations[index], settings.steps);
      throttling.add(result);
      all?.[index].add(result);
      totalNs += result.gpuNs;
    }
    return totalNs;
  };

  await round();
  const startMs = realNowMs();
  const nowMs = (): number => {
    const now = realNowMs();
    bar.update((now - startMs) / settings.maxTimeMs);
    return now;
  };
  const warmUp = new WarmUp(startMs, settings.maxTimeMs / 3);
  while (!warmUp.isOver(await round(), nowMs()));

  const all = iterations.map(() => new SampleSeries());
  await sampleEnough(all, () => round(all), settings, startMs, nowMs);
  await throttling.waitForReading(runner, all);
  throttling.discardFrom(all, settings.minSamples);
  return all;
}

async function measureZones(
  runner: IterationRunner,
  iteration: Iteration,
  { steps, maxTimeMs }: MeasureSettings,
): Promise<Pick<Measurement, 'zones' | 'zoneIterations'>> {
  // The first iteration is discarded. Dawn begins its next command buffer right after a submit, so that buffer still
  // has the previous detail.
  await runner.runIteration(iteration, steps);
  const summary = new Summary();
  const endMs = realNowMs() + maxTimeMs / 20;
  let zoneIterations = 0;
  do for (const batch of (await runner.runIteration(iteration, steps)).batches) summary.add(batch);
  while (++zoneIterations < ZONE_ITERATIONS && realNowMs() < endMs);
  return { zones: summary.rows(), zoneIterations };
}

type Statistics = Pick<Measurement, 'samplesNs' | 'medianNs' | 'intervalNs' | 'spread' | 'hostNs'> & Rates;

function statisticsOf(series: SampleSeries, { bytes, flops }: MeasureSettings): Statistics {
  const samplesNs = series.gpuNs;
  const hostNs = median(series.samples.map((sample) => sample.hostNs)) || 0;
  const medianNs = median(samplesNs) || 0;
  if (medianNs === 0) return { samplesNs, medianNs, intervalNs: [0, 0], spread: 0, hostNs };
  const [low, high] = intervalOf(estimateMedian(samplesNs));
  return {
    samplesNs,
    medianNs,
    // A single sample gives an infinite upper bound, which JSON cannot hold.
    intervalNs: [Math.min(low, medianNs), Math.min(Math.max(high, medianNs), Number.MAX_SAFE_INTEGER)],
    spread: spreadOf(sorted(samplesNs)),
    hostNs,
    ...(bytes !== undefined && { gbPerSecond: bytes / medianNs }),
    ...(flops !== undefined && { gflops: flops / medianNs }),
  };
}

/** @internal Measures any number of functions in turns. */
export async function measureAll(
  tracer: GpuTracer,
  name: string,
  iterations: Iteration[],
  settings: MeasureSettings,
): Promise<Measurement[]> {
  const peak = isWebGpuDevice(settings.peak) ? await measurePeak(tracer, settings.peak) : settings.peak;
  return IterationRunner.with(tracer, async (runner) => {
    const { access } = runner;
    const bar = new ProgressBar(printable(name, 30));
    access.coarsen(true);
    const all = await sample(runner, iterations, settings, bar).finally(() => bar.clear());
    access.coarsen(false);

    const measurements: Measurement[] = [];
    for (const [index, series] of all.entries()) {
      const drivers = access.devices().filter((device) => series.devices.has(device.name));
      measurements.push({
        version: MEASUREMENT_VERSION,
        name,
        device: [...series.devices].join(', '),
        driver: [...new Set(drivers.map((device) => device.driver))].join(', '),
        ...statisticsOf(series, settings),
        ...(series.clockMhz && { clockMhz: series.clockMhz }),
        ...(settings.steps.coldCache && series.warmDevices.size === 0 && { coldCache: true }),
        ...(await measureZones(runner, iterations[index], settings)),
        warnings: warningsOf(series, access.attached),
      });
    }
    return peak ? measurements.map((each) => withShareOfPeak(each, peak)) : measurements;
  });
}

/**
 * Measures the GPU time of `iteration`. After a warm-up, it calls the function and waits for the GPU repeatedly,
 * until the median is precise enough or the time is up.
 *
 * The samples are taken at the detail 'submit', which does not slow the work, and `Measurement.zones` comes from
 * extra iterations. The zones of the measurement never reach collect(). Errors reject the promise.
 *
 * @throws {GpuTracerError} `ERR_INVALID_ARGUMENT` if `tracer` is not a tracer, `name` is empty or not a string, or
 *   `iteration` is not a function.
 * @throws {GpuTracerError} `ERR_INVALID_OPTION` if an option is unknown or has a wrong value.
 * @throws {GpuTracerError} `ERR_NO_GPU_WORK` if the tracer sees no work from the option `coldCache`.
 * @throws {GpuTracerError} `ERR_WEBGPU` if the device in `coldCache` cannot run the cache flush.
 * @throws {GpuTracerError} `ERR_UNSUPPORTED` if WebGPU rounds its timestamps, and the work is too short for that.
 * @throws {GpuTracerError} `ERR_DISABLED` if the tracer is disabled.
 * @throws {GpuTracerError} `ERR_CLOSED`, `ERR_TIMEOUT` or `ERR_DEVICE_LOST` if a flush fails.
 * @throws Any error of `iteration` itself, of a function in `options`, or of measurePeak().
 * @example
 * import { measure } from 'gpu-tracer/bench';
 *
 * const { medianNs, gflops } = await measure(tracer, 'matmul', runGpuWork, { flops: 2 * 1024 ** 3 });
 */
export async function measure(
  tracer: GpuTracer,
  name: string,
  iteration: () => unknown,
  options: MeasureOptions = {},
): Promise<Measurement> {
  checkFunction('iteration', iteration);
  checkName(name);
  const [measurement] = await measureAll(tracer, name, [iteration], checkSettings(options));
  return measurement;
}

/**
 * Measures two functions in alternation, and compares their GPU times. A drift of the GPU's clock or temperature
 * affects both alike, so this detects smaller changes than compare() can. The options apply to both functions. Errors
 * reject the promise.
 *
 * @throws {GpuTracerError} `ERR_INVALID_ARGUMENT` if `tracer` is not a tracer, `name` is empty or not a string, or
 *   `before` or `after` is not a function.
 * @throws {GpuTracerError} `ERR_INVALID_OPTION` if an option is unknown or has a wrong value.
 * @throws {GpuTracerError} `ERR_NO_GPU_WORK` if the tracer sees no work from the option `coldCache`.
 * @throws {GpuTracerError} `ERR_WEBGPU` if the device in `coldCache` cannot run the cache flush.
 * @throws {GpuTracerError} `ERR_UNSUPPORTED` if WebGPU rounds its timestamps, and the work is too short for that.
 * @throws {GpuTracerError} `ERR_DISABLED` if the tracer is disabled.
 * @throws {GpuTracerError} `ERR_CLOSED`, `ERR_TIMEOUT` or `ERR_DEVICE_LOST` if a flush fails.
 * @throws Any error of `before` or `after` itself, of a function in `options`, or of measurePeak().
 * @example
 * import { measureInterleaved } from 'gpu-tracer/bench';
 *
 * const { verdict, ratio } = await measureInterleaved(tracer, 'matmul', runGpuWork, runTunedGpuWork);
 */
export async function measureInterleaved(
  tracer: GpuTracer,
  name: string,
  before: () => unknown,
  after: () => unknown,
  options: MeasureOptions & CompareOptions = {},
): Promise<InterleavedComparison> {
  checkFunction('before', before);
  checkFunction('after', after);
  checkName(name);
  const settings = checkSettings(options, [...MEASURE_KEYS, 'thresholdPercent']);
  const threshold = checkThreshold(options.thresholdPercent);
  const [a, b] = await measureAll(tracer, name, [before, after], settings);
  const verdict = compareInTurns(a, b, threshold);
  return { ...verdict, warnings: [...new Set([...a.warnings, ...b.warnings])], before: a, after: b };
}
