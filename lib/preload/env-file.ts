// Node takes NODE_OPTIONS from an --env-file only if that variable is not set already. `gpu-tracer run` sets it to
// load its preload script, which would hide the program's own options. This file makes them take effect again.

import { existsSync, readFileSync, statSync } from 'node:fs';
import { url as inspectorUrl } from 'node:inspector';
import { parseArgs, parseEnv } from 'node:util';
import { isMainThread } from 'node:worker_threads';
import { hasNative, loadNative } from '../sources/native/load';
import { messageOf } from '../util/errors';
import { inheritedDescriptors, startedWith } from '../util/proc-fs';
import { noteInRunTrace } from './note';
import { PRELOAD_OPTION } from './options';

/** The value of NODE_OPTIONS in the files given to Node with --env-file. The last file that sets it wins. */
function optionsInFiles(): string | undefined {
  const options = { 'env-file': { type: 'string' }, 'env-file-if-exists': { type: 'string' } } as const;
  const files = parseArgs({ args: process.execArgv, options, strict: false, tokens: true }).tokens.flatMap(
    (token) =>
      token.kind === 'option' && token.name in options && token.value && existsSync(token.value)
        ? [token.value]
        : [],
  );
  // Node has already read a pipe to its end, and opening it again could block for ever.
  const pipe = files.find((file) => statSync(file).isFIFO());
  if (pipe) throw new Error(`${pipe} is a pipe, which cannot be read again`);
  return files
    .map((file) => parseEnv(readFileSync(file, 'utf8')).NODE_OPTIONS)
    .findLast((value) => value !== undefined);
}

/**
 * Replaces this process with one that has the options, because most take effect only when Node starts. That is safe
 * because none of the program has executed yet. Returns only on failure, with the reason.
 */
function restartWith(options: string): string {
  if (process.platform !== 'linux' || !hasNative())
    return 'Node can be started again only on Linux, by the native library';
  if (inspectorUrl()) return 'the inspector is listening already';
  const command = startedWith('cmdline');
  if (!process.execArgv.every((flag) => command.includes(flag))) return '--title has overwritten the command';
  const variables = startedWith('environ').filter((variable) => !variable.startsWith('NODE_OPTIONS='));
  variables.push(`NODE_OPTIONS=${PRELOAD_OPTION} ${options}`);
  const descriptors = [0, 1, 2, ...inheritedDescriptors()];
  return loadNative().addon.replaceProcess(process.execPath, command, variables, descriptors);
}

/**
 * Applies the NODE_OPTIONS of an --env-file, as Node would without tracing. If it cannot, it leaves a warning in the
 * trace.
 */
export function applyHiddenOptions(): void {
  // If the variable holds more than the preload, the user has set it too, and Node would ignore the files anyway.
  if (!isMainThread || process.env.NODE_OPTIONS !== PRELOAD_OPTION) return;
  let failure: string;
  try {
    const options = optionsInFiles();
    if (!options) return;
    failure = restartWith(options);
  } catch (error) {
    failure = messageOf(error);
  }
  noteInRunTrace(
    `Any NODE_OPTIONS in an --env-file had no effect, because "gpu-tracer run" sets that variable, and ${failure}. ` +
      'Set it in the environment instead, or add --no-names.',
  );
}
