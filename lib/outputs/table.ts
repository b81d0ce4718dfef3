import type { CounterSummary } from '../analysis/counters';
import type { Report } from '../analysis/overview';
import { isGpuWork, isNamedScope, kindNamed } from '../model/kinds';
import { isUnexplainedRow } from '../model/row-names';
import { isByName } from '../model/summary';
import type { SummaryKey, ZoneSummary } from '../model/types';
import { displayWidth } from '../util/display-width';
import {
  formatBytes,
  formatCount,
  formatDuration,
  formatPercent,
  formatQuantity,
  printable,
} from '../util/text';
import { splitMessages } from './finding-order';
import { shareNsOf } from './share';

const NAME_WIDTH = 48;
/** Other keys than the name have what tells rows apart at the end, so this much of the end is always shown. */
const KEY_END_WIDTH = 20;
const FIGURES = ['kind', 'count', 'total', 'self', 'share', 'median', 'p95'];

/** The first section that has rows gets most of the screen. */
const MAX_ROWS_OF_FIRST_SECTION = 20;
const MAX_ROWS_OF_LATER_SECTION = 8;

const MAX_HEAPS = 4;
const NOTABLE_HEAP_BYTES = 2 ** 20;

/** With these keys a row looks like one kernel, so it says so if it is not. */
const KEYS_OF_ONE_NAME: readonly SummaryKey[] = ['name', 'shape', 'position'];

/** The table has three sections: GPU work, the program's own zones, and all other zones that enclose work. */
function sectionOf(kind: string): number {
  if (isGpuWork(kindNamed(kind))) return 0;
  return kind === 'zone' ? 1 : 2;
}

/** Lines up rows of cells for a terminal. The first `left` columns are aligned left, and the rest right. */
export function alignColumns(rows: string[][], left: number): string[] {
  const widths = rows[0].map((_, column) =>
    rows.reduce((width, row) => Math.max(width, displayWidth(row[column])), 0),
  );
  const pad = (cell: string, column: number): string => {
    const spaces = ' '.repeat(widths[column] - displayWidth(cell));
    return column < left ? cell + spaces : spaces + cell;
  };
  return rows.map((row) => row.map(pad).join('  ').trimEnd());
}

/** Makes the name of a row printable, and shortens it in the middle if it is long. */
export function shortRowName(name: string, width = NAME_WIDTH): string {
  const characters = [...printable(name)];
  if (characters.length > width)
    characters.splice(width - KEY_END_WIDTH - 1, characters.length - width + 1, '…');
  return characters.join('');
}

function holdsSeveralKernels({ kernels = 0 }: ZoneSummary, by: Report['by']): boolean {
  return kernels > 1 && by.some((key) => KEYS_OF_ONE_NAME.includes(key));
}

function cellsOf(zone: ZoneSummary, { by, totalNs }: Report): string[] {
  const name = isByName(by)
    ? printable(zone.name, NAME_WIDTH)
    : shortRowName(zone.name, NAME_WIDTH * by.length);
  return [
    holdsSeveralKernels(zone, by) ? `${name}, ${formatCount(zone.kernels!)} kernels` : name,
    zone.kind,
    formatCount(zone.count),
    formatDuration(zone.totalNs),
    formatDuration(zone.selfNs),
    formatPercent(shareNsOf(zone, totalNs) / (totalNs || 1)),
    formatDuration(zone.medianNs),
    formatDuration(zone.p95Ns),
  ];
}

/**
 * The cells of the row that stands for those left out. It has no total, because zones of different names may lie inside
 * each other. For the same reason, zones and labels have no share.
 */
function cellsOfRest(rest: ZoneSummary[], wholeNs: number): string[] {
  const sum = (key: 'count' | 'selfNs'): number => rest.reduce((total, zone) => total + zone[key], 0);
  const hasScopes = rest.some(({ kind }) => isNamedScope(kindNamed(kind)));
  const share = hasScopes ? '' : formatPercent(sum('selfNs') / (wholeNs || 1));
  const name = `(${formatCount(rest.length)} more)`;
  return [name, '', formatCount(sum('count')), '', formatDuration(sum('selfNs')), share, '', ''];
}

function sectionsOf({ zones, by }: Report): ZoneSummary[][] {
  const indexOf = (zone: ZoneSummary): number =>
    isByName(by) ? sectionOf(zone.kind) : Number(isUnexplainedRow(zone));
  return [0, 1, 2]
    .map((index) => zones.filter((zone) => indexOf(zone) === index))
    .filter((section) => section.length > 0);
}

