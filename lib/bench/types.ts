import type { ZoneSummary } from '../model/types';

/** Of a saved Measurement. A release that changes what a field means raises it, and still reads the old ones. */
export const MEASUREMENT_VERSION = 1;

export interface MeasureOptions {
  /** For warm-up and samples together, not counting the first iteration, which compiles shaders. Default: 800. */
  maxTimeMs?: number;
  /** Taken even past the time limit. Default: 10. */
  minSamples?: number;
  /** Sampling ends early once the median's interval is within this share of it. Default: 0.002. */
  targetNoise?: number;
  /** Moved by one iteration. */
  bytes?: number;
  /** Done by one iteration. */
  flops?: number;
}

/** Plain data: it survives JSON.stringify, and `gpu-tracer diff` reads one or an array of them. */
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
  /** The range of the middle half of the samples, as a share of the median. */
  spread: number;
  /** The median time from calling the iteration to seeing its work finished. */
  hostNs: number;
  /** The lowest and highest reading of the counter `clock` while sampling, if the tracer has that counter. */
  clockMhz?: [number, number];
  gbPerSecond?: number;
  gflops?: number;
  /** What one iteration holds, summed over `zoneIterations` separate iterations at the detail 'dispatch'. */
  zones: ZoneSummary[];
  zoneIterations: number;
  warnings: string[];
}

export interface CompareOptions {
  /** The smallest change that matters. Default: 1.5. */
  thresholdPercent?: number;
}

export interface Comparison {
  /** faster, slower: the whole interval is past the threshold. same: it is all within it. */
  verdict: 'same' | 'faster' | 'slower' | 'unclear';
  /** after / before, with its 95% interval. */
  ratio: number;
  interval: [number, number];
  warnings: string[];
}

export interface InterleavedComparison extends Comparison {
  before: Measurement;
  after: Measurement;
}
