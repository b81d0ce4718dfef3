#!/usr/bin/env node
import { GpuTracerError } from '../errors';
import { suggest } from '../nearest';
import { type Command, usageError } from './command';

/** Each is loaded only when it is asked for. */
const COMMANDS: Record<string, () => Promise<{ command: Command }>> = {
  run: () => import('./run.js'),
  report: () => import('./report.js'),
  tracy: () => import('./tracy.js'),
  diff: () => import('./diff.js'),
  doctor: () => import('./doctor.js'),
};

async function help(): Promise<string> {
  const lines = ['gpu-tracer shows where GPU time goes.', ''];
  for (const [name, load] of Object.entries(COMMANDS)) {
    lines.push(`  gpu-tracer ${name.padEnd(8)}${(await load()).command.summary}`);
  }
  return [...lines, '', 'Add --help to a command for its options.'].join('\n');
}

async function main([name, ...args]: string[]): Promise<number> {
  if (name === undefined) throw usageError(await help());
  if (name === '--version') {
    console.log((require('../../package.json') as { version: string }).version);
  } else if (['--help', '-h', 'help'].includes(name)) {
    console.log(await help());
  } else if (Object.hasOwn(COMMANDS, name)) {
    return (await COMMANDS[name]()).command.main(args);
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
