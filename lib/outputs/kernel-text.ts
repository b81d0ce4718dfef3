// Formats the report of one kernel for a terminal.

import type { KernelReport } from '../analysis/kernel-report';
import { formatCount } from '../util/text';
import { KERNEL_HEADINGS, type KernelCells } from './kernel-layout';
import { kernelCells } from './kernel-cells';
import { alignColumns, joinParagraphs, warningLines } from './table';
import { MAX_WIDTH, wrapText } from './terminal';

const MAX_ROWS = 10;
const MAX_STACKS = 5;

function leftOutLines(count: number): string[] {
  return count > 0 ? [`(${formatCount(count)} more, which --format json lists)`] : [];
}

function tableLines(heading: string[], rows: string[][]): string[] {
  if (rows.length === 0) return [];
  return [...alignColumns([heading, ...rows.slice(0, MAX_ROWS)], 1), ...leftOutLines(rows.length - MAX_ROWS)];
}

function stackLines(all: KernelCells['stacks']): string[] {
  if (all.length === 0) return [];
  const stacks = all.slice(0, MAX_STACKS);
  const [heading, ...rows] = alignColumns([KERNEL_HEADINGS.stacks, ...stacks.map(({ cells }) => cells)], 1);
  return [
    heading,
    ...rows.flatMap((row, i) => [row, ...stacks[i].frames.map((frame) => `    ${frame}`)]),
    ...leftOutLines(all.length - MAX_STACKS),
  ];
}

function statisticLines(statistics: string[][]): string[] {
  if (statistics.length === 0) return [];
  const rows = statistics.map(([name, value]) => [name, value]);
  const [heading, ...lines] = alignColumns([KERNEL_HEADINGS.statistics, ...rows], 1);
  return [heading, ...lines.map((line, i) => `${line}  ${statistics[i][2]}`.trimEnd())];
}

export function formatKernel(report: KernelReport): string {
  const cells = kernelCells(report, '-o FILE');
  const { facts, limit, shapes, zones, stacks, statistics, code, language, notes } = cells;
  return joinParagraphs([
    alignColumns(facts, 2),
    wrapText(limit, MAX_WIDTH),
    tableLines([...KERNEL_HEADINGS.shapes, ...cells.metricHeadings], shapes),
    tableLines(KERNEL_HEADINGS.zones, zones),
    stackLines(stacks),
    statisticLines(statistics),
    code.length === 0 ? [] : [`${language}:`, ...code],
    notes,
    warningLines(report),
  ]);
}
