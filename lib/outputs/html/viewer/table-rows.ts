// The rows of the table. Those of the whole trace come ready-made. Those of a range or a frame are added up here, by
// the rules of the terminal's table.

import { Distribution } from '../../../model/distribution';
import { isAutomaticScope, isGpuWork, isNamedScope, kindNamed } from '../../../model/kinds';
import { Role, type TableRow } from '../data';
import { Histogram } from '../histogram';
import { NONE, type Report, typeOf } from './model';
import type { RowIds } from './row-ids';
import type { Scope } from './scope';
import type { State } from './state';

/** The section after those of the terminal's table. */
export const HOST_SECTION = 3;

export interface ShownRow extends TableRow {
  readonly id: number;
}

export function rowsOfTrace({ rows }: RowIds): ShownRow[] {
  return rows.map((row, id) => ({ ...row, id }));
}

class Sums {
  readonly times = new Distribution();
  readonly histogram = new Histogram();
  selfNs = 0;
  timestampNs = 0;
  withNetTime = 0;
}

function shareOf(kind: string, { times, selfNs, timestampNs }: Sums, gpuNs: number): number {
  const [isNamed, isAutomatic] = [isNamedScope(kindNamed(kind)), isAutomaticScope(kindNamed(kind))];
  const ns = (isNamed ? times.total : selfNs) - (isAutomatic ? 0 : timestampNs);
  return ns > 0 ? Math.min(1, ns / gpuNs) : 0;
}

export function rowsOfScope(report: Report, ids: RowIds, scope: Scope): ShownRow[] {
  const { spans, lacks } = report;
  const isWork = report.spanTypes.map(({ kind }) => isGpuWork(kindNamed(kind)));
  const byId = new Map<number, Sums>();
  let gpuNs = 0;
  for (const span of scope.spans) {
    const { role } = typeOf(report, span);
    if (role === Role.Gpu)
      gpuNs += spans.selfNs(span) - (isWork[spans.type[span]] ? spans.timestampNs[span] : 0);
    else if (role !== Role.Call && role !== Role.Promise) continue;
    const id = ids.ofSpan(span);
    if (id === NONE) continue;
    let sums = byId.get(id);
    if (!sums) byId.set(id, (sums = new Sums()));
    const timeNs = ids.timeNs(span);
    sums.times.add(timeNs);
    sums.histogram.add(timeNs);
    sums.selfNs += ids.by === 0 ? spans.selfNs(span) : timeNs;
    sums.timestampNs += spans.timestampNs[span];
    sums.withNetTime += spans.hasNetTime[span];
  }

  const knowsAllWork = !lacks.filtered && !lacks.untimed && scope.merged === 0;
  return [...byId].map(([id, sums]) => {
    const { times } = sums;
    const whole = ids.rows.at(id);
    const { name, kind } = whole ?? ids.hostType(id)!;
    return {
      ...{ id, name, kind },
      section: whole?.section ?? HOST_SECTION,
      count: times.count,
      totalNs: times.total,
      netNs: sums.withNetTime === times.count ? times.total - sums.timestampNs : undefined,
      selfNs: whole?.selfNs === undefined ? undefined : sums.selfNs,
      share: whole && knowsAllWork ? shareOf(kind, sums, gpuNs) : null,
      medianNs: times.quantile(0.5),
      p95Ns: times.quantile(0.95),
      minNs: times.min,
      maxNs: times.max,
      histogram: sums.histogram.bars(),
    };
  });
}

/** Returns a test for names. Case is ignored, and so are spaces around the text. */
export function searchFor(search: string): (name: string) => boolean {
  const wanted = search.trim().toLowerCase();
  return (name) => name.toLowerCase().includes(wanted);
}

/** The rows that the search keeps, in the order in which they are shown. */
export function arrangeRows(rows: readonly ShownRow[], { search, sort, ascending }: State): ShownRow[] {
  // A collator is slow to create, so one is made only for sorting by a text.
  let collator: Intl.Collator | undefined;
  const compare = (a: ShownRow, b: ShownRow): number =>
    sort === 'name' || sort === 'kind'
      ? (collator ??= new Intl.Collator(undefined, { numeric: true })).compare(a[sort], b[sort])
      : (a[sort] ?? 0) - (b[sort] ?? 0);
  const matches = searchFor(search);
  return rows
    .filter(({ name }) => matches(name))
    .sort((a, b) => a.section - b.section || (ascending ? compare(a, b) : compare(b, a)));
}
