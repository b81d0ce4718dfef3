import type { CounterSummary } from '../analysis/counters';
import type { Report, ReportRow } from '../analysis/report';
import { isGpuWork, isNamedScope, kindNamed } from '../model/kinds';
import { isUnexplainedRow } from '../query/row-names';
import { isByName, type SummaryKey } from '../query/keys';
import { ALL_MEASURES, type MeasureName } from '../query/measures';
import { displayWidth } from '../util/display-width';
import { sum } from '../util/sum';
import {
  formatBytes,
  formatCount,
  formatDuration,
  formatEstimate,
  formatSelf,
  formatMargin,
  formatPercent,
  formatQuantity,
  formatShare,
  formatQuantile,
  formatSum,
  isEstimate,
  printable,
} from '../util/text';
import { countLines } from './count-lines';
import { splitMessages } from './finding-order';
import { adviceLines } from './first-screen/advice-lines';
import { METRIC_HEADINGS, metricCells, type MetricHeading, noMetricsSentences } from './gpu-metric-cells';
import { MAX_WIDTH } from './terminal';

const NAME_WIDTH = 48;
/** Other keys than the name have what tells rows apart at the end, so this much of the end is always shown. */
const KEY_END_WIDTH = 20;
const FIGURES = ['kind', 'count', 'timed', 'total', '95%', 'net', 'self', 'share', 'median', 'p95'] as const;
type Figure = (typeof FIGURES)[number] | MeasureName | MetricHeading;
type Cells = Partial<Record<Figure, string>>;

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

export function holdsSeveralKernels({ kernels = 0 }: ReportRow, by: Report['by']): boolean {
  return kernels > 1 && by.some((key) => KEYS_OF_ONE_NAME.includes(key));
}

/** The columns after the name. Those for net times, estimates, measures and GPU metrics are shown only if some row has one. */
function figuresOf({ zones }: Report): Figure[] {
  const fields: Partial<Record<Figure, keyof ReportRow>> = {
    timed: 'timed',
    '95%': 'intervalNs',
    net: 'netNs',
  };
  for (const { name } of ALL_MEASURES) fields[name] = name;
  for (const heading of METRIC_HEADINGS) fields[heading] = 'gpuMetrics';
  return [...FIGURES, ...ALL_MEASURES.map(({ name }) => name), ...METRIC_HEADINGS].filter(
    (figure) => !fields[figure] || zones.some((zone) => zone[fields[figure]!] !== undefined),
  );
}

function measureCells(zones: ReportRow[]): Cells {
  return Object.fromEntries(
    ALL_MEASURES.map(({ name, unit }) => [name, formatSum(sum(zones.map((zone) => zone[name] ?? 0)), unit)]),
  );
}

function nameOf(zone: ReportRow, by: Report['by']): string {
  const name = isByName(by)
    ? printable(zone.name, NAME_WIDTH)
    : shortRowName(zone.name, NAME_WIDTH * by.length);
  if (zone.shared) return `${name}, ${formatCount(zone.shared)} shared`;
  return holdsSeveralKernels(zone, by) ? `${name}, ${formatCount(zone.kernels!)} kernels` : name;
}

/** `hasEstimates`: some work was not timed. Its time is then part of the self time of the submission around it. */
export function hasSelfTime({ kind, timed }: ReportRow, hasEstimates: boolean): boolean {
  return !hasEstimates || timed !== undefined || isGpuWork(kindNamed(kind));
}

function cellsOf(zone: ReportRow, hasEstimates: boolean): Cells {
  const { kind, count, timed, totalNs, netNs } = zone;
  return {
    kind,
    count: formatCount(count),
    timed: formatCount(timed ?? count),
    total: formatEstimate(totalNs, zone),
    '95%': formatMargin(totalNs, zone.intervalNs),
    net: netNs === undefined ? '' : formatEstimate(netNs, zone),
    self: hasSelfTime(zone, hasEstimates) ? formatSelf(zone) : '',
    share: formatShare(zone),
    median: formatQuantile(zone.medianNs, zone),
    p95: formatQuantile(zone.p95Ns, zone),
    ...measureCells([zone]),
    ...metricCells(zone.gpuMetrics),
  };
}

/**
 * The cells of the row that stands for those left out. It has no total, because zones of different names may lie inside
 * each other. For the same reason, zones and labels have no share.
 */
function cellsOfRest(rest: ReportRow[]): Cells {
  const sumOf = (valueOf: (zone: ReportRow) => number): number => sum(rest.map(valueOf));
  const hasScopes = rest.some(({ kind }) => isNamedScope(kindNamed(kind)));
  const mark = rest.some(isEstimate) ? '~' : '';
  return {
    count: formatCount(sumOf(({ count }) => count)),
    timed: formatCount(sumOf(({ count, timed = count }) => timed)),
    self: mark + formatDuration(sumOf(({ selfNs }) => selfNs)),
    share: hasScopes ? '' : mark + formatPercent(sumOf(({ share }) => share ?? 0)),
    ...measureCells(rest),
  };
}

