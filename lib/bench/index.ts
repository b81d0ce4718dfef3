// `gpu-tracer/bench`.

import '../util/check-bundle';

export { measureAxes } from './axes';
export { compare } from './compare';
export { formatMeasurements } from './format';
export { gpuTimed, gpuTimedForMitata, gpuTimedWithClock } from './harnesses';
export { measure, measureInterleaved } from './measure';
export { measurePeak } from './peak';
export type {
  BenchmarkCase,
  CompareOptions,
  Comparison,
  DevicePeak,
  InterleavedComparison,
  IterationOptions,
  Measurement,
  MeasureOptions,
} from './types';
