#!/usr/bin/env node
import { GpuTracerError } from '../util/errors';
import { suggest } from '../util/nearest';
import { type Command, usageError } from './command';

/** Each command is loaded only when it is needed. require() is used because it starts faster than import(). */
const COMMANDS: Record<string, () => Command> = {
  run: () => (require('./run/command') as typeof import('./run/command')).command,
  report: () => (require('./report') as typeof import('./report')).command,
  snapshot: () => (require('./snapshot') as typeof import('./snapshot')).command,
  view: () => (require('./view') as typeof import('./view')).command,
  kernel: () => (require('./kernel') as typeof import('./kernel')).command,
  explain: () => (require('./explain/command') as typeof import('./explain/command')).command,
  tune: () => (require('./explain/tune-command') as typeof import('./explain/tune-command')).command,
  tracy: () => (require('./tracy') as typeof import('./tracy')).command,
  diff: () => (require('./diff/command') as typeof import('./diff/command')).command,
  compare: () => (require('./diff/compare-command') as typeof import('./diff/compare-command')).command,
  doctor: () => (require('./doctor/command') as typeof import('./doctor/command')).command,
};

function help(): string {
  const lines = ['gpu-tracer shows where GPU time goes.', ''];
  for (const [name, load] of Object.entries(COMMANDS)) {
    lines.push(`  gpu-tracer ${name.padEnd(9)}${load().summary}`);
  }
  return [...lines, '', 'Add --help to a command for its options.'].join('\n');
}

async function main([name, ...args]: string[]): Promise<number> {
  if (name === undefined) {
    console.error(help());
    return 2;
  }
  if (name === '--version') {
    console.log((require('../../package.json') as { version: string }).version);
  } else if (['--help', '-h', 'help'].includes(name)) {
    console.log(help());
  } else if (Object.hasOwn(COMMANDS, name)) {
    return await COMMANDS[name]().main(args);
  } else {
    throw usageError(`There is no command "${name}". ${suggest(name, Object.keys(COMMANDS))}`);
  }
  return 0;
}

main(process.argv.slice(2)).then(
  (status) => (process.exitCode = status),
  (error: unknown) => {
    console.error(error instanceof GpuTracerError ? `gpu-tracer: ${error.message}` : error);
    process.exitCode = 2;
  },
);
