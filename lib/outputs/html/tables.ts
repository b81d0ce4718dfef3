// Sorts each zone into a row of every table of the page, and gathers the reports of the kernels.

import { kernelReport } from '../../analysis/kernel-report';
import { KernelCollector } from '../../analysis/kernel-runs';
import { COLUMN_ROWS, type Columns } from '../../model/columns';
import { UNSAMPLED_SUBMIT } from '../../model/display-names';
import { isGpuWork, kindNamed } from '../../model/kinds';
import type { Batch } from '../../query/batch';
import { ByName } from '../../query/by-name';
import { createKey, type Key, KEY_NAMES, type SummaryKey } from '../../query/keys';
import type { Measure } from '../../query/measures';
import type { Shares } from '../../query/shares';
import { type WorkRow, WorkScan } from '../../query/work';
import type { Zones } from '../../query/zone-row';
import { memoize } from '../../util/memoize';
import { kernelCells } from '../kernel-cells';
import type { Grouping, ReportData } from './data';
import { isShown, PageTable, type PlaceOf } from './grouping';
import type { SpanTypes } from './span-types';
import { ZoneTypes } from './zone-types';

/** To bound the memory, a table that nobody asked for is given up past this many rows. */
const MAX_ROWS = 10_000;
/** The largest table is also given up each time that zones have fallen into this many more combinations of rows. */
const MAX_NEW_TYPES = 100_000;

/** What the timeline needs to know of the zones in one Columns. StoredSpan explains the fields. */
export class ZoneTags {
  readonly type = new Uint32Array(COLUMN_ROWS);
  readonly labelsNs = new Float64Array(COLUMN_ROWS);
  readonly overlapNs = new Float64Array(COLUMN_ROWS);
  readonly measures: number[][] = [];
}

export class Tables {
  readonly byName: PageTable;
  /** The values of `--by` that the page offers. The first is the name alone. */
  readonly #bys: (readonly SummaryKey[])[];
  /** One for each of those, until it is given up. */
  readonly #tables: (PageTable | undefined)[];
  /** The index among them of the one that `--by` asked for. */
  readonly #asked: number;
  /** The callers of single zones are given up with the table that has this index. */
  readonly #byLine: number;
  /** The kernels are given up with the table by shape, and so are the workgroup counts of single zones. */
  #kernels: KernelCollector | undefined;

  readonly #scan = new WorkScan();
  readonly #types: ZoneTypes;
  #maxTypes = MAX_NEW_TYPES;
  #kernelIds = 0;
  readonly #idOfIdentity = memoize<string | undefined, number>(() => this.#kernelIds++);
  readonly #kernelId = new ByName(({ kernel }) => this.#idOfIdentity(kernel?.identity));
  /** For the zone that is being added: the index of its group in each table, and then the id of its kernel. */
  readonly #ids: number[] = [];
  readonly #tags = new Map<Columns, ZoneTags>();
  readonly #spareTags: ZoneTags[] = [];
  #indicesOfNames = new Map<string, number>();

