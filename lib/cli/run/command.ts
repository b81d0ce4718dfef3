import { chmodSync, existsSync, rmSync, statSync } from 'node:fs';
import { releasePaths } from '../../util/path-claims';
import { printMessage, writeStderr } from '../../util/write';
import { type Command, type Flag, parse, usageError } from '../command';
import { pageUrlOf } from '../page-url';
import { SETTING_FLAGS } from '../settings/flags';
import { resolveSettings } from '../settings/resolve';
import type { RunSettings } from '../settings/table';
import { EarlierTrace } from './earlier-trace';
import type { RunMetrics } from './gpu-metrics';
import type { RunOutputs } from './live-outputs';
import { programSubject } from './program';
import { endBySignal } from './signals';
import type { ExitResult, Subject } from './subject';
import { createTrace } from './trace-file';
import type { RunTriggers } from './triggers';

const SYNTAX = {
  usage: 'gpu-tracer run [options] -- COMMAND...\n       gpu-tracer run [options] URL',
  wraps: true,
  flags: {
    ...SETTING_FLAGS,
    config: { value: 'FILE', short: 'c', help: 'Read settings from this JSON file.' },
  } as Record<string, Flag>,
  epilogue:
    'A setting without a flag is read from its variable, such as GPU_TRACER_MAX_SIZE, or else from the config\n' +
    'file, under a key such as "maxSize".',
};

function startLiveOutputs(name: string, settings: RunSettings): Promise<RunOutputs> | undefined {
  if (!settings.console && settings.tracy === false) return undefined;
  return (require('./live-outputs') as typeof import('./live-outputs')).RunOutputs.start(name, settings);
}

function startMetrics(settings: RunSettings): Promise<RunMetrics> | undefined {
  if (!settings.gpuMetrics) return undefined;
  return (require('./gpu-metrics') as typeof import('./gpu-metrics')).RunMetrics.start(settings);
}

function startTriggers(settings: RunSettings): RunTriggers | undefined {
  return settings.trigger && new (require('./triggers') as typeof import('./triggers')).RunTriggers(settings);
}

async function trace(
  subject: Subject,
  settings: RunSettings,
  named: boolean,
  metrics: RunMetrics | undefined,
): Promise<ExitResult> {
  // The Tracy port is opened before the trace is created, so that a port in use does not cost the user an earlier
  // trace.
  const live = await startLiveOutputs(subject.name, settings);
  const earlier = new EarlierTrace();
  try {
    const triggers = startTriggers(settings);
    const path = createTrace(settings.output, named, earlier);
    if (!path) return (live?.stop(), await subject.runUntraced());
    const { mode } = statSync(path);
    live?.follow(path);
    triggers?.follow(path, mode);
    metrics?.writeTo(path);
    const endOutputs = async (): Promise<void> => (
      await metrics?.finish(),
      await triggers?.end(),
      live?.end()
    );
    const running = subject.trace(path, endOutputs);
    // The summary code is loaded while the command runs, so that it delays neither the start nor the end.
    const { summarise } = require('./summary') as typeof import('./summary');
    const outcome = await running.catch(async (error: unknown) => {
      await endOutputs();
      rmSync(path);
      await earlier.restore();
      throw error;
    });
    const warnings = [...outcome.warnings, ...(metrics?.warnings ?? []), ...(triggers?.warnings() ?? [])];
    writeStderr(await summarise(path, { ...outcome, warnings }, settings));
    // --keep newest makes new files, which have the usual rights.
    if (settings.maxSize && existsSync(path)) chmodSync(path, mode);
    if (existsSync(path)) await live?.finishTracy();
    // Nothing was traced. The earlier trace is restored only if the command failed, because after a success the user
    // would take it for the new one.
    else if (outcome.exit !== 0 && (await earlier.restore()))
      printMessage(`The earlier trace in ${path} is kept.`);
    return outcome.exit;
  } finally {
    live?.stop();
  }
}

async function main(args: string[]): Promise<number> {
  const wrapping = parse(args, SYNTAX);
  if (!wrapping) return 0;
  const url = wrapping.words.length > 0 ? pageUrlOf(wrapping.words[0]) : undefined;
  // A page has no arguments, so flags may follow it.
  const parsed = url ? parse(args, { ...SYNTAX, wraps: false }) : wrapping;
  if (!parsed) return 0;
  const { flags, words } = parsed;
  const isPage = url !== undefined || words.length === 0;
  const settings = resolveSettings(flags, process.env, printMessage, isPage);
  if (words.length === 0 && !settings.attach)
    throw usageError(`Name a command or a page to trace: ${SYNTAX.usage}`);
  if (url && words.length > 1)
    throw usageError('Name one page. Put a URL that has spaces, and the value of --until, in quotes.');
  const subject = isPage
    ? (require('./page') as typeof import('./page')).pageSubject(url, settings)
    : programSubject(words, settings);
  // This takes a second or two, in which a Ctrl-C must not cost the user an earlier trace.
  const metrics = await startMetrics(settings);
  const exit = await trace(subject, settings, flags.output !== undefined, metrics)
    .finally(releasePaths)
    .finally(() => metrics?.finish());
  return typeof exit === 'number' ? exit : endBySignal(exit);
}

export const command: Command = {
  summary: 'Traces a command and its children, or a web page, unchanged.',
  main,
};
