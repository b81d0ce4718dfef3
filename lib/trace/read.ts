import { statSync } from 'node:fs';
import { readTraces, type TraceInput } from '../decode/read-traces';
import { PartFilter } from '../query/part/part-filter';
import { findRange } from '../query/part/range';
import { type PartRequest, Survey } from '../query/part/survey';
import { Reading } from '../query/reading';
import { GpuTracerError } from '../util/errors';

export function isPipe(path: string): boolean {
  try {
    const stats = statSync(path);
    return !stats.isFile() && !stats.isDirectory();
  } catch {
    // Reading it will say what is wrong.
    return false;
  }
}

export function refusePipes(paths: readonly string[], { dialect }: PartRequest): void {
  const pipe = paths.find(isPipe);
  if (!pipe) return;
  const [from, to, skipWarmup] = ['from', 'to', 'skipWarmup'].map((option) => dialect.spell(option));
  throw new GpuTracerError(
    dialect.code,
    `${pipe} is a pipe, but ${from}, ${to} and ${skipWarmup} read a trace twice. Save it to a file first.`,
  );
}

/** Reads the traces once to find the part. It returns undefined if they hold no zones, which the usual output explains. */
async function findPart(
  inputs: readonly TraceInput[],
  request: PartRequest,
  showsProgress: boolean,
): Promise<PartFilter | undefined> {
  refusePipes(
    inputs.flatMap(({ name, pieces }) => (pieces ? [] : name)),
    request,
  );
  const survey = new Survey(request);
  for await (const batch of readTraces(inputs, showsProgress)) survey.add(batch);
  if (survey.extent.lastSubmitNs === -Infinity) return undefined;
  return new PartFilter(findRange(survey, inputs.map(({ name }) => name).join(' and ')));
}

/** Begins to read some traces, or a part of them. Every command and every method of a Trace starts here. */
export async function read(
  traces: readonly (TraceInput | string)[],
  part?: PartRequest,
  showsProgress = false,
): Promise<Reading> {
  const inputs = traces.map((trace) => (typeof trace === 'string' ? { name: trace } : trace));
  const filter = part && (await findPart(inputs, part, showsProgress));
  return new Reading(readTraces(inputs, showsProgress), filter);
}
