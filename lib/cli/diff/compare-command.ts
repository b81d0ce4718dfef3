import { mkdirSync, mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { diffInputs } from '../../analysis/diff/diff';
import { GpuTracerError, messageOf } from '../../util/errors';
import { ProgressBar } from '../../util/progress-bar';
import { printMessage } from '../../util/write';
import { type Command, type Flag, parse, usageError } from '../command';
import { pageUrlOf } from '../page-url';
import { RunMetrics } from '../run/gpu-metrics';
import { endBySignal } from '../run/signals';
import { checkApis } from '../run/environment';
import { SETTING_FLAGS } from '../settings/flags';
import { resolveSettings } from '../settings/resolve';
import type { RunSettings } from '../settings/table';
import { Comparison, COMPARISON_FLAGS } from './comparison';
import type { DiffInput } from '../../analysis/diff/input';
import type { Contender } from './contender';
import { readInput } from './read-input';
import { TracedCommand } from './traced-command';

/** Without --runs it does at least MIN_RUNS. It goes on, up to the other two limits, while the total is imprecise. */
const MIN_RUNS = 10;
const MAX_RUNS = 50;
const MAX_SECONDS = 60;
const MOST_RUNS_ALLOWED = 1000;
/** One run gives the counts. A second shows those that the program itself varies. */
const RUNS_FOR_COUNTS = 2;

const SIDES = ['before', 'after'];
const SIGNALS: NodeJS.Signals[] = ['SIGINT', 'SIGTERM', 'SIGHUP'];
const RUN_FLAGS = [
  'detail',
  'api',
  'overhead',
  'delay',
  'duration',
  'names',
  'stacks',
  'gpu-metrics',
  'arguments',
  'until',
  'headless',
  'browser',
  'browser-arg',
];

const SYNTAX = {
  usage:
    "gpu-tracer compare [options] 'COMMAND BEFORE' 'COMMAND AFTER'\n       gpu-tracer compare [options] URL URL",
  flags: {
    runs: {
      value: 'N',
      help: `Runs of each command. Default: ${MIN_RUNS}, and up to ${MAX_RUNS} while the total is imprecise. With --counts, ${RUNS_FOR_COUNTS}.`,
    },
    warmup: {
      value: 'N',
      help: 'Runs of each command that come first and do not count. Default: 1, and 0 with --counts.',
    },
    save: { value: 'FOLDER', help: 'Keep the traces in this new or empty folder.' },
    'show-output': { help: 'Pass what the commands print on to stderr.' },
    ...COMPARISON_FLAGS,
    ...Object.fromEntries(RUN_FLAGS.map((name) => [name, SETTING_FLAGS[name]])),
  } as Record<string, Flag>,
  epilogue:
    'A page runs until it has done no GPU work for 2 s. If it animates, 2 s of its frames are compared.\n' +
    'The shell runs each command. It exits with 1 if the GPU or the host is slower or a count grew, and with 2\n' +
    'if a command fails or the traces cannot be compared.',
};

function readCount(flag: string, text: string | undefined, least: number): number | undefined {
  if (text === undefined) return undefined;
  if (/^\d+$/.test(text.trim()) && +text >= least && +text <= MOST_RUNS_ALLOWED) return +text;
  throw usageError(
    `--${flag} cannot be "${text}". Give a whole number from ${least} to ${MOST_RUNS_ALLOWED}.`,
  );
}

/** An earlier comparison's traces would be taken for this one's by a later `diff FOLDER/before-*`. */
function createEmptyFolder(path: string): string {
  try {
    mkdirSync(path, { recursive: true });
    if (readdirSync(path).length > 0) throw new Error('it is not empty');
    return path;
  } catch (cause) {
    const message = `Cannot keep the traces in ${path}: ${messageOf(cause)}. Name another folder with --save.`;
    throw new GpuTracerError('ERR_OUTPUT', message, { cause });
  }
}

/**
 * Whether more runs would tell little. That depends on the width of the interval and never on the verdict, because
 * stopping at the first clear verdict would often stop at a wrong one.
 */
function isPrecise([before, after]: DiffInput[][], { options }: Comparison): boolean {
  const { total, refusal } = diffInputs(before, after, options);
  const [low, high] = total.interval;
  const enough = Math.max(options.thresholdPercent / 100, Math.abs(Math.log(total.ratio)) / 4);
  return refusal !== undefined || Math.log(high / low) <= enough;
}

interface Plan {
  runs: number | undefined;
  warmup: number;
  /** Where the traces are kept. Without it, each replaces the last in the folder `scratch`. */
  saved: string | undefined;
  scratch: string;
  settings: RunSettings;
}

async function runInTurns(
  contenders: Contender[],
  plan: Plan,
  comparison: Comparison,
): Promise<DiffInput[][]> {
  const { runs, warmup, saved, scratch, settings } = plan;
  const choices = { ...comparison.options, withElapsed: !comparison.options.withCounts };
  const sides: DiffInput[][] = [[], []];
  const startMs = performance.now();
  const isDone = (done: number): boolean => {
    if (done < (runs ?? MIN_RUNS)) return false;
    const isLate = performance.now() - startMs > 1000 * MAX_SECONDS;
    return runs !== undefined || done >= MAX_RUNS || isLate || isPrecise(sides, comparison);
  };
  // A second of full timing would cover more of one command's work than of the other's, if it does not cover all.
  let fullStart = true;
  const progress = new ProgressBar('Comparing');
  try {
    for (let done = -warmup; !isDone(done); done++) {
      progress.update((done + warmup) / (Math.max(runs ?? MIN_RUNS, done + 1) + warmup));
      // The order changes each time, so that neither command always follows the other.
      for (const side of done % 2 === 0 ? [0, 1] : [1, 0]) {
        const kept = saved !== undefined && done >= 0;
        const path = kept
          ? join(saved, `${SIDES[side]}-${done + 1}.gputrace`)
          : join(scratch, 'run.gputrace');
        const contender = contenders[side];
        // Only one sampler can have a GPU, so each ends before the next starts.
        const metrics = settings.gpuMetrics ? await RunMetrics.start(settings) : undefined;
        const endMetrics = async (): Promise<void> => metrics?.finish();
        metrics?.writeTo(path);
        const input = await contender
          .trace(path, fullStart, endMetrics, () => readInput(path, choices, contender.name))
          .finally(endMetrics);
        input.warnings.push(...(metrics?.warnings ?? []));
        if (done >= 0) sides[side].push(input);
        else if (input.trace!.sampled) fullStart = false;
      }
    }
    return sides;
  } finally {
    progress.clear();
  }
}

async function main(args: string[]): Promise<number> {
  const parsed = parse(args, SYNTAX);
  if (!parsed) return 0;
  const { flags, words } = parsed;
  if (words.length !== 2 || words.some((line) => line.trim() === ''))
    throw usageError(`Name two commands, each in quotes, or two URLs: ${SYNTAX.usage}`);
  const urls = words.flatMap((word) => pageUrlOf(word) ?? []);
  const arePages = urls.length > 0;
  if (urls.length === 1) throw usageError('A page cannot be compared with a command. Name two of one kind.');
  if (arePages && 'show-output' in flags)
    throw usageError('--show-output is for a command, and has no effect on a page. Leave it out.');
  const comparison = new Comparison(flags, []);
  const runFlags = Object.fromEntries(RUN_FLAGS.map((name) => [name, flags[name]]));
  const settings = resolveSettings(runFlags, process.env, printMessage, arePages);
  if (!arePages) checkApis(settings).forEach(printMessage);
  const { withCounts } = comparison.options;
  const runs = readCount('runs', flags.runs?.at(-1), 1) ?? (withCounts ? RUNS_FOR_COUNTS : undefined);
  const warmup = readCount('warmup', flags.warmup?.at(-1), 0) ?? (withCounts ? 0 : 1);
  const saved = flags.save && createEmptyFolder(flags.save.at(-1)!);

  const scratch = mkdtempSync(join(tmpdir(), 'gpu-tracer-compare-'));
  const removeScratch = (): void => rmSync(scratch, { recursive: true, force: true });
  const contenders = SIDES.map((side, i): Contender => {
    if (!arePages) return new TracedCommand(words[i], side, settings, scratch, 'show-output' in flags);
    const { TracedPage } = require('./traced-page') as typeof import('./traced-page');
    return new TracedPage(urls[i], side, settings);
  });
  for (const signal of SIGNALS) {
    process.once(signal, () => {
      for (const contender of contenders) contender.kill?.(signal);
      removeScratch();
      process.exit(endBySignal(signal));
    });
  }
  try {
    const [before, after] = await runInTurns(
      contenders,
      { runs, warmup, saved, scratch, settings },
      comparison,
    );
    return comparison.finish(before, after);
  } finally {
    removeScratch();
  }
}

export const command: Command = {
  summary: 'Runs two commands or pages in turns, and compares times or counts. Exits 1 if slower.',
  main,
};