function zoneLines(report: Report, allRows: boolean): string[] {
  const { zones, by, totalNs } = report;
  if (zones.length === 0) return ['No zones.'];
  const heading = [by.join(' / '), ...FIGURES];
  const rows = [heading];
  let leftOut = 0;
  let severalKernels = false;
  for (const [index, section] of sectionsOf(report).entries()) {
    if (index > 0) rows.push(heading.map(() => ''));
    const maxRows = index === 0 ? MAX_ROWS_OF_FIRST_SECTION : MAX_ROWS_OF_LATER_SECTION;
    const rest = !allRows && section.length > maxRows ? section.splice(maxRows - 1) : [];
    for (const zone of section) rows.push(cellsOf(zone, report));
    if (rest.length > 0) rows.push(cellsOfRest(rest, totalNs));
    leftOut += rest.length;
    severalKernels ||= section.some((zone) => holdsSeveralKernels(zone, by));
  }
  const lines = alignColumns(rows, 2);
  if (leftOut > 0)
    lines.push(`${formatCount(leftOut)} rows are left out. To see them, use report with --all or --filter.`);
  if (severalKernels) lines.push('To tell the kernels of one row apart, use report with --by kernel.');
  return lines;
}

function counterCells({ name, unit, mean, peak, total, estimated, durationNs }: CounterSummary): string[] {
  const show = (value: number | null): string =>
    value === null ? '' : printable(formatQuantity(value, unit));
  if (name === 'throttling') return [name, `${formatPercent(mean!)} of the time`, peak ? 'yes' : 'no', ''];
  if (name === 'energy' && total === null)
    return [name, '', '', `too short to tell in ${formatDuration(durationNs)}`];
  return [
    printable(name),
    show(mean),
    show(peak),
    total === null ? '' : `${estimated ? 'about ' : ''}${show(total)} in ${formatDuration(durationNs)}`,
  ];
}

/** A small table of counters for each GPU. */
function counterParagraphs({ counters }: Report): string[][] {
  const gpus = new Map<string, CounterSummary[]>();
  for (const row of counters) {
    if (row.budget !== undefined) continue;
    const title = printable(`${row.device} ${row.gpu}`.trimEnd() + (row.host ? ` on ${row.host}` : ''));
    gpus.set(title, [...(gpus.get(title) ?? []), row]);
  }
  return [...gpus].map(([title, rows]) => {
    const heading = [gpus.size > 1 ? title : printable(rows[0].device), 'mean', 'peak', 'total'];
    return alignColumns([heading, ...rows.map(counterCells)], 1);
  });
}

/** A line for each of the fullest heaps. */
function heapLines({ counters }: Report): string[] {
  const heaps = counters.filter(({ budget, peak }) => budget !== undefined && peak! >= NOTABLE_HEAP_BYTES);
  const withPid = heaps.some(({ pid }) => pid !== heaps[0].pid);
  return heaps
    .sort((a, b) => b.peak! - a.peak!)
    .slice(0, MAX_HEAPS)
    .map(
      ({ name, pid, peak, budget }) =>
        `The peak use of ${printable(name)}${withPid ? ` by pid ${pid}` : ''} was ${formatBytes(peak!)}, ` +
        `of a budget of ${formatBytes(budget!)}.`,
    );
}

/** The lines that tell the reader what is missing from a trace. */
export function warningLines({ dropped, warnings }: Pick<Report, 'dropped' | 'warnings'>): string[] {
  return [
    ...(dropped > 0 ? [`${formatCount(dropped)} zones were not timed.`] : []),
    ...warnings.map((warning) => `Warning: ${printable(warning)}`),
  ];
}

/** Joins paragraphs of lines into one text, and leaves out the empty ones. */
export function joinParagraphs(paragraphs: string[][]): string {
  return paragraphs
    .filter((lines) => lines.length > 0)
    .map((lines) => `${lines.join('\n')}\n`)
    .join('\n');
}

/**
 * Formats a report for the terminal: the table of zones, then the counters, the findings and the warnings. The verdict
 * is the first finding, unless the text `opensWithVerdict`.
 */
export function formatTable(report: Report, allRows = false, opensWithVerdict = false): string {
  const { verdict, others } = splitMessages(report.findings);
  return joinParagraphs([
    opensWithVerdict ? verdict : [],
    zoneLines(report, allRows),
    ...counterParagraphs(report),
    [...(opensWithVerdict ? [] : verdict), ...others, ...heapLines(report)],
    warningLines(report),
  ]);
}
