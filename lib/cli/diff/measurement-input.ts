import { estimateMedian, median } from '../../stats/estimate';
import type { Measurement } from '../../bench/types';
import { type DiffInput, type InputRow, listOf, NO_SHAPE } from '../../analysis/diff/input';

/** A measurement counts as one run, of its median time, however many samples it has. */
function rowOf({ name, samplesNs, clockMhz, coldCache }: Measurement): InputRow {
  const medianNs = median(samplesNs);
  const amount = { count: 1, ns: medianNs };
  const estimate = estimateMedian(samplesNs);
  const statistics = medianNs > 0 ? { median: estimate, mean: estimate, scatter: 0 } : undefined;
  return {
    name,
    kind: 'measurement',
    inTotal: true,
    count: samplesNs.length,
    timed: samplesNs.length,
    medianNs,
    shapes: [{ ...NO_SHAPE, program: amount, frame: amount, statistics, mayBeCompiling: false }],
    clues: { code: '', name: '', label: '', line: '' },
    kernelNames: [],
    samples: { samplesNs, clockMhz },
    cache: coldCache ? 'cold' : 'warm',
  };
}

export function inputOfMeasurements(title: string, measurements: Measurement[]): DiffInput {
  return {
    title,
    rows: new Map(measurements.map((measurement) => [measurement.name, rowOf(measurement)])),
    conditions: {
      device: listOf(measurements.flatMap(({ device }) => device || [])),
      driver: listOf(measurements.flatMap(({ driver }) => driver || [])),
      detail: '',
    },
    warnings: measurements.flatMap(({ name, warnings = [] }) => warnings.map((text) => `${name}: ${text}`)),
    trace: undefined,
  };
}
