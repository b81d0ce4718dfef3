// The texts in the report of one kernel, which the terminal and the HTML report each lay out in their own way.

import { type KernelReport, type StackSummary, sumOfTotals, type Total } from '../analysis/kernel-report';
import { NO_ZONE, ONLY_LIBRARIES, shortFileNames } from '../query/row-names';
import { formatLocation } from '../model/stacks';
import {
  formatCount,
  formatDuration,
  formatEstimate,
  formatMargin,
  formatQuantile,
  printable,
} from '../util/text';
import type { KernelCells } from './kernel-layout';
import { shortRowName } from './table';

const MAX_FRAMES = 8;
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
    ['SPIR-V', spirvBytes !== null && `${formatCount(spirvBytes)} bytes, which ${spirvAdvice} writes`],
  ];
  return facts.filter((fact): fact is string[] => Boolean(fact[1]));
}

/** Lists a stack from the program's own line outwards, because the frames inside a library are seldom the answer. */
function frameLines({ caller, frames }: StackSummary): string[] {
  const first = caller ? frames.indexOf(caller) : 0;
  const lines = frames.slice(first, first + MAX_FRAMES).map((frame) => {
    const place = formatLocation(frame, shortRowName(frame.file, MAX_TEXT_LENGTH));
    return `at ${frame.function ? `${shown(frame.function)} (${place})` : place}`;
  });
  return frames.length > first + MAX_FRAMES ? [...lines, '…'] : lines;
}

function stacksOf(all: StackSummary[]): KernelCells['stacks'] {
  // Stacks that differ only inside a library would look the same, so they share a row.
  const merged = new Map<string, StackSummary>();
  for (const stack of all) {
    const key = frameLines(stack).join('\n');
    const { caller, frames } = merged.get(key) ?? stack;
    merged.set(key, { ...sumOfTotals(merged.get(key), stack), caller, frames });
  }
  const stacks = [...merged.values()].sort((a, b) => b.totalNs - a.totalNs);
  const files = shortFileNames(stacks.flatMap(({ caller }) => caller?.file ?? []));
  const lineOf = ({ caller }: StackSummary): string =>
    caller ? shortRowName(formatLocation(caller, files.get(caller.file))) : ONLY_LIBRARIES;
  return stacks.map((stack) => ({ cells: [lineOf(stack), ...totalCells(stack)], frames: frameLines(stack) }));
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
  const { shapes, zones, stacks, statistics, wgsl, notes } = report;
  return {
    name: shown(report.name),
    facts: factsOf(report, spirvAdvice),
    shapes: shapes.map((shape) => [
      shape.shape,
      ...totalCells(shape),
      ...[shape.medianNs, shape.p95Ns].map((ns) => formatQuantile(ns, { ...shape, maxNs: shape.p95Ns })),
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
    wgsl: wgsl === null ? [] : codeLines(wgsl),
    notes,
  };
}
