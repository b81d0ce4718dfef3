import { extname } from 'node:path';
import { kernelReport, shaderOf } from '../analysis/kernel-report';
import { KernelCollector, type NamedKernel } from '../analysis/kernel-runs';
import { kernelsNamed, nearestKernels } from '../analysis/kernel-search';
import { formatKernel } from '../outputs/kernel-text';
import { alignColumns, shortRowName } from '../outputs/table';
import { read } from '../trace/read';
import { formatCount, formatCounted, formatEstimate, formatJson, printable } from '../util/text';
import { type Command, parse, usageError } from './command';
import { BrokenPipe, Destination } from './destination';

const MAX_NEAREST = 5;
const MAX_AMBIGUOUS = 20;

const SYNTAX = {
  usage: 'gpu-tracer kernel TRACE NAME [options]',
  flags: {
    format: { value: 'FORMAT', choices: ['text', 'json'], help: 'Default: text.' },
    output: {
      value: 'FILE',
      short: 'o',
      help: "Also write the kernel's SPIR-V here, or its WGSL or GLSL if FILE ends in .wgsl or .glsl.",
    },
  },
  epilogue: 'NAME is a name, an entry point, or a row of "gpu-tracer report --by kernel".',
};

function listOf(kernels: readonly NamedKernel[]): string {
  const rows = kernels.map(({ rowName, runs }) => {
    const totals = runs.all.totals();
    return [
      `  ${shortRowName(rowName)}`,
      shortRowName(runs.entryPoint ?? ''),
      formatCounted(totals.count, 'run'),
      formatEstimate(totals.totalNs, totals),
    ];
  });
  return alignColumns(rows, 2).join('\n');
}

function choose(name: string, kernels: readonly NamedKernel[]): NamedKernel {
  if (kernels.length === 0) {
    throw usageError(
      'The trace has no dispatches, copies or render passes. Record it with --detail dispatch, or see what ' +
        '"gpu-tracer report" says of it.',
    );
  }
  const found = kernelsNamed(name, kernels);
  if (found.length === 1) return found[0];
  const quoted = `"${printable(name)}"`;
  if (found.length === 0) {
    const list = listOf(nearestKernels(name, kernels, MAX_NEAREST));
    throw usageError(`No kernel is named ${quoted}. The nearest are:\n${list}`);
  }
  const list = listOf(found.slice(0, MAX_AMBIGUOUS));
  const rest = found.length > MAX_AMBIGUOUS ? '\n"gpu-tracer report --by kernel --all" lists the rest.' : '';
  throw usageError(`${quoted} names ${formatCount(found.length)} kernels. Choose one:\n${list}${rest}`);
}

const LANGUAGES = [
  { key: 'spirv', name: 'SPIR-V', ending: '.spv' },
  { key: 'wgsl', name: 'WGSL', ending: '.wgsl' },
  { key: 'glsl', name: 'GLSL', ending: '.glsl' },
] as const;

function codeFor(file: string, { runs }: NamedKernel): Buffer {
  const wanted = LANGUAGES.find(({ ending }) => ending === extname(file).toLowerCase()) ?? LANGUAGES[0];
  const code = shaderOf(runs, wanted.key);
  if (code) return code;
  const other = LANGUAGES.find(({ key }) => shaderOf(runs, key));
  const advice = other
    ? `For its ${other.name}, name a file that ends in ${other.ending}.`
    : 'Record the trace with "gpu-tracer run --shaders".';
  throw usageError(`The trace has no ${wanted.name} for this kernel. ${advice}`);
}

async function main(args: string[]): Promise<number> {
  const parsed = parse(args, SYNTAX);
  if (!parsed) return 0;
  const { flags, words } = parsed;
  if (words.length !== 2) throw usageError(`Name one trace and one kernel: ${SYNTAX.usage}`);
  const [trace, name] = words;
  const file = flags.output?.at(-1);
  const codeDestination = new Destination(file, [trace]);

  const [reading, collector] = [await read([trace], undefined, true), new KernelCollector()];
  await reading.visit(collector);
  const kernel = choose(name, collector.list());
  const report = kernelReport(kernel, { dropped: reading.dropped, warnings: [...reading.warnings] });
  const text = flags.format?.at(-1) === 'json' ? formatJson(report) : formatKernel(report);
  try {
    if (file) codeDestination.write(codeFor(file, kernel));
    new Destination(undefined, []).write(text);
  } catch (error) {
    if (!(error instanceof BrokenPipe)) throw error;
  } finally {
    codeDestination.close();
  }
  return 0;
}

export const command: Command = {
  summary: 'Shows one kernel of a saved trace: its runs, what launched it and its code.',
  main,
};
