import { type ChildProcess, spawn } from 'node:child_process';
import { chmodSync, existsSync, rmSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import { describeCommand } from '../../util/describe-command';
import { releasePaths } from '../../util/path-claims';
import { printMessage, writeStderr } from '../../util/write';
import { EarlierTrace } from './earlier-trace';
import { apisOf, checkApis, tracingEnvironment } from './environment';
import { UntracedProcessFinder } from './untraced-processes';
import { InheritedResources } from './inherited-resources';
import { markEndOfRun, noteInRunTrace } from '../../preload/note';
import { OperatorFolder } from './operator-folder';
import { limitsOfCommand } from './runtimes';
import { endBySignal, relaySignals } from './signals';
import { createTrace } from './trace-file';
import { throughShell } from './windows-command';
import { resolveSettings } from '../settings/resolve';
import { SETTING_FLAGS } from '../settings/flags';
import type { RunSettings } from '../settings/table';
import { RUN_TRACE_VARIABLE } from '../../sources/native/load';
import { type Command, type Flag, parse, usageError } from '../command';
import type { RunOutputs } from './live-outputs';

const SYNTAX = {
  usage: 'gpu-tracer run [options] -- COMMAND...',
  wraps: true,
  flags: {
    ...SETTING_FLAGS,
    config: { value: 'FILE', short: 'c', help: 'Read settings from this JSON file.' },
  } as Record<string, Flag>,
  epilogue:
    'A setting without a flag is read from its variable, such as GPU_TRACER_MAX_SIZE, or else from the config\n' +
    'file, under a key such as "maxSize".',
};

/** The command's exit status, or the signal that ended it. */
type ExitResult = number | NodeJS.Signals;

function execute(
  words: string[],
  env: NodeJS.ProcessEnv,
  inherited: InheritedResources,
  untraced?: UntracedProcessFinder,
): Promise<ExitResult> {
  let child: ChildProcess | undefined;
  const stopRelaying = relaySignals(() => child);
  return new Promise<ExitResult>((done, fail) => {
    const shell = throughShell(words);
    const [file, ...args] = shell ?? words;
    child = spawn(file, args, {
      env: { ...env, ...inherited.variables },
      stdio: inherited.stdio,
      windowsVerbatimArguments: shell !== undefined,
    });
    inherited.release();
    if (child.pid) untraced?.start(child.pid, env[RUN_TRACE_VARIABLE]!);
    child.on('exit', (status, signal) => done(signal ?? status!)).on('error', fail);
  }).finally(stopRelaying);
}

/**
 * If this `gpu-tracer run` is itself inside another, the command's work goes only to the inner trace. This leaves a
 * warning in the outer trace that says where the work went.
 */
function warnInOuterTrace(command: string[], path: string): void {
  if (!process.env[RUN_TRACE_VARIABLE]) return;
  noteInRunTrace(
    `"${describeCommand(command)}" ran under a "gpu-tracer run" of its own, so its work went to ${resolve(path)} and not to ` +
      'this trace. Use only one of the two.',
  );
}

function startLiveOutputs(words: string[], settings: RunSettings): Promise<RunOutputs> | undefined {
  if (!settings.console && settings.tracy === false) return undefined;
  return (require('./live-outputs') as typeof import('./live-outputs')).RunOutputs.start(
    settings.arguments ? words.join(' ') : describeCommand(words),
    settings,
  );
}

async function trace(words: string[], settings: RunSettings, named: boolean): Promise<ExitResult> {
  const apiWarnings = checkApis(settings);
  const inherited = new InheritedResources();
  // The Tracy port is opened before the trace is created, so that a port in use does not cost the user an earlier
  // trace.
  const live = await startLiveOutputs(words, settings);
  const [earlier, untraced] = [new EarlierTrace(), new UntracedProcessFinder(apisOf(settings))];
  const operators = new OperatorFolder();
  try {
    const path = createTrace(settings.output, named, earlier);
    const mode = path && statSync(path).mode;
    if (path) live?.follow(path);
    else live?.stop();
    const env = path
      ? { ...tracingEnvironment(words, path, settings), ...operators.create(settings) }
      : process.env;
    const running = execute(words, env, inherited, path ? untraced : undefined);
    // The summary code is loaded while the command runs, so that it delays neither the start nor the end.
    const { summarise } = require('./summary') as typeof import('./summary');
    const exit = await running.catch(async (cause: Error) => {
      await live?.end();
      if (path) rmSync(path);
      await earlier.restore();
      throw usageError(
        `Cannot run ${words[0]}: ${cause.message}. Check its name, and that it is executable.`,
      );
    });
    if (!path) return exit;
    markEndOfRun(env);
    const warnings = [...new Set([...apiWarnings, ...untraced.stop(), ...limitsOfCommand(words)])];
    warnInOuterTrace(words, path);
    await live?.end();
    warnings.push(...(await operators.addLabels(path)));
    writeStderr(await summarise(path, words, warnings, settings, untraced.otherApis()));
    // --keep newest makes new files, which have the usual rights.
    if (settings.maxSize && existsSync(path)) chmodSync(path, mode!);
    if (existsSync(path)) await live?.finishTracy();
    // Nothing was traced. The earlier trace is restored only if the command failed, because after a success the user
    // would take it for the new one.
    else if (exit !== 0 && (await earlier.restore())) printMessage(`The earlier trace in ${path} is kept.`);
    return exit;
  } finally {
    untraced.stop();
    live?.stop();
    operators.remove();
  }
}

async function main(args: string[]): Promise<number> {
  const parsed = parse(args, SYNTAX);
  if (!parsed) return 0;
  const { flags, words } = parsed;
  const settings = resolveSettings(flags, process.env, printMessage);
  if (words.length === 0) throw usageError(`Name a command to trace: ${SYNTAX.usage}`);
  const exit = await trace(words, settings, flags.output !== undefined).finally(releasePaths);
  return typeof exit === 'number' ? exit : endBySignal(exit);
}

export const command: Command = { summary: 'Traces a command and its children, unchanged.', main };
