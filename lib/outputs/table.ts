import type { Report } from '../analysis/overview';
import { formatCount, formatDuration, formatPercent, printable } from './text';

const NAME_WIDTH = 48;

/** Lines up rows of cells. The first `left` columns are text, and the rest numbers. */
export function alignColumns(rows: string[][], left: number): string[] {
  const widths = rows[0].map((_, column) =>
    rows.reduce((width, row) => Math.max(width, row[column].length), 0),
  );
  const pad = (cell: string, column: number): string =>
    column < left ? cell.padEnd(widths[column]) : cell.padStart(widths[column]);
  return rows.map((row) => row.map(pad).join('  ').trimEnd());
}

/** A row for each name. A share is of the time that no zone inside accounts for, so the shares add up to 100%. */
export function formatTable({ zones, totalNs, dropped, warnings }: Report): string {
  const rows = [...zones]
    .sort((a, b) => b.selfNs - a.selfNs || b.totalNs - a.totalNs)
    .map((zone) => [
      printable(zone.name, NAME_WIDTH),
      zone.kind,
      formatCount(zone.count),
      formatDuration(zone.totalNs),
      formatDuration(zone.selfNs),
      formatPercent(totalNs ? zone.selfNs / totalNs : 0),
      formatDuration(zone.medianNs),
      formatDuration(zone.p95Ns),
    ]);
  const heading = ['name', 'kind', 'count', 'total', 'self', 'share', 'median', 'p95'];
  const lines = rows.length > 0 ? alignColumns([heading, ...rows], 2) : ['No zones.'];
  if (dropped > 0) lines.push('', `${formatCount(dropped)} zones were not timed.`);
  for (const warning of warnings) lines.push(`Warning: ${printable(warning)}`);
  return `${lines.join('\n')}\n`;
}
