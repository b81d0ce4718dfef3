// The flags with which `report` and `diff` choose a part of a trace.

import { statSync } from 'node:fs';
import { PartFilter } from '../analysis/part/part-filter';
import { findRange } from '../analysis/part/range';
import { type PartRequest, type Position, Survey } from '../analysis/part/survey';
import { readTraces } from '../decode/read-traces';
import { type Arguments, usageError } from './command';
import { placeInTrace, readFlag } from './times';

export const PART_FLAGS = {
  from: {
    value: 'PLACE',
    help: 'Only the work submitted from this time or frame on, as in 1.5s or frame:10.',
  },
  to: { value: 'PLACE', help: 'Only the work submitted before this time, or up to the end of this frame.' },
  'skip-warmup': { help: 'Leave out the start, in which kernels run for the first time.' },
};

function readPosition(flag: string, text: string | undefined): Position | undefined {
  if (text === undefined) return undefined;
  const [, frame] = /^\s*frames?[\s:=]*(\d+)\s*$/i.exec(text) ?? [];
  return frame ? { text, frame: Number(frame) } : { text, timeNs: readFlag(flag, text, placeInTrace) };
}

function isReversed(from: Position, to: Position): boolean {
  if ('frame' in from) return 'frame' in to && from.frame > to.frame;
  return 'timeNs' in to && from.timeNs >= to.timeNs;
}

/** Returns undefined if the flags ask for the whole trace. */
export function readPartRequest(flags: Arguments<keyof typeof PART_FLAGS>['flags']): PartRequest | undefined {
  const [from, to] = [readPosition('from', flags.from?.at(-1)), readPosition('to', flags.to?.at(-1))];
  const skipWarmup = flags['skip-warmup'] !== undefined;
  if (to && 'timeNs' in to && to.timeNs === 0) throw usageError('--to cannot be 0. Give a later time.');
  if (from && to && isReversed(from, to))
    throw usageError(`--from ${from.text} is not before --to ${to.text}. Give a later --to.`);
  return from || to || skipWarmup ? { from, to, skipWarmup } : undefined;
}

function isPipe(path: string): boolean {
  try {
    const stats = statSync(path);
    return !stats.isFile() && !stats.isDirectory();
  } catch {
    // Reading it will say what is wrong.
    return false;
  }
}

export function refusePipes(traces: string[]): void {
  const pipe = traces.find(isPipe);
  if (pipe)
    throw usageError(
      `${pipe} is a pipe, but --from, --to and --skip-warmup read a trace twice. Save it to a file first.`,
    );
}

/**
 * Reads the traces once to find the part, and returns the filter for a second reading. It returns undefined if they
 * hold no zones, which the usual output explains.
 */
export async function findPart(traces: string[], request: PartRequest): Promise<PartFilter | undefined> {
  refusePipes(traces);
  const survey = new Survey(request);
  await readTraces(traces, (batch) => survey.add(batch));
  if (survey.extent.lastSubmitNs === -Infinity) return undefined;
  return new PartFilter(findRange(survey, traces.join(' and ')));
}