  constructor(
    spanTypes: SpanTypes,
    by: readonly SummaryKey[],
    private readonly filter: string,
    private readonly measures: readonly Measure[],
    isPart: boolean,
  ) {
    this.#kernels = new KernelCollector(isPart);
    this.#types = new ZoneTypes(spanTypes);
    this.#bys = KEY_NAMES.filter((key) => !createKey(key).onRequest).map((key) => [key]);
    if (!this.#bys.some((keys) => keys.join() === by.join())) this.#bys.push(by);
    this.#tables = this.#bys.map((keys) => new PageTable(keys, filter, measures));
    this.#asked = this.#bys.findIndex((keys) => keys.join() === by.join());
    this.#byLine = this.#bys.findIndex((keys) => keys.join() === 'line');
    this.byName = this.#tables[0]!;
  }

  get keys(): Key[] {
    return this.#tables.flatMap((table) => table?.groups.keys ?? []);
  }

  addMarks(batch: Batch): void {
    this.#kernels?.beginBatch(batch);
  }

  addZones(zones: Zones): void {
    this.#spareTags.push(...this.#tags.values());
    this.#tags.clear();
    for (const { columns } of zones.countedSlices)
      if (!this.#tags.has(columns)) this.#tags.set(columns, this.#spareTags.pop() ?? new ZoneTags());
    this.#scan.forEach(zones, (zone) => this.#addZone(zone));
    this.#giveUpLarge();
  }

  /** The tags are valid for those of the last zones that are timed and that the filter keeps. */
  tagsOf(columns: Columns): ZoneTags {
    return this.#tags.get(columns)!;
  }

  /** The index in the finished table by name of a row, or -1. */
  indexOfName(name: string, kind: string): number {
    return this.#indicesOfNames.get(`${kind} ${name}`) ?? -1;
  }

  /** The index in the finished table by name of the costliest work of a name, or -1. */
  indexOfWork(name: string): number {
    return this.byName.rows().findIndex((row) => row.name === name && isGpuWork(kindNamed(row.kind)));
  }

  finish(shares: Shares, placeOf: PlaceOf): Pick<ReportData, 'groupings' | 'firstGrouping' | 'kernels'> {
    this.#indicesOfNames = new Map(
      this.byName.rows().map(({ name, kind }, index) => [`${kind} ${name}`, index]),
    );
    const tables = this.#tables.map((table) => table?.finish(shares, placeOf));
    const kernels = this.#kernels?.list() ?? [];
    const kernelIndices = new Map(kernels.map(({ runs }, index) => [runs, index]));
    for (const { name, kind, ids, data } of this.#types.list) {
      data.rows = tables.map((table, i) => table?.indices.get(ids[i]) ?? -1);
      if (this.#kernels && isGpuWork(kind)) data.kernel = kernelIndices.get(this.#kernels.byName.of(name));
    }
    return {
      groupings: tables.map((table, i) => table?.grouping ?? givenUp(this.#bys[i].join())),
      firstGrouping: this.#asked,
      kernels: kernels.map((kernel) =>
        kernelCells(kernelReport(kernel, { dropped: 0, warnings: [] }), '"gpu-tracer kernel -o FILE"'),
      ),
    };
  }

  #addZone(zone: WorkRow): void {
    const ids = this.#ids;
    const tables = this.#tables;
    const { kind, row } = zone;
    this.#kernels?.addZone(zone);
    for (let i = 0; i < tables.length; i++) ids[i] = tables[i]?.groups.add(zone)?.index ?? -1;
    if (!isShown(zone, this.filter)) return;

    const name = zone.holdsUnsampled ? UNSAMPLED_SUBMIT : zone.name;
    ids[tables.length] = zone.holdsUnsampled ? -1 : this.#kernelId.of(zone);
    const tags = this.tagsOf(zone.columns);
    tags.type[row] = (
      this.#types.find(ids) ??
      this.#types.add(
        ids,
        name,
        kind,
        this.#kernels && zone.groupsText,
        tables[this.#byLine] && isGpuWork(kind) ? zone.stack?.caller : undefined,
      )
    ).index;
    tags.labelsNs[row] = isGpuWork(kind) ? zone.innerScopesNs : 0;
    tags.overlapNs[row] = isGpuWork(kind) ? zone.workNs - zone.workSelfNs : 0;
    if (this.measures.length > 0)
      tags.measures[row] = this.measures.map((measure) => Math.round(measure.of(zone)));
  }

  #giveUpLarge(): void {
    const tables = this.#tables;
    const sizes = tables.map((table, i) =>
      i === 0 || i === this.#asked ? 0 : (table?.groups.all.length ?? 0),
    );
    const hasTooManyTypes = this.#types.list.length > this.#maxTypes;
    if (hasTooManyTypes) this.#maxTypes += MAX_NEW_TYPES;
    sizes.forEach((size, i) => {
      if (size <= MAX_ROWS && !(hasTooManyTypes && size > 1 && size === Math.max(...sizes))) return;
      tables[i] = undefined;
      if (this.#bys[i][0] === 'shape') this.#kernels = undefined;
    });
  }
}

function givenUp(by: string): Grouping {
  const note = `This table has too many rows to be included unasked. To get it, make the report with --by ${by}.`;
  return { by, rows: [], notes: [note] };
}
