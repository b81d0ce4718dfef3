// Node takes NODE_OPTIONS from an --env-file only if the variable is not set, and `run` sets it for its preload.

import { existsSync, readFileSync, statSync } from 'node:fs';
import { url as inspectorUrl } from 'node:inspector';
import { parseArgs, parseEnv } from 'node:util';
import { isMainThread } from 'node:worker_threads';
import { messageOf } from '../../util/errors';
import { loadNative } from '../../sources/native/load';
import { PRELOAD_OPTION } from './environment';
import { inheritedDescriptors, startedWith } from './inherited';
import { noteInRunTrace } from './note';

/** What the files that Node was given say of NODE_OPTIONS. The last that says anything wins. */
function optionsInFiles(): string | undefined {
  const options = { 'env-file': { type: 'string' }, 'env-file-if-exists': { type: 'string' } } as const;
  const files = parseArgs({ args: process.execArgv, options, strict: false, tokens: true }).tokens.flatMap(
    (token) =>
      token.kind === 'option' && token.name in options && token.value && existsSync(token.value)
        ? [token.value]
        : [],
  );
  // Node has emptied it, and opening it again could wait for ever.
  const pipe = files.find((file) => statSync(file).isFIFO());
  if (pipe) throw new Error(`${pipe} is a pipe, which cannot be read again`);
  return files
    .map((file) => parseEnv(readFileSync(file, 'utf8')).NODE_OPTIONS)
    .findLast((value) => value !== undefined);
}

/** Most options take effect only as Node starts. None of the program has run yet, so it can start again. */
function restartWith(options: string): string {
  if (process.platform !== 'linux') return 'Node can be started again only on Linux';
  if (inspectorUrl()) return 'the inspector is listening already';
  const command = startedWith('cmdline');
  if (!process.execArgv.every((flag) => command.includes(flag))) return '--title has overwritten the command';
  const variables = startedWith('environ').filter((variable) => !variable.startsWith('NODE_OPTIONS='));
  variables.push(`NODE_OPTIONS=${PRELOAD_OPTION} ${options}`);
  const descriptors = [0, 1, 2, ...inheritedDescriptors()];
  return loadNative().addon.replaceProcess(process.execPath, command, variables, descriptors);
}

/** Makes the options take effect as they would untraced, or has the summary say that they did not. */
export function applyHiddenOptions(): void {
  // With more than the preload in it, the variable would hide the files' untraced too.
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
