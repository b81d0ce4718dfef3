import type { DiffInput } from '../../analysis/diff/input';
import { readMeasurements } from '../../bench/saved-measurements';
import { startsLikeTrace } from '../../decode/file-decoder';
import { peek } from '../../decode/file-input';
import { tracePieces } from '../../decode/read-trace';
import { CHUNK_HEADER_BYTES } from '../../format/records';
import { isByName } from '../../query/keys';
import type { Choices } from '../../trace/choices';
import { diffInputOf } from '../../trace/diff';
import { refusePipes } from '../../trace/read';
import { usageError } from '../command';
import { inputOfMeasurements } from './measurement-input';

/**
 * Reads a trace or a file of measurements. The path may be a pipe, which can be read only once, so the first bytes
 * are peeked at to tell which it is.
 */
export async function readInput(path: string, choices: Choices, title: string): Promise<DiffInput> {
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
  if (!isByName(by)) throw usageError(`${path} is not a trace. --by sorts the work of a trace.`);
  return inputOfMeasurements(title, await readMeasurements(path, pieces));
}
