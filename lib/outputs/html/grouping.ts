// The table of the whole trace for one value of `--by`. Its figures come from the code that makes the terminal's.

import type { ReportRow } from '../../analysis/report';
import type { ZoneSummary } from '../../model/types';
import { placeOfZone, type ZonePlace } from '../../query/flame/zone-tree';
import { groupsBy, type ZoneGroups } from '../../query/groups';
import { isByName, type SummaryKey } from '../../query/keys';
import type { Measure } from '../../query/measures';
import type { Shares } from '../../query/shares';
import { rankRows, SummaryRow } from '../../query/summary';
import type { WorkRow } from '../../query/work';
import { nameContains } from '../../model/launch';
import { hasSelfTime, holdsSeveralKernels, sectionOfRow, shortRowName } from '../table';
import type { Grouping, Place } from './data';
import { Histogram } from './histogram';
import { MAX_TEXT_LENGTH, shown } from './span-types';

/** Puts a zone on the page. It returns undefined if the page has no track for that queue. */
export type PlaceOf = (zone: ZonePlace) => Place | undefined;

/** Whether the timeline has the zone. */
export function isShown({ isTimed, name }: WorkRow, filter: string): boolean {
  return isTimed && (filter === '' || nameContains(name, filter));
}

/** A row's figures, with the histogram of the zones that the timeline has, and the place of the longest. */
class PageRow extends SummaryRow {
  readonly histogram = new Histogram();
  longest: ZonePlace | undefined;
  #longestNs = -1;

  override add(zone: WorkRow, totalNs: number, selfNs: number): void {
    super.add(zone, totalNs, selfNs);
    if (!isShown(zone, this.filter)) return;
    this.histogram.add(totalNs);
    if (totalNs <= this.#longestNs) return;
    this.#longestNs = totalNs;
    this.longest = placeOfZone(zone);
  }
}

export class PageTable {
  readonly groups: ZoneGroups<PageRow>;
  #ranked: ReturnType<typeof rankRows<PageRow>> | undefined;

  constructor(
    readonly by: readonly SummaryKey[],
    filter: string,
    measures: readonly Measure[],
  ) {
    this.groups = groupsBy(by, () => new PageRow(filter, measures));
  }

  /** Call this and the methods below after the last zone. */
  rows(): ZoneSummary[] {
    return (this.#ranked ??= rankRows(this.groups)).map(({ row }) => row);
  }

  advice(): string[] {
    return this.groups.advice();
  }

  /** Returns the table, and the index in it of the row of each group. */
  finish(shares: Shares, placeOf: PlaceOf): { grouping: Grouping; indices: Map<number, number> } {
    const all: ReportRow[] = shares.addTo(this.rows());
    const groups = this.#ranked!.map(({ group }) => group);
    const hasEstimates = all.some(({ timed }) => timed !== undefined);
    const rows = all.map((row, i) => {
      const { histogram, longest } = groups[i].contents;
      return {
        ...row,
        // What tells the rows of other keys apart is at the end.
        name: isByName(this.by) ? shown(row.name) : shortRowName(row.name, MAX_TEXT_LENGTH),
        section: sectionOfRow(row, this.by),
        selfNs: hasSelfTime(row, hasEstimates) ? row.selfNs : undefined,
        kernels: holdsSeveralKernels(row, this.by) ? row.kernels : undefined,
        histogram: histogram.bars(),
        longest: longest && placeOf(longest),
      };
    });
    return {
      grouping: { by: this.by.join(), rows, notes: this.advice() },
      indices: new Map(groups.map(({ index }, place) => [index, place])),
    };
  }
}
