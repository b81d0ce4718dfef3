// The texts in the report of one kernel, which the terminal and the HTML report each lay out in their own way.

import { type KernelReport, type StackSummary, sumOfTotals, type Total } from '../analysis/kernel-report';
import { NO_ZONE, ONLY_LIBRARIES, shortFileNames } from '../query/row-names';
import { formatLocation, isProgramOrLibrary } from '../model/stacks';
import { LazyMap } from '../util/lazy-map';
import {
  formatCount,
  formatDuration,
  formatEstimate,
  formatMargin,
  formatQuantile,
  printable,
} from '../util/text';
import { limitSentences, METRIC_HEADINGS, metricCells, metricFacts } from './gpu-metric-cells';
import type { KernelCells } from './kernel-layout';
import { shortRowName } from './table';

const MAX_FRAMES = 8;
const MAX_OTHER_WAYS = 4;
const MAX_TEXT_LENGTH = 200;

const shown = (text: string): string => printable(text, MAX_TEXT_LENGTH);

function totalCells(total: Total): string[] {
  return [formatCount(total.count), formatEstimate(total.totalNs, total)];
}

function factsOf(report: KernelReport, spirvAdvice: string): string[][] {
  const { name, identity, entryPoint, workgroupSize, compileNs, count, totalNs, spirvBytes } = report;
  const { timed, intervalNs, netNs, roundingNs, compilations } = report;
  const facts = [
    ['kernel', shown(name)],
    ['identity', identity && shown(identity)],
    ['entry point', entryPoint && printable(entryPoint)],
    ['workgroup size', workgroupSize?.join('x')],
    [
      'compile time',
      compileNs !== null && formatDuration(compileNs) + (compilations ? ' the first time' : ''),
    ],
    [
      'compiled',
      compilations && `${formatCount(compilations.count)} times, in ${formatDuration(compilations.totalNs)}`,
    ],
    [
      'runs',
      `${formatCount(count)}, in ${formatEstimate(totalNs, report)} ${formatMargin(totalNs, intervalNs)}`,
    ],
    [
      'timed runs',
      timed !== undefined && `${formatCount(timed)}, from which the times with a ~ are estimated`,
    ],
    ['rounded to', roundingNs !== undefined && formatDuration(roundingNs)],
    ['net time', netNs !== undefined && formatEstimate(netNs, report)],
    ...(report.gpuMetrics ? metricFacts(report.gpuMetrics) : []),
    ['SPIR-V', spirvBytes !== null && `${formatCount(spirvBytes)} bytes, which ${spirvAdvice} writes`],
  ];
  return facts.filter((fact): fact is string[] => Boolean(fact[1]));
}

/**
 * Lists a stack from the program's own line outwards, because the frames inside a library are seldom the answer. Those of
 * the runtime and of gpu-tracer never are.
 */
function frameLines({ caller, frames }: StackSummary): string[] {
  const outer = frames
    .slice(caller ? frames.indexOf(caller) : 0)
    .filter(({ file }) => isProgramOrLibrary(file));
  const lines = outer.slice(0, MAX_FRAMES).map((frame) => {
    const place = formatLocation(frame, shortRowName(frame.file, MAX_TEXT_LENGTH));
    return `at ${frame.function ? `${shown(frame.function)} (${place})` : place}`;
  });
  return outer.length > MAX_FRAMES ? [...lines, '…'] : lines;
}

/** The first stack, and then of each other way to the same line the frame at which it parts from that. */
function linesOfStacks(stacks: StackSummary[]): string[] {
  const [first, ...rest] = stacks.map(frameLines);
  const others = [...new Set(rest.flatMap((lines) => lines.find((line, i) => line !== first[i]) ?? []))];
  const shownOthers = others.slice(0, MAX_OTHER_WAYS).map((line) => `or ${line}`);
  // The row itself names the line.
  if (first.length === 1 && others.length === 0 && stacks[0].caller && !stacks[0].caller.function) return [];
  return [...first, ...shownOthers, ...(others.length > MAX_OTHER_WAYS ? ['or …'] : [])];
}

/** A row for each line of the program. `all` has the costliest first. */
function stacksOf(all: StackSummary[]): KernelCells['stacks'] {
  const files = shortFileNames(all.flatMap(({ caller }) => caller?.file ?? []));
  const byLine = new LazyMap((_: string): StackSummary[] => []);
  for (const stack of all) {
    const { caller } = stack;
    byLine.of(caller ? formatLocation(caller, files.get(caller.file)) : ONLY_LIBRARIES).push(stack);
  }
  return [...byLine]
    .map(([line, stacks]) => ({
      line,
      stacks,
      total: stacks.reduce<Total | undefined>(sumOfTotals, undefined)!,
    }))
    .sort((a, b) => b.total.totalNs - a.total.totalNs)
    .map(({ line, stacks, total }) => ({
      cells: [shortRowName(line), ...totalCells(total)],
      frames: linesOfStacks(stacks),
    }));
}

/** Only line breaks and tabs keep their meaning. Any other control character is shown as an escape. */
function codeLines(code: string): string[] {
  return code
    .trimEnd()
    .split(/\r?\n/)
    .map((line) => printable(line.replaceAll('\t', '    ')));
}

/** `spirvAdvice` is what the reader must type to get the SPIR-V. */
export function kernelCells(report: KernelReport, spirvAdvice: string): KernelCells {
  const { shapes, zones, stacks, statistics, wgsl, glsl, notes } = report;
  const headings = shapes.length > 1 && shapes.some(({ gpuMetrics }) => gpuMetrics) ? METRIC_HEADINGS : [];
  const ofShapes = report.noGpuMetrics && headings.length > 0 ? ' Some of its shapes have them.' : '';
  return {
    name: shown(report.name),
    facts: factsOf(report, spirvAdvice),
    limit: limitSentences(report) + ofShapes,
    metricHeadings: [...headings],
    shapes: shapes.map((shape) => [
      shape.shape,
      ...totalCells(shape),
      ...[shape.medianNs, shape.p95Ns].map((ns) => formatQuantile(ns, { ...shape, maxNs: shape.p95Ns })),
      ...headings.map((heading) => metricCells(shape.gpuMetrics)[heading]),
    ]),
    zones: zones.some(({ name }) => name !== NO_ZONE)
      ? zones.map((zone) => [shortRowName(zone.name), ...totalCells(zone)])
      : [],
    stacks: stacksOf(stacks),
    statistics: statistics.map(({ name, value, description }) => [
      shown(name),
      Number.isSafeInteger(value) ? formatCount(value) : `${Number(value.toPrecision(4))}`,
      printable(description),
    ]),
    code: (wgsl ?? glsl) === undefined ? [] : codeLines(wgsl ?? glsl!),
    language: glsl === undefined ? 'WGSL' : 'GLSL',
    notes,
  };
}
