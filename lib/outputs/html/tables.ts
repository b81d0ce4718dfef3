// Sorts each zone into a row of every table of the page, and gathers the reports of the kernels.

import { kernelReport } from '../../analysis/kernel-report';
import { KernelCollector } from '../../analysis/kernel-runs';
import type { Overview, Report } from '../../analysis/overview';
import type { Kind } from '../../format/records';
import type { Batch } from '../../model/batch';
import type { NameInfo, Track } from '../../model/catalog';
import { COLUMN_ROWS, type Columns, RowFlags } from '../../model/columns';
import { isGpuWork, kindNamed } from '../../model/kinds';
import { nameContains } from '../../model/launch';
import { groupsOf, KEY_NAMES } from '../../model/row-keys';
import { isByName } from '../../model/summary';
import type { SummaryKey } from '../../model/types';
import { memoize } from '../../util/memoize';
import { kernelCells } from '../kernel-cells';
import type { Grouping, ReportData } from './data';
import { type PlaceOf, RowTimes, tableRows, WorkGrouping } from './grouping';
import type { SpanTypes } from './span-types';
import { ZoneTypes } from './zone-types';

/** To bound the memory, a grouping that nobody asked for is given up past this many rows. */
const MAX_ROWS = 10_000;
/** The largest grouping is also given up each time that zones have fallen into this many more combinations of rows. */
const MAX_NEW_TYPES = 100_000;

/** What the timeline needs to know of the zones in one Columns. */
export class ZoneTags {
  readonly type = new Uint32Array(COLUMN_ROWS);
  /** As in StoredSpan. */
  readonly labelsNs = new Float64Array(COLUMN_ROWS);
}

/** A row of the table by name. */
class NameRow {
  readonly times = new RowTimes();
  /** Its index in the finished table. */
  index = -1;

  constructor(readonly id: number) {}
}

export class Tables {
  /** The values of `--by` that the page offers, other than the name alone. */
  readonly #keys: (readonly SummaryKey[])[];
  /** One for each of those. It is undefined once it has been given up. */
  readonly #groupings: (WorkGrouping | undefined)[];
  /** The index among them of the one that `--by` asked for, or -1. */
  readonly #asked: number;
  /** It is given up with the grouping by shape, and so are the workgroup counts of single zones. */
  #kernels: KernelCollector | undefined = new KernelCollector();

