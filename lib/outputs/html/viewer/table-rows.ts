// The rows of the table. Those of the whole trace come ready-made. Those of a range or a frame are added up here, by
// the code that makes the terminal's table.

import { RowFlags } from '../../../model/columns';
import { kindNamed } from '../../../model/kinds';
import { Figures } from '../../../query/figures';
import { shareNsOf, Shares } from '../../../query/shares';
import type { Addend } from '../../../query/totals';
import { LazyMap } from '../../../util/lazy-map';
import { SpanRole, type TableRow } from '../data';
import { Histogram } from '../histogram';
import { NONE, type Report, trackOf, typeOf } from './model';
import type { RowIds } from './row-ids';
import type { TableScope } from './scope';
import type { State } from './state';

export const WORK_SECTION = 0;
/** The section after those of the terminal's table. */
export const HOST_SECTION = 3;

export interface ShownRow extends TableRow {
  readonly id: number;
  /** The time that its share stands for. Absent if it has no share. */
  readonly shareNs?: number;
}

export function rowsOfTrace({ rows }: RowIds): ShownRow[] {
  return rows.map((row, id) => ({ ...row, id, shareNs: row.share === null ? undefined : shareNsOf(row) }));
}

/** A span has no more to say of its name than its row does. */
const NAMELESS = { text: '', source: undefined };

function addendOf(report: Report, span: number): Addend & { span: number } {
  const { spans } = report;
  const [{ kind }, track] = [typeOf(report, span), report.tracks[trackOf(report, span)]];
  const isApart = kind === 'draw' && track.estimatesDraws;
  return {
    span,
    name: NAMELESS,
    kind: kindNamed(kind),
    flags: (spans.hasNetTime[span] ? RowFlags.HasNetTime : 0) | (isApart ? RowFlags.TimedApart : 0),
    timestampNs: spans.timestampNs[span],
    roundingNs: track.roundingNs ?? 0,
    // The page has only timed zones, so nothing is estimated from these.
    ...{ weight: 0, submitNs: 0, size: 0, shapeKey: 0 },
  };
}

export function rowsOfScope(report: Report, ids: RowIds, scope: TableScope): ShownRow[] {
  const { spans, lacks } = report;
  const measures = report.measures.map(({ name }, i) => ({
    name,
    of: ({ span }: { span: number }) => spans.measures[i][span],
  }));
  const byId = new LazyMap((_: number) => ({
    figures: new Figures<Addend & { span: number }>(measures),
    histogram: new Histogram(),
  }));
  const shares = new Shares();
  for (const span of scope.spans) {
    const { role } = typeOf(report, span);
    if (role !== SpanRole.Gpu && role !== SpanRole.Call && role !== SpanRole.Promise) continue;
    const [addend, id] = [addendOf(report, span), ids.ofSpan(span)];
    if (role === SpanRole.Gpu) shares.add(addend, spans.selfNs(span), 0);
    if (id === NONE) continue;
    const { figures, histogram } = byId.of(id);
    figures.add(addend, ids.timeNs(span), ids.selfNs(span));
    histogram.add(ids.timeNs(span));
  }

  const knowsAllWork = !lacks.filtered && !lacks.untimed && scope.merged === 0;
  const entries = [...byId];
  const summaries = entries.map(([id, { figures }]) => {
    const { name, kind } = ids.rows.at(id) ?? ids.hostType(id)!;
    return figures.summary(name, kind);
  });
  return shares.addTo(summaries).map((row, i) => {
    const [id, { histogram }] = entries[i];
    const whole = ids.rows.at(id);
    const share = whole && knowsAllWork ? row.share : null;
    return {
      ...row,
      id,
      section: whole?.section ?? HOST_SECTION,
      selfNs: whole?.selfNs === undefined ? undefined : row.selfNs,
      share,
      shareNs: share === null ? undefined : shareNsOf(row),
      histogram: histogram.bars(),
    };
  });
}

/** A figure of a row by its name, which may be that of a measure. */
export function figureOf(row: ShownRow, key: string): number | undefined {
  return (row as unknown as Record<string, number | null | undefined>)[key] ?? undefined;
}

/** Returns a test for names. Case is ignored, and so are spaces around the text. "app.js:1" does not find "app.js:13". */
export function searchFor(search: string): (name: string) => boolean {
  const wanted = search.trim().toLowerCase();
  if (!/:\d+$/.test(wanted)) return (name) => name.toLowerCase().includes(wanted);
  return (name) =>
    name
      .toLowerCase()
      .split(wanted)
      .slice(1)
      .some((rest) => !/^\d/.test(rest));
}

/** The rows that the search keeps, in the order in which they are shown. */
export function arrangeRows(rows: readonly ShownRow[], { search, sort, ascending }: State): ShownRow[] {
  // A collator is slow to create, so one is made only for sorting by a text.
  let collator: Intl.Collator | undefined;
  const compare = (a: ShownRow, b: ShownRow): number =>
    sort === 'name' || sort === 'kind'
      ? (collator ??= new Intl.Collator(undefined, { numeric: true })).compare(a[sort], b[sort])
      : (figureOf(a, sort) ?? 0) - (figureOf(b, sort) ?? 0);
  const matches = searchFor(search);
  return rows
    .filter(({ name }) => matches(name))
    .sort((a, b) => a.section - b.section || (ascending ? compare(a, b) : compare(b, a)));
}
