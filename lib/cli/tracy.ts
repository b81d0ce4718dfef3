import { printMessage } from '../util/write';
import type { Program } from '../outputs/tracy/protocol';
import { TracyServer } from '../outputs/tracy/server';
import { parsePort, tracySettings } from '../outputs/tracy/settings';
import { readBatches } from '../decode/read-trace';
import { type Command, parse, usageError } from './command';

const SYNTAX = {
  usage: 'gpu-tracer tracy TRACE [options]',
  flags: {
    port: { value: 'PORT', help: 'Where the viewer connects. Default: TRACY_PORT, or 8086.' },
    host: { value: 'HOST', help: 'The address to listen on. Default: 127.0.0.1.' },
  },
};

/**
 * Finds the first process that submitted work. Reading the trace here also rejects a bad file before a viewer
 * connects.
 */
async function programOf(trace: string): Promise<Program> {
  for await (const { catalog } of readBatches(trace)) {
    const first = catalog.processes.find(({ submissions }) => submissions > 0);
    if (first) return { name: first.command, pid: first.pid };
  }
  return { name: trace, pid: 0 };
}

async function main(args: string[]): Promise<number> {
  const parsed = parse(args, SYNTAX);
  if (!parsed) return 0;
  const { flags, words } = parsed;
  if (words.length !== 1) throw usageError(`Name one trace to serve: ${SYNTAX.usage}`);
  const [trace] = words;
  const port = flags.port && parsePort(flags.port.at(-1)!, '--port');
  const server = await TracyServer.listen({
    ...tracySettings({ port, host: flags.host?.at(-1), waitAtExit: true }),
    program: await programOf(trace),
    source: () => readBatches(trace),
    log: printMessage,
  });
  await server.finish();
  return 0;
}

export const command: Command = { summary: 'Serves a saved trace to a Tracy viewer, then exits.', main };
