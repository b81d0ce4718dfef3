import { decodeText } from '../util/decode-text';
import { GpuTracerError, messageOf } from '../util/errors';
import type { Pieces } from '../decode/file-input';
import { type Measurement, MEASUREMENT_VERSION } from './types';

const isTime = (value: unknown): boolean => typeof value === 'number' && value >= 0 && value < Infinity;

/** Says why a value is not a valid Measurement. Returns undefined if it is one. */
export function whyNotMeasurement(value: unknown): string | undefined {
  if (typeof value !== 'object' || value === null) return 'it is not an object';
  const fields = value as Record<string, unknown>;
  const { version, samplesNs, clockMhz = [1, 1], warnings = [] } = fields;
  if (!Number.isInteger(version) || (version as number) < 1) return 'it has no "version"';
  if ((version as number) > MEASUREMENT_VERSION) {
    return `its version ${version as number} is newer than the ${MEASUREMENT_VERSION} that this release reads, so upgrade gpu-tracer`;
  }
  const missing = ['name', 'device', 'driver'].find((key) => typeof fields[key] !== 'string');
  if (missing) return `its "${missing}" is not a string`;
  if (!Array.isArray(samplesNs) || samplesNs.length === 0) return 'its "samplesNs" holds no samples';
  const bad = samplesNs.findIndex((sample) => !isTime(sample));
  if (bad >= 0) return `its "samplesNs[${bad}]" is not a time`;
  if (!Array.isArray(clockMhz) || clockMhz.length !== 2 || !clockMhz.every((mhz) => isTime(mhz) && mhz > 0)) {
    return 'its "clockMhz" is not two frequencies';
  }
  const listed = Array.isArray(warnings) && warnings.every((warning) => typeof warning === 'string');
  return listed ? undefined : 'its "warnings" is not a list of strings';
}

/** Reads a JSON file that holds one measurement, or an array of measurements with different names. */
export async function readMeasurements(path: string, pieces: Pieces): Promise<Measurement[]> {
  const refuse = (cause: string): GpuTracerError =>
    new GpuTracerError(
      'ERR_RESULTS',
      `Cannot use ${path}: ${cause}. Give a trace, or the JSON of what measure() returned, alone or in an array.`,
    );
  let parsed: unknown;
  try {
    const copies = [];
    for await (const piece of pieces) copies.push(Buffer.from(piece));
    parsed = JSON.parse(decodeText(Buffer.concat(copies)));
  } catch (error) {
    throw refuse(error instanceof SyntaxError ? `it is not JSON (${error.message})` : messageOf(error));
  }
  const all = (Array.isArray(parsed) ? parsed : [parsed]) as Measurement[];
  if (all.length === 0) throw refuse('it holds no measurements');
  const names = new Set<string>();
  for (const [index, each] of all.entries()) {
    const fault = whyNotMeasurement(each);
    if (fault) throw refuse(Array.isArray(parsed) ? `in measurement ${index + 1}, ${fault}` : fault);
    if (names.has(each.name)) throw refuse(`two of its measurements are named "${each.name}"`);
    names.add(each.name);
  }
  return all;
}
