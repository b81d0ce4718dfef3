// Arguments often hold keys and passwords, so a command is known by its program and its script alone.
// native/trace/process_record.cc has the same rules.

import { hostname } from 'node:os';
import { isFile } from './is-file';

const INTERPRETER = /^(node|nodejs|bun|deno|electron|[pP]ython|pypy|julia|ruby)(?![a-zA-Z])/;
const BEFORE_CODE = ['-', '-e', '-p', '-c', '--eval', '--print', 'eval'];
const BEFORE_OTHER_FILE = ['-r', '--require', '--import', '--loader', '--preload', '--env-file', '--config'];

/** What an interpreter was told to run, with a space before it. It is empty where that is unclear. */
function scriptOf(words: readonly string[]): string {
  for (let i = 1; i < words.length && !BEFORE_CODE.includes(words[i]); i++) {
    const word = words[i];
    if (word === '-m' && i + 1 < words.length) return ` -m ${words[i + 1]}`;
    if (BEFORE_OTHER_FILE.includes(word)) i++;
    else if (!word.startsWith('-') && word !== 'run') {
      if (isFile(word)) return ` ${word}`;
      // It may be the value of an option.
      if (!words[i - 1].startsWith('-')) break;
    }
  }
  return '';
}

export function describeCommand(words: readonly string[]): string {
  const [path = ''] = words;
  // A program that sets its title, as npm does, may have put its whole command line into the first word.
  const program = (isFile(path) ? path : path.split(' ')[0]).replace(/^.*[\\/]/s, '');
  return program + (INTERPRETER.test(program) ? scriptOf(words) : '');
}

/** What a trace says of this process. It says more if `gpu-tracer run` has asked for that. */
export function describeThisProcess(): {
  pid: number;
  command: string;
  host: string;
  showsHost: boolean;
  sampled: boolean;
} {
  const { argv, argv0, env, execArgv, pid } = process;
  const words = [argv0, ...execArgv, ...argv.slice(1)];
  return {
    pid,
    command: env.GPU_TRACER_RUN_ARGUMENTS === '1' ? words.join(' ') : describeCommand(words),
    host: hostname(),
    showsHost: env.GPU_TRACER_RUN_HOST_NAME === '1',
    sampled: env.GPU_TRACER_RUN_CPU === '1',
  };
}
