import { type ChildProcess, spawn } from 'node:child_process';
import { existsSync, rmSync } from 'node:fs';
import { say, writeStderr } from '../outputs/exporter';
import { rotates, tracingEnvironment } from '../run/environment';
import { endBySignal, relaySignals } from '../run/signals';
import { createTrace } from '../run/trace-file';
import { throughShell } from '../run/windows-command';
import { resolveSettings } from '../settings/resolve';
import { ENTRIES, flagOf, type RunSettings, type Setting } from '../settings/table';
import { OLDER_SUFFIX } from '../trace/format';
import { ownCorePath } from '../tracer/load';
import { type Command, type Flag, parse, usageError } from './command';
import type { Watch } from './watch';

function flagFor({ value, optional, short, help, default: usual }: Setting<unknown>): Flag {
  const negatable = !value || optional;
  const shown = usual && usual !== 'false' ? ` Default: ${usual}.` : '';
  return { value, optional, short, negatable, help: help + shown };
}

const SYNTAX = {
  usage: 'gpu-tracer run [options] -- COMMAND...',
  wraps: true,
  flags: {
    ...Object.fromEntries(ENTRIES.map(([key, setting]) => [flagOf(key), flagFor(setting)])),
    config: { value: 'FILE', short: 'c', help: 'Read settings from this JSON file.' },
  } as Record<string, Flag>,
  epilogue:
    'What no flag sets is read from a variable, such as GPU_TRACER_MAX_SIZE, and then from a key of the config\n' +
    'file, such as "maxSize".',
};

/** The exit status, or the signal that ended it. */
type Ending = number | NodeJS.Signals;

function execute(words: string[], env: NodeJS.ProcessEnv): Promise<Ending> {
  let child: ChildProcess | undefined;
  const stopRelaying = relaySignals(() => child);
  return new Promise<Ending>((done, fail) => {
    const shell = throughShell(words);
    const [file, ...args] = shell ?? words;
    child = spawn(file, args, { env, stdio: 'inherit', windowsVerbatimArguments: shell !== undefined });
    child.on('exit', (status, signal) => done(signal ?? status!)).on('error', fail);
  }).finally(stopRelaying);
}

function startWatch(words: string[], settings: RunSettings): Promise<Watch> | undefined {
  if (!settings.console && settings.tracy === false) return undefined;
  return (require('./watch') as typeof import('./watch')).Watch.start(words.join(' '), settings);
}

async function trace(words: string[], settings: RunSettings, named: boolean): Promise<Ending> {
  const corePath = ownCorePath();
  // It listens first, so that a port in use leaves an earlier trace alone.
  const watch = await startWatch(words, settings);
  const path = createTrace(settings.output, named);
  try {
    if (path && rotates(settings)) rmSync(path + OLDER_SUFFIX, { force: true });
    if (path) watch?.follow(path);
    else watch?.stop();
    const running = execute(words, path ? tracingEnvironment(words, corePath, path, settings) : process.env);
    // It loads while the command runs, and so delays neither its start nor its end.
    const { summarise } = require('../run/summary') as typeof import('../run/summary');
    const ending = await running.catch(async (cause: Error) => {
      await watch?.end();
      if (path) rmSync(path);
      throw usageError(
        `Cannot run ${words[0]}: ${cause.message}. Check its name, and that it is executable.`,
      );
    });
    if (!path) return ending;
    await watch?.end();
    writeStderr(await summarise(path, words, rotates(settings)));
    if (existsSync(path)) await watch?.dismiss();
    return ending;
  } finally {
    watch?.stop();
  }
}

async function main(args: string[]): Promise<number> {
  const parsed = parse(args, SYNTAX);
  if (!parsed) return 0;
  const { flags, words } = parsed;
  const settings = resolveSettings(flags, process.env, say);
  if (words.length === 0) throw usageError(`Name a command to trace: ${SYNTAX.usage}`);
  const ending = await trace(words, settings, flags.output !== undefined);
  return typeof ending === 'number' ? ending : endBySignal(ending);
}

export const command: Command = { summary: 'Traces a command and its children, unchanged.', main };