/** With other keys than the name, only a row such as "(no zone)" is not in the first section. */
export function sectionOfRow(zone: ReportRow, by: Report['by']): number {
  return isByName(by) ? sectionOf(zone.kind) : Number(isUnexplainedRow(zone));
}

function sectionsOf({ zones, by }: Report): ReportRow[][] {
  return [0, 1, 2]
    .map((index) => zones.filter((zone) => sectionOfRow(zone, by) === index))
    .filter((section) => section.length > 0);
}

function zoneLines(report: Report, allRows: boolean): string[] {
  const { zones, by } = report;
  if (zones.length === 0) return ['No zones.'];
  const figures = figuresOf(report);
  const heading = [by.join(' / '), ...figures];
  const rows = [heading];
  const addRow = (name: string, cells: Cells): void =>
    void rows.push([name, ...figures.map((figure) => cells[figure] ?? '')]);
  let leftOut = 0;
  let severalKernels = false;
  for (const [index, section] of sectionsOf(report).entries()) {
    if (index > 0) rows.push(heading.map(() => ''));
    const maxRows = index === 0 ? MAX_ROWS_OF_FIRST_SECTION : MAX_ROWS_OF_LATER_SECTION;
    const rest = !allRows && section.length > maxRows ? section.splice(maxRows - 1) : [];
    for (const zone of section) addRow(nameOf(zone, by), cellsOf(zone, figures.includes('timed')));
    if (rest.length > 0) addRow(`(${formatCount(rest.length)} more)`, cellsOfRest(rest));
    leftOut += rest.length;
    severalKernels ||= section.some((zone) => holdsSeveralKernels(zone, by));
  }
  const lines = alignColumns(rows, 2);
  if (leftOut > 0)
    lines.push(`${formatCount(leftOut)} rows are left out. To see them, use report with --all or --filter.`);
  if (severalKernels) lines.push('To tell the kernels of one row apart, use report with --by kernel.');
  const roundingNs = zones.reduce((most, zone) => Math.max(most, zone.roundingNs ?? 0), 0);
  if (roundingNs > 0)
    lines.push(
      `The timestamps are rounded to ${formatDuration(roundingNs)}. A ~ marks what that leaves an estimate, and a ? what it hides.`,
    );
  lines.push(...noMetricsSentences(zones));
  if (zones.some(({ shared }) => shared))
    lines.push(
      'A shared zone also holds work that may be that of another zone, so do not add up their times.',
    );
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

/** The cells of a small table of counters for each GPU. The first row is the heading. */
export function counterTables({ counters }: Report): string[][][] {
  const gpus = new Map<string, CounterSummary[]>();
  for (const row of counters) {
    if (row.budget !== undefined) continue;
    const title = printable(`${row.device} ${row.gpu}`.trimEnd() + (row.host ? ` on ${row.host}` : ''));
    gpus.set(title, [...(gpus.get(title) ?? []), row]);
  }
  return [...gpus].map(([title, rows]) => {
    const heading = [gpus.size > 1 ? title : printable(rows[0].device), 'mean', 'peak', 'total'];
    return [heading, ...rows.map(counterCells)];
  });
}

/** A line for each of the fullest heaps. */
export function heapLines({ counters }: Report): { heap: CounterSummary; line: string }[] {
  const heaps = counters.filter(({ budget, peak }) => budget !== undefined && peak! >= NOTABLE_HEAP_BYTES);
  const withPid = heaps.some(({ pid }) => pid !== heaps[0].pid);
  return heaps
    .sort((a, b) => b.peak! - a.peak!)
    .slice(0, MAX_HEAPS)
    .map((heap) => ({
      heap,
      line:
        `The peak use of ${printable(heap.name)}${withPid ? ` by pid ${heap.pid}` : ''} was ${formatBytes(heap.peak!)}, ` +
        `of a budget of ${formatBytes(heap.budget!)}.`,
    }));
}

export function untimedLines(dropped: number): string[] {
  return dropped > 0
    ? [`${formatCount(dropped)} ${dropped === 1 ? 'zone was' : 'zones were'} not timed.`]
    : [];
}

/** The lines that tell the reader what is missing from a trace. */
export function warningLines({ dropped, warnings }: Pick<Report, 'dropped' | 'warnings'>): string[] {
  return [...untimedLines(dropped), ...warnings.map((warning) => `Warning: ${printable(warning)}`)];
}

/** Joins paragraphs of lines into one text, and leaves out the empty ones. */
export function joinParagraphs(paragraphs: string[][]): string {
  return paragraphs
    .filter((lines) => lines.length > 0)
    .map((lines) => `${lines.join('\n')}\n`)
    .join('\n');
}

/**
 * Formats a report for the terminal: the table of zones, then the counters, the advice, the findings and the warnings.
 */
export function formatTable(report: Report, allRows = false): string {
  const { verdict, others } = splitMessages(report.findings);
  return joinParagraphs([
    zoneLines(report, allRows),
    ...counterTables(report).map((rows) => alignColumns(rows, 1)),
    adviceLines(report.advice, Infinity, MAX_WIDTH),
    [...verdict, ...others, ...heapLines(report).map(({ line }) => line), ...countLines(report.counts)],
    report.cost ? [report.cost.message] : [],
    warningLines(report),
  ]);
}
