import type { Verdict } from '../stats/verdict';
import type { ZoneSummary } from '../model/types';

/**
 * The format version of a saved Measurement. A release that changes the meaning of a field raises it, and still reads
 * older versions.
 */
export const MEASUREMENT_VERSION = 1;

/** A GPUDevice, as `adapter.requestDevice()` gives it. */
export interface WebGpuDevice {
  readonly queue: object;
  readonly createComputePipeline: unknown;
}

export interface Rates {
  gbPerSecond?: number;
  gflops?: number;
}

/** The highest rates that a device reaches. It is plain data, and can be saved for the option `peak` of a later run. */
export interface DevicePeak {
  /** The name of the device, as in `Measurement.device`. */
  device: string;
  /** The bytes that it reads and writes in its memory, in 10⁹ a second. */
  gbPerSecond: number;
  /** Its operations on 32-bit floats, in 10⁹ a second. A fused multiply-add counts as two. */
  gflops: number;
}

/** What runs around each iteration. The GPU finishes the work of each step before the next step begins. */
export interface IterationOptions {
  /**
   * Runs before each iteration, and is awaited. Neither it nor its GPU work is timed.
   *
   * @throws Its error ends the measurement. It is `ERR_INVALID_OPTION` to pass anything but a function.
   * @example
   * import { measure } from 'gpu-tracer/bench';
   *
   * await measure(tracer, 'sort', runGpuWork, { setup: uploadInput });
   */
  setup?: () => unknown;
  /**
   * Runs after each iteration, even one that throws, and is awaited. Neither it nor its GPU work is timed.
   *
   * @throws Its error ends the measurement. It is `ERR_INVALID_OPTION` to pass anything but a function.
   * @example
   * import { measure } from 'gpu-tracer/bench';
   *
   * await measure(tracer, 'sort', runGpuWork, { teardown: checkOutput });
   */
  teardown?: () => unknown;
  /**
   * Evicts the GPU's caches between `setup` and each iteration. Pass the WebGPU device that does the work, which then
   * keeps 256 MiB for that purpose. Without WebGPU, pass a function that submits work which evicts them.
   */
  coldCache?: WebGpuDevice | (() => unknown) | false;
}

export interface MeasureOptions extends IterationOptions {
  /**
   * The time limit for warm-up and sampling together. It does not count the first iteration, which compiles shaders,
   * but it counts `setup`, `teardown` and `coldCache`. Default: 800.
   */
  maxTimeMs?: number;
  /** This many samples are taken even if that exceeds the time limit. Default: 10. */
  minSamples?: number;
  /** Sampling ends early once the 95% interval of the median is within this fraction of the median. Default: 0.002. */
  targetNoise?: number;
  /** The bytes that one iteration moves. With it, the measurement has `gbPerSecond`. */
  bytes?: number;
  /** The floating-point operations that one iteration does. With it, the measurement has `gflops`. */
  flops?: number;
  /**
   * With it and `bytes` or `flops`, the measurement has `shareOfPeak`. Pass the WebGPU device that does the work, for
   * measurePeak() to probe, or pass the figures.
   */
  peak?: WebGpuDevice | Partial<DevicePeak>;
}

export type AxisValue = string | number | boolean;

/** The values of each parameter of a benchmark. */
export type Axes = Readonly<Record<string, readonly AxisValue[]>>;

/** One value from each axis. */
export type ParametersOf<A extends Axes> = { [Axis in keyof A]: A[Axis][number] };

/** What measureAxes() measures for one combination of parameters. Its options override those of the call. */
export interface BenchmarkCase extends MeasureOptions {
  /**
   * The function to measure.
   *
   * @throws Its error ends the measurement. It is `ERR_INVALID_ARGUMENT` to pass anything but a function.
   * @example
   * import { measureAxes } from 'gpu-tracer/bench';
   *
   * await measureAxes(tracer, 'sort', { size: [256, 512] }, ({ size }) => ({ iteration: runGpuWork, bytes: size }));
   */
  iteration: () => unknown;
  /**
   * Runs once, after the combination has been measured or has failed, and is awaited. Free its buffers here.
   *
   * @throws Its error ends the measurement. It is `ERR_INVALID_ARGUMENT` to pass anything but a function.
   * @example
   * import { measureAxes } from 'gpu-tracer/bench';
   *
   * await measureAxes(tracer, 'sort', { size: [256, 512] }, () => ({ iteration: runGpuWork, dispose: freeBuffers }));
   */
  dispose?: () => unknown;
}

/**
 * The result of measure(). It is plain data: save it with JSON.stringify, alone or in an array, for `gpu-tracer
 * diff`.
 */
export interface Measurement {
  version: number;
  name: string;
  device: string;
  driver: string;
  /** For each iteration, the time in which at least one queue was busy. */
  samplesNs: number[];
  medianNs: number;
  /** The 95% interval of the median. */
  intervalNs: [number, number];
  /** The interquartile range of the samples, as a fraction of the median. */
  spread: number;
  /** The median time from calling the iteration to seeing its work finished. */
  hostNs: number;
  /** The lowest and highest reading of the counter `clock` while sampling, if the tracer has that counter. */
  clockMhz?: [number, number];
  gbPerSecond?: number;
  gflops?: number;
  /** With the option `peak`: the device's rates, and this measurement's rates as fractions of them. */
  peak?: Rates;
  shareOfPeak?: Rates;
  /** True if the GPU's caches were evicted before each iteration. */
  coldCache?: boolean;
  /** From measureAxes(): the value of each axis. */
  parameters?: Record<string, AxisValue>;
  /** The zones inside the work, summed over `zoneIterations` extra iterations at the detail 'dispatch'. */
  zones: ZoneSummary[];
  zoneIterations: number;
  warnings: string[];
}

export interface CompareOptions {
  /** The smallest change to report as slower or faster. Default: 1.5. */
  thresholdPercent?: number;
}

export interface Comparison extends Verdict {
  warnings: string[];
}

export interface InterleavedComparison extends Comparison {
  before: Measurement;
  after: Measurement;
}