  readonly #types: ZoneTypes;
  #maxTypes = MAX_NEW_TYPES;
  #nextId = 0;
  readonly #nameRow = memoize<string, (kind: Kind) => NameRow>(() =>
    memoize(() => new NameRow(this.#nextId++)),
  );
  readonly #kernelId = memoize<string | undefined, number>(() => this.#nextId++);
  readonly #ofName = memoize(({ text, kernel }: NameInfo) => ({
    rowOf: this.#nameRow(text),
    kernelId: this.#kernelId(kernel?.identity),
  }));
  /** For the zone that is being added: the id of its row in each grouping, then that of its name and of its kernel. */
  readonly #ids: number[] = [];
  readonly #tags = new Map<Columns, ZoneTags>();
  readonly #spareTags: ZoneTags[] = [];

  constructor(
    spanTypes: SpanTypes,
    by: readonly SummaryKey[],
    private readonly filter: string,
  ) {
    this.#types = new ZoneTypes(spanTypes);
    this.#keys = [...KEY_NAMES.map((key) => [key]), ...(by.length > 1 ? [by] : [])].filter(
      (keys) => !isByName(keys),
    );
    this.#groupings = this.#keys.map((keys) => new WorkGrouping(keys, filter));
    this.#asked = this.#keys.findIndex((keys) => keys.join() === by.join());
  }

  /** As in WorkSummary. */
  preview(batch: Batch): boolean {
    return this.#groupings.map((grouping) => grouping?.summary.preview(batch)).includes(true);
  }

  add(batch: Batch): void {
    this.#spareTags.push(...this.#tags.values());
    this.#tags.clear();
    this.#kernels?.add(batch);
    for (const { columns, from, to } of batch.countedSlices) {
      if (!this.#tags.has(columns)) this.#tags.set(columns, this.#spareTags.pop() ?? new ZoneTags());
      const tags = this.tagsOf(columns);
      for (let row = from; row < to; row++)
        this.#addZone(batch.catalog.tracks[columns.track[row]], columns, row, tags);
    }
    this.#giveUpLarge();
  }

  /** It is valid for the zones of the last batch that are timed and that the filter keeps. */
  tagsOf(columns: Columns): ZoneTags {
    return this.#tags.get(columns)!;
  }

  /** The index in the finished table by name of a row, or -1. */
  indexOfName(name: string, kind: string): number {
    return this.#nameRow(name)(kindNamed(kind)).index;
  }

  finish(
    overview: Overview,
    { zones }: Report,
    placeOf: PlaceOf,
  ): Pick<ReportData, 'groupings' | 'firstGrouping' | 'kernels'> {
    const nameRows = zones.map(({ name, kind }) => this.#nameRow(name)(kindNamed(kind)));
    nameRows.forEach((row, index) => (row.index = index));
    const byName = {
      by: 'name',
      rows: tableRows(zones, ['name'], (_, i) => nameRows[i].times, placeOf),
      notes: [],
    };
    const others = this.#groupings.map((each) => each?.finish((rows) => overview.withShares(rows), placeOf));

    const kernels = this.#kernels?.list() ?? [];
    const kernelIndices = new Map(kernels.map(({ runs }, index) => [runs, index]));
    for (const { name, kind, ids, data } of this.#types.list) {
      data.rows = [
        this.#nameRow(name.text)(kind).index,
        ...others.map((each, i) => each?.indices.get(ids[i]) ?? -1),
      ];
      if (this.#kernels && isGpuWork(kind)) data.kernel = kernelIndices.get(this.#kernels.runsOf(name));
    }
    return {
      groupings: [byName, ...others.map((each, i) => each?.grouping ?? givenUp(this.#keys[i].join()))],
      firstGrouping: this.#asked + 1,
      kernels: kernels.map((kernel) =>
        kernelCells(kernelReport(kernel, { dropped: 0, warnings: [] }), '"gpu-tracer kernel -o FILE"'),
      ),
    };
  }

  #addZone(track: Track, columns: Columns, row: number, tags: ZoneTags): void {
    const kind: Kind = columns.kind[row];
    const name = track.process.names[columns.name[row]];
    const isShown = !(columns.flags[row] & RowFlags.Untimed) && nameContains(name, this.filter);
    const [ids, groupings] = [this.#ids, this.#groupings];
    let workNs = 0;
    for (let i = 0; i < groupings.length; i++) {
      const grouping = groupings[i];
      grouping?.addZone(track, columns, row, isShown);
      ids[i] = grouping?.lastId ?? -1;
      workNs = grouping?.lastNs ?? workNs;
    }
    if (!isShown) return;

    const { rowOf, kernelId } = this.#ofName(name);
    const nameRow = rowOf(kind);
    nameRow.times.add(columns.busyNs[row], track, columns, row);
    ids[groupings.length] = nameRow.id;
    ids[groupings.length + 1] = kernelId;
    const type =
      this.#types.find(ids) ?? this.#types.add(ids, name, kind, this.#kernels && groupsOf(columns, row));
    tags.type[row] = type.index;
    tags.labelsNs[row] = Math.max(0, workNs - columns.selfNs[row]);
  }

  #giveUpLarge(): void {
    const groupings = this.#groupings;
    const sizes = groupings.map((grouping, i) => (i === this.#asked ? 0 : (grouping?.size ?? 0)));
    const hasTooManyTypes = this.#types.list.length > this.#maxTypes;
    if (hasTooManyTypes) this.#maxTypes += MAX_NEW_TYPES;
    sizes.forEach((size, i) => {
      if (size <= MAX_ROWS && !(hasTooManyTypes && size > 1 && size === Math.max(...sizes))) return;
      groupings[i] = undefined;
      if (this.#keys[i][0] === 'shape') this.#kernels = undefined;
    });
  }
}

function givenUp(by: string): Grouping {
  const note = `This table has too many rows to be included unasked. To get it, make the report with --by ${by}.`;
  return { by, rows: [], notes: [note] };
}
