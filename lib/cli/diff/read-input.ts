import { type DiffInput, type InputRow, listOf, NO_SHAPE } from '../../analysis/diff/input';
import type { Extras } from '../../analysis/diff/trace-input';
import { readMeasurements } from '../../bench/saved-measurements';
import type { Measurement } from '../../bench/types';
import { startsLikeTrace } from '../../decode/file-decoder';
import { peek } from '../../decode/file-input';
import { tracePieces } from '../../decode/read-trace';
import { CHUNK_HEADER_BYTES } from '../../format/records';
import { isByName } from '../../query/keys';
import { estimateMedian, median } from '../../stats/estimate';
import type { Choices } from '../../trace/choices';
import { diffInputOf } from '../../trace/diff';
import { refusePipes } from '../../trace/read';
import { usageError } from '../command';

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
    clues: { code: '', spirv: '', name: '', label: '', line: '' },
    kernelNames: [],
    samples: { samplesNs, clockMhz, coldCache },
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

/**
 * Reads a trace or a file of measurements. The path may be a pipe, which can be read only once, so the first bytes
 * are peeked at to tell which it is.
 */
export async function readInput(path: string, choices: Choices & Extras, title: string): Promise<DiffInput> {
  const { part, by = ['name'] } = choices;
  if (part) refusePipes([path], part);
  const [head, pieces] = await peek(tracePieces(path), CHUNK_HEADER_BYTES);
  if ((head.length > 0 && startsLikeTrace(head)) || path.endsWith('.gputrace')) {
    const unread = [pieces];
    return diffInputOf(
      [{ name: path, pieces: () => unread.pop() ?? tracePieces(path) }],
      choices,
      title,
      'ERR_USAGE',
    );
  }
  if (part)
    throw usageError(`${path} is not a trace. --from, --to and --skip-warmup choose a part of a trace.`);
  if (choices.withCounts) throw usageError(`${path} is not a trace. Only a trace has counts.`);
  if (!isByName(by)) throw usageError(`${path} is not a trace. --by sorts the work of a trace.`);
  return inputOfMeasurements(title, await readMeasurements(path, pieces));
}
