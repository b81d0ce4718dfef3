// A command as the subject of `run`.

import { type ChildProcess, spawn } from 'node:child_process';
import { resolve } from 'node:path';
import { markEndOfRun, noteInRunTrace } from '../../preload/note';
import { RUN_TRACE_VARIABLE } from '../../sources/native/load';
import { describeCommand } from '../../util/describe-command';
import { printMessage } from '../../util/write';
import { usageError } from '../command';
import type { RunSettings } from '../settings/table';
import { apisOf, checkApis, tracingEnvironment } from './environment';
import { InheritedResources } from './inherited-resources';
import { typedCommand } from './next-command';
import { OperatorFolder } from './operator-folder';
import { BROWSER, limitsOfCommand } from './runtimes';
import { relaySignals } from './signals';
import type { ExitResult, Outcome, Subject } from './subject';
import { UntracedProcessFinder } from './untraced-processes';
import { throughShell } from './windows-command';

export function execute(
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
  })
    .finally(stopRelaying)
    .catch((cause: Error) => {
      throw usageError(
        `Cannot run ${words[0]}: ${cause.message}. Check its name, and that it is executable.`,
      );
    });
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

export function programSubject(words: string[], settings: RunSettings): Subject {
  const apiWarnings = checkApis(settings);
  const inherited = new InheritedResources();

  async function trace(path: string, onEnd: () => Promise<void>): Promise<Outcome> {
    const [untraced, operators] = [new UntracedProcessFinder(apisOf(settings)), new OperatorFolder()];
    try {
      const env = { ...tracingEnvironment(words, path, settings), ...operators.create(settings) };
      // A browser may stay open for long, and its user should not learn only then that it was in vain.
      if (limitsOfCommand(words).includes(BROWSER)) printMessage(BROWSER);
      const exit = await execute(words, env, inherited, untraced);
      markEndOfRun(env);
      const warnings = [...new Set([...apiWarnings, ...untraced.stop(), ...limitsOfCommand(words)])];
      warnInOuterTrace(words, path);
      await onEnd();
      warnings.push(...(await operators.addLabels(path)));
      const ifEmpty = untraced.otherApis();
      return {
        exit,
        lead: () => warnings.filter((text) => text === BROWSER),
        warnings: warnings.filter((text) => text !== BROWSER),
        ifEmpty,
        isPage: false,
        forExplain: `-- ${typedCommand(words, settings.arguments)}`,
        whyNothingWritten: () =>
          (require('./nothing-written') as typeof import('./nothing-written')).whyNothingWritten(
            path,
            words,
            [...ifEmpty, ...warnings],
            settings,
          ),
      };
    } finally {
      untraced.stop();
      operators.remove();
    }
  }

  return {
    name: settings.arguments ? words.join(' ') : describeCommand(words),
    trace,
    runUntraced: () => execute(words, process.env, inherited),
  };
}
