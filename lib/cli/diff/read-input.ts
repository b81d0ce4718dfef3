import type { PartFinding } from '../../analysis/part/part-filter';
import type { PartRequest } from '../../analysis/part/survey';
import type { DiffInput } from '../../bench/diff/input';
import { inputOfMeasurements } from '../../bench/diff/measurement-input';
import { TraceInputBuilder } from '../../bench/diff/trace-input';
import { readMeasurements } from '../../bench/saved-measurements';
import { startsLikeTrace } from '../../decode/file-decoder';
import { peek } from '../../decode/file-input';
import { readBatches, tracePieces } from '../../decode/read-trace';
import { CHUNK_HEADER_BYTES } from '../../format/records';
import { isByName } from '../../model/summary';
import type { SummaryKey } from '../../model/types';
import { usageError } from '../command';
import { findPart, refusePipes } from '../part';

export interface ReadOptions {
  by: SummaryKey[];
  part: PartRequest | undefined;
}

export type ReadInput = DiffInput & { part?: PartFinding };

/**
 * Reads a trace or a file of measurements. The path may be a pipe, which can be read only once, so the first bytes
 * are peeked at to tell which it is. It throws for a trace with nothing to compare, which must not pass for "not
 * slower".
 */
export async function readInput(path: string, options: ReadOptions, title: string): Promise<ReadInput> {
  if (options.part) refusePipes([path]);
  const [head, pieces] = await peek(tracePieces(path), CHUNK_HEADER_BYTES);
  const isTrace = (head.length > 0 && startsLikeTrace(head)) || path.endsWith('.gputrace');
  if (!isTrace) {
    if (options.part)
      throw usageError(`${path} is not a trace. --from, --to and --skip-warmup choose a part of a trace.`);
    if (!isByName(options.by)) throw usageError(`${path} is not a trace. --by sorts the work of a trace.`);
    return inputOfMeasurements(title, await readMeasurements(path, pieces));
  }
  const builder = new TraceInputBuilder(options.by);
  const part = options.part && (await findPart([path], options.part));
  for await (const batch of readBatches(path, pieces)) builder.add(part ? part.apply(batch) : batch);
  const input = builder.build(title);
  const { whyEmpty, damaged } = input.trace!;
  const cause = part?.whyEmpty() ?? whyEmpty;
  if (cause)
    throw usageError(`${title} ${damaged ? 'is damaged, and ' : ''}has no GPU time to compare. ${cause}`);
  if (input.rows.size === 0) throw usageError(`${title} has no rows to compare. ${input.warnings.join(' ')}`);
  return { ...input, part: part?.finding() };
}
