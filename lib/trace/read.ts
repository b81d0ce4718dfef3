import { statSync } from 'node:fs';
import { readTraces, type TraceInput } from '../decode/read-traces';
import { PartFilter } from '../query/part/part-filter';
import { findRange } from '../query/part/range';
import { type PartRequest, Survey } from '../query/part/survey';
import { Reading } from '../query/reading';
import { GpuTracerError } from '../util/errors';
import { selectZones, type ZoneRequest } from './select-zones';

export function isPipe(path: string): boolean {
  try {
    const stats = statSync(path);
    return !stats.isFile() && !stats.isDirectory();
  } catch {
    // Reading it will say what is wrong.
    return false;
  }
}

const pathsOf = (inputs: readonly TraceInput[]): string[] =>
  inputs.flatMap(({ name, pieces }) => (pieces ? [] : name));
const nameOf = (inputs: readonly TraceInput[]): string =>
  inputs.length > 3 ? `these ${inputs.length} traces` : inputs.map(({ name }) => name).join(' and ');

export function refusePipes(
  paths: readonly string[],
  { dialect }: Pick<PartRequest, 'dialect'>,
  options = ['from', 'to', 'skipWarmup'],
): void {
  const pipe = paths.find(isPipe);
  if (!pipe) return;
  const names = options.map((option) => dialect.spell(option));
  const readers =
    names.length > 1 ? `${names.slice(0, -1).join(', ')} and ${names.at(-1)} read` : `${names[0]} reads`;
  throw new GpuTracerError(
    dialect.code,
    `${pipe} is a pipe, but ${readers} a trace twice. Save it to a file first.`,
  );
}

/** Reads the traces once to find the part. It returns undefined if they hold no zones, which the usual output explains. */
async function findPart(
  inputs: readonly TraceInput[],
  request: PartRequest,
  showsProgress: boolean,
): Promise<PartFilter | undefined> {
  refusePipes(pathsOf(inputs), request);
  const survey = new Survey(request);
  for await (const batch of readTraces(inputs, showsProgress)) survey.add(batch);
  if (survey.extent.lastSubmitNs === -Infinity) return undefined;
  return new PartFilter(findRange(survey, nameOf(inputs)));
}

/** Begins to read some traces, or a part of them. Every command and every method of a Trace starts here. */
export async function read(
  traces: readonly (TraceInput | string)[],
  part?: PartRequest,
  showsProgress = false,
  zone?: ZoneRequest,
): Promise<Reading> {
  const inputs = traces.map((trace) => (typeof trace === 'string' ? { name: trace } : trace));
  const filter = part && (await findPart(inputs, part, showsProgress));
  if (!zone) return new Reading(readTraces(inputs, showsProgress), filter);
  refusePipes(pathsOf(inputs), zone, ['zone']);
  const survey = new Reading(
    readTraces(inputs, showsProgress, zone.name),
    filter && new PartFilter(filter.range),
  );
  const selection = await selectZones(survey, zone, nameOf(inputs));
  return new Reading(readTraces(inputs, showsProgress, zone.name), filter, selection);
}
