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

const FORMATS: Record<string, (diff: Diff) => string> = {
  table: formatDiffTable,
  markdown: formatDiffMarkdown,
  json: (diff) => `${JSON.stringify(diff, null, 2)}\n`,
};

const SYNTAX = {
  usage: 'gpu-tracer diff BEFORE AFTER [options]',
  flags: {
    threshold: {
      value: 'PERCENT',
      help: `The smallest change to report as slower or faster. Default: ${DEFAULT_THRESHOLD_PERCENT}.`,
    },
    format: { value: 'FORMAT', choices: Object.keys(FORMATS), help: 'Default: table.' },
  },
};

/**
 * Reads a trace or a file of measurements. The path may be a pipe, which can be read only once, so the first bytes
 * are peeked at to tell which it is.
 */
async function readInput(path: string): Promise<DiffInput & { isTrace: boolean }> {
  const [head, pieces] = await peek(tracePieces(path), CHUNK_HEADER_BYTES);
  const isTrace = (head.length > 0 && startsLikeTrace(head)) || path.endsWith('.gputrace');
  if (!isTrace) return { ...inputOfMeasurements(await readMeasurements(path, pieces)), isTrace };
  const trace = new TraceInputBuilder();
  for await (const batch of readBatches(path, pieces)) trace.add(batch);
  return { ...trace.build(), isTrace };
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
  const [before, after] = [await readInput(words[0]), await readInput(words[1])];
  if (before.isTrace !== after.isTrace) {
    throw usageError(
      `One of ${words.join(' and ')} is a trace and the other is not. ` +
        'Give two traces, or two files of measurements.',
    );
  }
  const diff = diffInputs(before, after, parseFloat(threshold));
  await print(FORMATS[flags.format?.at(-1) ?? 'table'](diff));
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
