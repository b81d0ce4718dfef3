import type { CounterSummary } from '../analysis/counters';
import type { Report } from '../analysis/overview';
import { isGpuWork, kindNamed } from '../model/kinds';
import type { ZoneSummary } from '../model/types';
import { displayWidth } from '../util/display-width';
import { formatCount, formatDuration, formatPercent, formatQuantity, printable } from '../util/text';

const NAME_WIDTH = 48;
const HEADING = ['name', 'kind', 'count', 'total', 'self', 'share', 'median', 'p95'];

/** The table has three sections: GPU work, the program's own zones, and all other zones that enclose work. */
const MAX_ROWS_OF_SECTION = [40, 40, 12];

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

/**
 * The cells of a row for one summary, or for several taken together. The share is computed from self time, so that
 * all shares add up to 100%.
 */
function cellsOf(name: string, zones: ZoneSummary[], wholeNs: number): string[] {
  const sum = (key: 'count' | 'totalNs' | 'selfNs'): number =>
    zones.reduce((total, zone) => total + zone[key], 0);
  const [{ kind, medianNs, p95Ns }] = zones;
  const single = zones.length === 1;
  return [
    name,
    single ? kind : '',
    formatCount(sum('count')),
    // Several summaries get no total, because zones of different names may lie inside each other.
    single ? formatDuration(sum('totalNs')) : '',
    formatDuration(sum('selfNs')),
    formatPercent(sum('selfNs') / (wholeNs || 1)),
    ...[medianNs, p95Ns].map((ns) => (single ? formatDuration(ns) : '')),
  ];
}

function zoneLines({ zones, totalNs }: Report): string[] {
  if (zones.length === 0) return ['No zones.'];
  const rows = [HEADING];
  let cut = false;
  MAX_ROWS_OF_SECTION.forEach((maxRows, index) => {
    const section = zones.filter(({ kind }) => sectionOf(kind) === index);
    if (section.length > 0 && rows.length > 1) rows.push(HEADING.map(() => ''));
    const rest = section.length > maxRows ? section.splice(maxRows - 1) : [];
    for (const zone of section) rows.push(cellsOf(printable(zone.name, NAME_WIDTH), [zone], totalNs));
    if (rest.length > 0) rows.push(cellsOf(`(${formatCount(rest.length)} more)`, rest, totalNs));
    cut ||= rest.length > 0;
  });
  return [
    ...alignColumns(rows, 2),
    ...(cut ? ['To see the rest, use report with --filter or --format html.'] : []),
  ];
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
    const title = printable(`${row.device} ${row.gpu}`.trimEnd() + (row.host ? ` on ${row.host}` : ''));
    gpus.set(title, [...(gpus.get(title) ?? []), row]);
  }
  return [...gpus].map(([title, rows]) => {
    const heading = [gpus.size > 1 ? title : printable(rows[0].device), 'mean', 'peak', 'total'];
    return alignColumns([heading, ...rows.map(counterCells)], 1);
  });
}

/** The lines that tell the reader what is missing from a trace. */
export function warningLines({ dropped, warnings }: Pick<Report, 'dropped' | 'warnings'>): string[] {
  return [
    ...(dropped > 0 ? [`${formatCount(dropped)} zones were not timed.`] : []),
    ...warnings.map((warning) => `Warning: ${printable(warning)}`),
  ];
}

/** Formats a report for the terminal: the table of zones, then the counters, the findings and the warnings. */
export function formatTable(report: Report): string {
  const paragraphs = [
    zoneLines(report),
    ...counterParagraphs(report),
    report.findings.map(({ message }) => message),
    warningLines(report),
  ];
  return paragraphs
    .filter((lines) => lines.length > 0)
    .map((lines) => `${lines.join('\n')}\n`)
    .join('\n');
}
