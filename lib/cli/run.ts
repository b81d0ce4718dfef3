import { spawn } from 'node:child_process';
import { closeSync, existsSync, openSync, rmSync, statSync } from 'node:fs';
import { constants } from 'node:os';
import { resolve } from 'node:path';
import { Overview } from '../analysis/overview';
import { GpuTracerError, messageOf } from '../errors';
import { formatTable } from '../outputs/table';
import { DETAILS } from '../trace/format';
import type { Detail } from '../trace/types';
import { layerVariables } from '../tracer/layer';
import { ownCorePath } from '../tracer/load';
import { type Command, parse, usageError } from './command';
import { readTraces } from './progress';
import { Watch, WATCH_FLAGS } from './watch';

const SYNTAX = {
  usage: 'gpu-tracer run [options] -- COMMAND...',
  wraps: true,
  flags: {
    output: { value: 'FILE', short: 'o', help: 'The trace to write. Default: a new file in this folder.' },
    detail: { value: 'LEVEL', choices: DETAILS, help: 'Which zones to make. Default: dispatch.' },
    ...WATCH_FLAGS,
  },
};

/** Makes the empty file to which every traced process appends. */
function createTrace(named: string | undefined): string {
  const path = named ?? `trace-${new Date().toISOString().replace(/\W|\.\d+Z/g, '')}-${process.pid}.gputrace`;
  try {
    closeSync(openSync(path, named ? 'w' : 'wx'));
  } catch (cause) {
    const message = `Cannot write the trace ${path}: ${messageOf(cause)}. Choose another path with -o.`;
    throw new GpuTracerError('ERR_OUTPUT', message, { cause });
  }
  return path;
}

function environment(trace: string, detail: Detail): NodeJS.ProcessEnv {
  return {
    // llama.cpp names its kernels only when asked to.
    ...(DETAILS.indexOf(detail) >= DETAILS.indexOf('barrier') && { GGML_VK_DEBUG_MARKERS: '1' }),
    ...process.env,
    ...layerVariables(ownCorePath(), (name) => process.env[name] ?? ''),
    // Runtime::joinRun() reads these.
    GPU_TRACER_RUN_TRACE: resolve(trace),
    GPU_TRACER_RUN_DETAIL: `${DETAILS.indexOf(detail)}`,
  };
}

/** Resolves to the status that a shell would give. */
function execute([file, ...args]: string[], env: NodeJS.ProcessEnv): Promise<number> {
  const child = spawn(file, args, { env, stdio: 'inherit' });
  // The terminal sends Ctrl-C to the command too.
  const [ignore, forward] = [(): void => {}, (): boolean => child.kill('SIGTERM')];
  process.on('SIGINT', ignore).on('SIGTERM', forward);
  return new Promise<number>((done, fail) => {
    child.on('error', (cause) => fail(usageError(`Cannot run ${file}: ${cause.message}.`)));
    child.on('exit', (status, signal) => done(signal ? 128 + constants.signals[signal] : status!));
  }).finally(() => process.off('SIGINT', ignore).off('SIGTERM', forward));
}

async function summarise(trace: string): Promise<string> {
  if (statSync(trace).size === 0) {
    rmSync(trace);
    return 'gpu-tracer: Nothing was traced, because no process used Vulkan. Choose it as the GPU backend.\n';
  }
  const overview = new Overview();
  await readTraces([trace], (batch) => overview.add(batch));
  return `\n${formatTable(overview.report())}\nThe trace is in ${trace}\n`;
}

async function main(args: string[]): Promise<number> {
  const parsed = parse(args, SYNTAX);
  if (!parsed) return 0;
  const { flags, words } = parsed;
  if (words.length === 0) throw usageError(`Name a command to trace: ${SYNTAX.usage}`);
  // It listens first, so that a port in use leaves an earlier trace alone.
  const watch = await Watch.start(words.join(' '), flags);
  try {
    const trace = createTrace(flags.output?.at(-1));
    watch.follow(trace);
    const status = await execute(words, environment(trace, (flags.detail?.at(-1) as Detail) ?? 'dispatch'));
    await watch.end();
    process.stderr.write(await summarise(trace));
    if (existsSync(trace)) await watch.dismiss();
    return status;
  } finally {
    watch.stop();
  }
}

export const command: Command = { summary: 'Traces a command and its children, unchanged.', main };
