import type { PartFinding } from '../analysis/part/part-filter';
import type { PartRequest } from '../analysis/part/survey';
import { DEFAULT_THRESHOLD_PERCENT } from '../bench/compare';
import { type Diff, diffInputs } from '../bench/diff';
import { formatDiffMarkdown, formatDiffTable } from '../bench/diff-text';
import { readMeasurements } from '../bench/saved-measurements';
import { type DiffInput, inputOfMeasurements, TraceInputBuilder } from '../bench/diff-input';
import { GpuTracerError } from '../util/errors';
import { startsLikeTrace } from '../decode/file-decoder';
import { CHUNK_HEADER_BYTES } from '../format/records';
import { peek } from '../decode/file-input';
import { readBatches, tracePieces } from '../decode/read-trace';
import { type Command, parse, usageError } from './command';
import { findPart, PART_FLAGS, readPartRequest, refusePipes } from './part';

/** Which part of each trace was compared. It is absent if all of it was. */
interface Parts {
  before?: PartFinding;
  after?: PartFinding;
}

function describeParts({ before, after }: Parts, separator: string): string {
  return (
    (before ? `Before: ${before.message}${separator}` : '') + (after ? `After: ${after.message}\n\n` : '')
  );
}

const FORMATS: Record<string, (diff: Diff, parts: Parts) => string> = {
  table: (diff, parts) => describeParts(parts, '\n') + formatDiffTable(diff),
  markdown: (diff, parts) => describeParts(parts, '\n\n') + formatDiffMarkdown(diff),
  json: (diff, parts) =>
    `${JSON.stringify(parts.before || parts.after ? { ...diff, parts } : diff, null, 2)}\n`,
};

const SYNTAX = {
  usage: 'gpu-tracer diff BEFORE AFTER [options]',
  flags: {
    threshold: {
      value: 'PERCENT',
      help: `The smallest change to report as slower or faster. Default: ${DEFAULT_THRESHOLD_PERCENT}.`,
    },
    ...PART_FLAGS,
    format: { value: 'FORMAT', choices: Object.keys(FORMATS), help: 'Default: table.' },
  },
};

/**
 * Reads a trace or a file of measurements. The path may be a pipe, which can be read only once, so the first bytes
 * are peeked at to tell which it is.
 */
async function readInput(
  path: string,
  request: PartRequest | undefined,
): Promise<DiffInput & { isTrace: boolean; part?: PartFinding }> {
  if (request) refusePipes([path]);
  const [head, pieces] = await peek(tracePieces(path), CHUNK_HEADER_BYTES);
  const isTrace = (head.length > 0 && startsLikeTrace(head)) || path.endsWith('.gputrace');
  if (!isTrace && request)
    throw usageError(`${path} is not a trace. --from, --to and --skip-warmup choose a part of a trace.`);
  if (!isTrace) return { ...inputOfMeasurements(await readMeasurements(path, pieces)), isTrace };
  const trace = new TraceInputBuilder();
  const part = request && (await findPart([path], request));
  for await (const batch of readBatches(path, pieces)) trace.add(part ? part.apply(batch) : batch);
  // A comparison of nothing must not pass for "not slower".
  const whyEmpty = part?.whyEmpty();
  if (whyEmpty) throw usageError(`${path}: ${whyEmpty}`);
  return { ...trace.build(), isTrace, part: part?.finding() };
}

/**
 * Writes to stdout and handles its errors. An unhandled one would end the process with status 1, which for `diff`
 * means "slower".
 */
async function print(text: string): Promise<void> {
  const cause = await new Promise<NodeJS.ErrnoException | null | undefined>((done) => {
    process.stdout.on('error', done).write(text, done);
  });
  if (!cause || cause.code === 'EPIPE') return;
  throw new GpuTracerError(
    'ERR_OUTPUT',
    `Cannot write to stdout: ${cause.message}. Redirect the output to another file.`,
    {
      cause,
    },
  );
}

async function main(args: string[]): Promise<number> {
  const parsed = parse(args, SYNTAX);
  if (!parsed) return 0;
  const { flags, words } = parsed;
  if (words.length !== 2) throw usageError(`Name two traces, or two files of measurements: ${SYNTAX.usage}`);
  const threshold = flags.threshold?.at(-1) ?? `${DEFAULT_THRESHOLD_PERCENT}`;
  if (!/^\d*\.?\d+%?$/.test(threshold)) {
    throw usageError(`--threshold cannot be "${threshold}". Give a percentage, such as 5.`);
  }
  const request = readPartRequest(flags);
  const [before, after] = [await readInput(words[0], request), await readInput(words[1], request)];
  if (before.isTrace !== after.isTrace) {
    throw usageError(
      `One of ${words.join(' and ')} is a trace and the other is not. ` +
        'Give two traces, or two files of measurements.',
    );
  }
  const diff = diffInputs(before, after, parseFloat(threshold));
  await print(FORMATS[flags.format?.at(-1) ?? 'table'](diff, { before: before.part, after: after.part }));
  const damaged = words.filter((_, side) => [before, after][side].damaged);
  if (damaged.length > 0) {
    const message = `${damaged.join(' and ')} is damaged, so the comparison cannot be trusted. Trace the program again.`;
    throw new GpuTracerError('ERR_TRACE_UNREADABLE', message);
  }
  return diff.verdict === 'slower' ? 1 : 0;
}

export const command: Command = {
  summary: 'Compares two traces or saved measurements. Exits 1 if slower.',
  main,
};
