// Formats the report of one kernel for a terminal.

import { type KernelReport, type StackSummary, sumOfTotals } from '../analysis/kernel-report';
import type { Total } from '../analysis/kernel-runs';
import { NO_ZONE, ONLY_LIBRARIES, shortFileNames } from '../model/row-names';
import { formatCount, formatDuration, formatEstimate, formatMargin, printable } from '../util/text';
import { alignColumns, joinParagraphs, shortRowName, warningLines } from './table';

const MAX_ROWS = 10;
const MAX_STACKS = 5;
const MAX_FRAMES = 8;
const MAX_TEXT_LENGTH = 200;

const shown = (text: string): string => printable(text, MAX_TEXT_LENGTH);

function totalCells({ count, totalNs, timed }: Total): string[] {
  return [formatCount(count), formatEstimate(totalNs, timed)];
}

function leftOutLines(count: number): string[] {
  return count > 0 ? [`(${formatCount(count)} more, which --format json lists)`] : [];
}

function tableLines<T>(heading: string[], items: T[], cellsOf: (item: T) => string[]): string[] {
  const rows = items.slice(0, MAX_ROWS).map(cellsOf);
  return [...alignColumns([heading, ...rows], 1), ...leftOutLines(items.length - MAX_ROWS)];
}

function factLines(report: KernelReport): string[] {
  const { name, identity, entryPoint, workgroupSize, compileNs, count, totalNs, spirvBytes } = report;
  const { timed, intervalNs, netNs } = report;
  const facts = [
    ['kernel', shown(name)],
    ['identity', identity && shown(identity)],
    ['entry point', entryPoint && shown(entryPoint)],
    ['workgroup size', workgroupSize?.join('x')],
    ['compile time', compileNs !== null && formatDuration(compileNs)],
    [
      'runs',
      `${formatCount(count)}, in ${formatEstimate(totalNs, timed)} ${formatMargin(totalNs, intervalNs)}`,
    ],
    [
      'timed runs',
      timed !== undefined && `${formatCount(timed)}, from which the times with a ~ are estimated`,
    ],
    ['net time', netNs !== undefined && formatEstimate(netNs, timed)],
    ['SPIR-V', spirvBytes !== null && `${formatCount(spirvBytes)} bytes, which -o FILE writes`],
  ];
  return alignColumns(
    facts.filter((fact): fact is string[] => Boolean(fact[1])),
    2,
  );
}

/** Lists a stack from the program's own line outwards, because the frames inside a library are seldom the answer. */
function frameLines({ caller, frames }: StackSummary): string[] {
  const first = caller ? frames.indexOf(caller) : 0;
  const lines = frames.slice(first, first + MAX_FRAMES).map(({ file, line, function: inFunction }) => {
    const place = `${shortRowName(file, MAX_TEXT_LENGTH)}:${line}`;
    return `    at ${inFunction ? `${shown(inFunction)} (${place})` : place}`;
  });
  return frames.length > first + MAX_FRAMES ? [...lines, '    …'] : lines;
}

function stackLines(all: StackSummary[]): string[] {
  if (all.length === 0) return [];
  // Stacks that differ only inside a library would look the same, so they share a row.
  const merged = new Map<string, StackSummary>();
  for (const stack of all) {
    const key = frameLines(stack).join('\n');
    const { caller, frames } = merged.get(key) ?? stack;
    merged.set(key, { ...sumOfTotals(merged.get(key), stack), caller, frames });
  }
  const stacks = [...merged.values()].sort((a, b) => b.totalNs - a.totalNs).slice(0, MAX_STACKS);
  const files = shortFileNames(stacks.flatMap(({ caller }) => caller?.file ?? []));
  const lineOf = ({ caller }: StackSummary): string =>
    caller ? shortRowName(`${files.get(caller.file)}:${caller.line}`) : ONLY_LIBRARIES;
  const [heading, ...rows] = alignColumns(
    [['launched from', 'count', 'total'], ...stacks.map((stack) => [lineOf(stack), ...totalCells(stack)])],
    1,
  );
  return [
    heading,
    ...rows.flatMap((row, i) => [row, ...frameLines(stacks[i])]),
    ...leftOutLines(merged.size - MAX_STACKS),
  ];
}

function statisticLines({ statistics }: KernelReport): string[] {
  if (statistics.length === 0) return [];
  const rows = statistics.map(({ name, value }) => [
    shown(name),
    Number.isSafeInteger(value) ? formatCount(value) : `${Number(value.toPrecision(4))}`,
  ]);
  const [heading, ...lines] = alignColumns([["driver's statistic", 'value'], ...rows], 1);
  return [heading, ...lines.map((line, i) => `${line}  ${printable(statistics[i].description)}`.trimEnd())];
}

/** Only line breaks and tabs keep their meaning. Any other control character is shown as an escape. */
function codeLines(code: string): string[] {
  return code
    .trimEnd()
    .split(/\r?\n/)
    .map((line) => printable(line.replaceAll('\t', '    ')));
}

export function formatKernel(report: KernelReport): string {
  const { shapes, zones, stacks, wgsl, notes } = report;
  return joinParagraphs([
    factLines(report),
    tableLines(['shape', 'count', 'total', 'median', 'p95'], shapes, (shape) => [
      shape.shape,
      ...totalCells(shape),
      ...[shape.medianNs, shape.p95Ns].map((ns) =>
        shape.timed === 0 ? '' : formatEstimate(ns, shape.timed),
      ),
    ]),
    zones.some(({ name }) => name !== NO_ZONE)
      ? tableLines(['zone', 'count', 'total'], zones, (zone) => [
          shortRowName(zone.name),
          ...totalCells(zone),
        ])
      : [],
    stackLines(stacks),
    statisticLines(report),
    wgsl === null ? [] : ['WGSL:', ...codeLines(wgsl)],
    notes,
    warningLines(report),
  ]);
}
