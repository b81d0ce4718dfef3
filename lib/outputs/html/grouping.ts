// The table of the whole trace for one value of `--by`. Its figures come from the code that makes the terminal's.

import type { ZonePlace } from '../../analysis/flame/zone-tree';
import type { ReportRow } from '../../analysis/shares';
import type { Track } from '../../model/catalog';
import type { Columns } from '../../model/columns';
import { sortRows } from '../../model/summary-row';
import type { SummaryKey, ZoneSummary } from '../../model/types';
import { WorkSummary } from '../../model/work-summary';
import { hasSelfTime, holdsSeveralKernels, sectionOfRow } from '../table';
import type { Grouping, Place, TableRow } from './data';
import { Histogram } from './histogram';
import { shown } from './span-types';

/** Puts a zone on the page. It returns undefined if the page has no track for that queue. */
export type PlaceOf = (zone: ZonePlace) => Place | undefined;

/** The times of a row's zones: their histogram, and where the longest one is. */
export class RowTimes {
  readonly histogram = new Histogram();
  #longestNs = -1;
  #longest: ZonePlace | undefined;

  add(timeNs: number, track: Track, { startNs, durationNs }: Columns, row: number): void {
    this.histogram.add(timeNs);
    if (timeNs <= this.#longestNs) return;
    this.#longestNs = timeNs;
    this.#longest = { track, startNs: startNs[row], durationNs: durationNs[row] };
  }

  longest(placeOf: PlaceOf): Place | undefined {
    return this.#longest && placeOf(this.#longest);
  }
}

export function tableRows(
  rows: readonly ReportRow[],
  by: readonly SummaryKey[],
  timesOf: (row: ReportRow, index: number) => RowTimes,
  placeOf: PlaceOf,
): TableRow[] {
  const hasEstimates = rows.some(({ timed }) => timed !== undefined);
  return rows.map((row, index) => {
    const { kind, count, timed, intervalNs, totalNs, netNs, share, medianNs, p95Ns, minNs, maxNs } = row;
    const times = timesOf(row, index);
    return {
      name: shown(row.name),
      section: sectionOfRow(row, by),
      ...{ kind, count, timed, intervalNs, totalNs, netNs, share, medianNs, p95Ns, minNs, maxNs },
      selfNs: hasSelfTime(row, hasEstimates) ? row.selfNs : undefined,
      kernels: holdsSeveralKernels(row, by) ? row.kernels : undefined,
      shared: row.shared,
      histogram: times.histogram.bars(),
      longest: times.longest(placeOf),
    };
  });
}

/** A grouping by any keys but the name alone. */
export class WorkGrouping {
  readonly summary: WorkSummary;
  /** The id of the row of the last piece of work. */
  lastId = -1;
  /** The time that this piece added to the rows. A render pass may add to several. */
  lastNs = 0;

  /** By the row's id. */
  readonly #times: RowTimes[] = [];
  /** The zone that is being added. There is no track if the timeline lacks that zone. */
  #track: Track | undefined;
  #columns: Columns | undefined;
  #row = 0;

  constructor(
    readonly by: readonly SummaryKey[],
    filter: string,
  ) {
    this.summary = new WorkSummary(by, filter, (id, timeNs) => {
      this.lastId = id;
      this.lastNs += timeNs;
      const times = (this.#times[id] ??= new RowTimes());
      if (this.#track) times.add(timeNs, this.#track, this.#columns!, this.#row);
    });
  }

  get size(): number {
    return this.#times.length;
  }

  addZone(track: Track, columns: Columns, row: number, isShown: boolean): void {
    this.lastId = -1;
    this.lastNs = 0;
    this.#track = isShown ? track : undefined;
    this.#columns = columns;
    this.#row = row;
    this.summary.addZone(track, columns, row);
  }

  /** Returns the table, and the index in it of the row with each id. */
  finish(
    withShares: (rows: ZoneSummary[]) => ReportRow[],
    placeOf: PlaceOf,
  ): { grouping: Grouping; indices: Map<number, number> } {
    const byId = this.summary.rowsById();
    const sorted = sortRows(byId);
    const idOf = new Map(byId.map((row, id) => [row, id]));
    const ids = sorted.map((row) => idOf.get(row)!);
    const rows = tableRows(withShares(sorted), this.by, (_, index) => this.#times[ids[index]], placeOf);
    return {
      grouping: { by: this.by.join(','), rows, notes: this.summary.advice() },
      indices: new Map(ids.map((id, index) => [id, index])),
    };
  }
}
