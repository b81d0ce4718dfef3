// `gpu-tracer/bench`.

import '../util/check-bundle';

export { compare } from './compare';
export { formatMeasurements } from './format';
export { gpuTimed } from './gpu-timed';
export { measure, measureInterleaved } from './measure';
export type { CompareOptions, Comparison, InterleavedComparison, Measurement, MeasureOptions } from './types';
