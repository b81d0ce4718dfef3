import { type ChildProcess, spawn } from 'node:child_process';
import { existsSync, rmSync } from 'node:fs';
import { resolve } from 'node:path';
import { say, writeStderr } from '../../util/write';
import { EarlierTrace } from './earlier-trace';
import { tracingEnvironment } from './environment';
import { Escapes } from './escapes';
import { Handover } from './handover';
import { endBySignal, relaySignals } from './signals';
import { createTrace } from './trace-file';
import { throughShell } from './windows-command';
import { resolveSettings } from '../settings/resolve';
import { ENTRIES, flagOf, type RunSettings, type Setting } from '../settings/table';
import { ownCorePath, RUN_TRACE_VARIABLE } from '../../sources/native/load';
import { type Command, type Flag, parse, usageError } from '../command';
import type { Watch } from './live-outputs';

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

/** The command's exit status, or the signal that ended it. */
type Ending = number | NodeJS.Signals;

function execute(
  words: string[],
  env: NodeJS.ProcessEnv,
  handover: Handover,
  escapes?: Escapes,
): Promise<Ending> {
  let child: ChildProcess | undefined;
  const stopRelaying = relaySignals(() => child);
  return new Promise<Ending>((done, fail) => {
    const shell = throughShell(words);
    const [file, ...args] = shell ?? words;
    child = spawn(file, args, {
      env: { ...env, ...handover.variables },
      stdio: handover.stdio,
      windowsVerbatimArguments: shell !== undefined,
    });
    handover.release();
    if (child.pid) escapes?.watch(child.pid);
    child.on('exit', (status, signal) => done(signal ?? status!)).on('error', fail);
  }).finally(stopRelaying);
}

/**
 * If this `gpu-tracer run` is itself inside another, the command's work goes only to the inner trace. This leaves a
 * warning in the outer trace that says where the work went.
 */
function tellOuterRun(command: string[], path: string): void {
  if (!process.env[RUN_TRACE_VARIABLE]) return;
  (require('./note') as typeof import('./note')).noteInRunTrace(
    `"${command.join(' ')}" ran under a "gpu-tracer run" of its own, so its work went to ${resolve(path)} and not to ` +
      'this trace. Use only one of the two.',
  );
}

function startWatch(words: string[], settings: RunSettings): Promise<Watch> | undefined {
  if (!settings.console && settings.tracy === false) return undefined;
  return (require('./live-outputs') as typeof import('./live-outputs')).Watch.start(
    words.join(' '),
    settings,
  );
}

async function trace(words: string[], settings: RunSettings, named: boolean): Promise<Ending> {
  const corePath = ownCorePath();
  const handover = new Handover();
  // The Tracy port is opened before the trace is created, so that a port in use does not cost the user an earlier
  // trace.
  const watch = await startWatch(words, settings);
  const [earlier, escapes] = [new EarlierTrace(), new Escapes()];
  try {
    const path = createTrace(settings.output, named, earlier);
    if (path) watch?.follow(path);
    else watch?.stop();
    const running = path
      ? execute(words, tracingEnvironment(words, corePath, path, settings), handover, escapes)
      : execute(words, process.env, handover);
    // The summary code is loaded while the command runs, so that it delays neither the start nor the end.
    const { summarise } = require('./summary') as typeof import('./summary');
    const ending = await running.catch(async (cause: Error) => {
      await watch?.end();
      if (path) rmSync(path);
      await earlier.restore();
      throw usageError(
        `Cannot run ${words[0]}: ${cause.message}. Check its name, and that it is executable.`,
      );
    });
    if (!path) return ending;
    const warnings = escapes.stop();
    tellOuterRun(words, path);
    await watch?.end();
    writeStderr(await summarise(path, words, warnings));
    if (existsSync(path)) await watch?.dismiss();
    // Nothing was traced. The earlier trace is restored only if the command failed, because after a success the user
    // would take it for the new one.
    else if (ending !== 0 && (await earlier.restore())) say(`The earlier trace in ${path} is kept.`);
    return ending;
  } finally {
    escapes.stop();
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
