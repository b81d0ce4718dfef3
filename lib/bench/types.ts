import type { ZoneSummary } from '../model/types';

/**
 * The format version of a saved Measurement. A release that changes the meaning of a field raises it, and still reads
 * older versions.
 */
export const MEASUREMENT_VERSION = 1;

export interface MeasureOptions {
  /**
   * The time limit for warm-up and sampling together. It does not count the first iteration, which compiles shaders.
   * Default: 800.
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
  /** The zones inside the work, summed over `zoneIterations` extra iterations at the detail 'dispatch'. */
  zones: ZoneSummary[];
  zoneIterations: number;
  warnings: string[];
}

export interface CompareOptions {
  /** The smallest change to report as slower or faster. Default: 1.5. */
  thresholdPercent?: number;
}

export interface Comparison {
  /**
   * 'faster' or 'slower' if the whole interval lies beyond the threshold, 'same' if it lies wholly within the
   * threshold, and 'unclear' otherwise.
   */
  verdict: 'same' | 'faster' | 'slower' | 'unclear';
  /** The time after divided by the time before. `interval` is its 95% confidence interval. */
  ratio: number;
  interval: [number, number];
  warnings: string[];
}

export interface InterleavedComparison extends Comparison {
  before: Measurement;
  after: Measurement;
}
