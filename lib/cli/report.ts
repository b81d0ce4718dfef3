import { writeFileSync } from 'node:fs';
import { Overview } from '../analysis/overview';
import { GpuTracerError, messageOf } from '../errors';
import { formatTable } from '../outputs/table';
import { readBatches } from '../trace/read-trace';
import { type Command, parse, usageError } from './command';

const SYNTAX = {
  usage: 'gpu-tracer report TRACE... [options]',
  flags: {
    format: { value: 'FORMAT', choices: ['table', 'json'], help: 'Default: table.' },
    filter: { value: 'TEXT', help: 'Only the zones whose name holds this text.' },
    output: { value: 'FILE', short: 'o', help: 'Write here instead of to stdout.' },
  },
};

async function main(args: string[]): Promise<number> {
  const parsed = parse(args, SYNTAX);
  if (!parsed) return 0;
  const { flags, words: traces } = parsed;
  if (traces.length === 0) throw usageError(`Name a trace to report on: ${SYNTAX.usage}`);

  const overview = new Overview();
  for (const trace of traces) {
    for await (const batch of readBatches(trace)) overview.add(batch);
  }
  const report = overview.report(flags.filter?.at(-1));
  const text = flags.format?.at(-1) === 'json' ? `${JSON.stringify(report, null, 2)}\n` : formatTable(report);
  const output = flags.output?.at(-1);
  try {
    if (output) writeFileSync(output, text);
    else process.stdout.write(text);
  } catch (cause) {
    throw new GpuTracerError('ERR_OUTPUT', `Cannot write ${output}: ${messageOf(cause)}.`, { cause });
  }
  return 0;
}

export const command: Command = { summary: 'Summarises saved traces.', main };
