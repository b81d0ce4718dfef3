// The line of the table that sums up the rows below it.

import { sum } from '../../../util/sum';
import type { Report } from './model';
import type { Store } from './store';
import { figureOf, type ShownRow, WORK_SECTION } from './table-rows';

/** Whether zones of these rows may lie inside each other. They do not if each queue has them all at one level. */
export function mayNest({ report, ids }: Store, rows: readonly ShownRow[]): boolean {
  if (ids.by !== 0 || rows[0].section === WORK_SECTION) return false;
  const { spans, spanRows, lacks } = report;
  if (lacks.untimed) return true;
  const wanted = new Set(rows.map(({ id }) => id));
  const isWanted = ids.ofType.map((id) => Number(wanted.has(id)));
  const tracks = spanRows
    .filter(({ from, to }) =>
      spans.type.subarray(from, to).some((type, i) => isWanted[type] || spans.count[from + i] > 1),
    )
    .map(({ track }) => track);
  return new Set(tracks).size < tracks.length;
}

/**
 * Has only the figures that can be added up. If the rows may be `nested`, only their self times count each moment once.
 */
export function sumOfRows(
  { measures }: Report,
  rows: readonly ShownRow[],
  nested: boolean,
): Partial<ShownRow> {
  const has = (kind: string): boolean => rows.some((row) => row.kind === kind);
  const keys = ['count', 'selfNs'];
  if (!nested) keys.push('shareNs', 'share', ...measures.map(({ name }) => name));
  if (!nested && !(has('renderPass') && has('draw'))) keys.push('totalNs', 'netNs');
  const known = keys.filter((key) => rows.every((row) => figureOf(row, key) !== undefined));
  const isSampled = rows.some(({ timed }) => timed !== undefined);
  return {
    ...Object.fromEntries(known.map((key) => [key, sum(rows.map((row) => figureOf(row, key)!))])),
    timed: isSampled ? sum(rows.map(({ count, timed = count }) => timed)) : undefined,
    roundingNs: rows.find(({ roundingNs }) => roundingNs !== undefined)?.roundingNs,
  };
}
