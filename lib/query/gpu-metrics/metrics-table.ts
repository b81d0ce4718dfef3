import { nameContains } from '../../model/launch';
import { LazyMap } from '../../util/lazy-map';
import type { Batch } from '../batch';
import { groupsBy, kindOf, type ZoneGroups } from '../groups';
import { Lookahead } from '../lookahead';
import type { Reading } from '../reading';
import type { SummaryChoices } from '../summary';
import { Totals } from '../totals';
import { type WorkRow, WorkScan } from '../work';
import { RowMetrics } from './row-metrics';
import type { RowGpuMetrics } from './row-sums';
import type { SampledGpu } from './sampled-gpu';

/** What tells a table's rows apart. */
export interface RowTitle {
  readonly name: string;
  readonly kind: string;
  readonly count: number;
}

class Row extends Totals<WorkRow> {
  /** Of the zones that a filter keeps. */
  readonly matching = new Totals<WorkRow>();
  /** What its last zone counts for, the narrowest first. */
  countsFor: readonly object[] = [];
  readonly #ifMatching: object[] = [this.matching, this];
  readonly #otherwise: object[] = [this];

  constructor(private readonly filter: string) {
    super();
  }

  override add(zone: WorkRow, totalNs: number, selfNs: number): void {
    super.add(zone, totalNs, selfNs);
    const matches = this.filter !== '' && nameContains(zone.name, this.filter);
    if (matches) this.matching.add(zone, totalNs, selfNs);
    this.countsFor = matches ? this.#ifMatching : this.#otherwise;
  }
}

interface TitledRow {
  readonly title: RowTitle;
  readonly totalNs: number;
  readonly row: Row;
}

const keyOf = ({ name, kind }: RowTitle): string => `${kind} ${name}`;

/** The GPU metrics for the rows of a table by some keys. It costs nothing for a trace that can have none. */
export class MetricsTable {
  readonly #metrics: RowMetrics;
  readonly #groups: ZoneGroups<Row>;
  readonly #lookahead: Lookahead;
  #byTitle: Map<string, TitledRow[]> | undefined;

  constructor({ part }: Reading, { by = ['name'], filter = '' }: SummaryChoices = {}) {
    const [metrics, groups, scan] = [
      new RowMetrics(!!part),
      groupsBy(by, () => new Row(filter)),
      new WorkScan(),
    ];
    [this.#metrics, this.#groups] = [metrics, groups];
    this.#lookahead = new Lookahead(
      () => groups.keys,
      (zones) => scan.forEach(zones, (zone) => metrics.add(zone, groups.add(zone)?.contents.countsFor ?? [])),
    );
  }

  add(batch: Batch): void {
    this.#metrics.addMarks(batch);
    if (this.#metrics.wants(batch.catalog)) this.#lookahead.add(batch);
  }

  /** Call this and the rest after the last batch. */
  get gpus(): SampledGpu[] {
    this.#lookahead.flush();
    return this.#metrics.gpus;
  }

  /** The largest total first. There are none if no GPU was sampled. */
  rows(): RowTitle[] {
    if (this.gpus.length === 0) return [];
    return [...this.#titled().values()]
      .flat()
      .sort((a, b) => b.totalNs - a.totalNs)
      .map(({ title }) => title);
  }

  /** The count tells whether the title is that of a whole row, or of what the filter has left of it. */
  of(title: RowTitle): RowGpuMetrics {
    const alike = (this.gpus.length > 0 && this.#titled().get(keyOf(title))) || [];
    const found = alike.flatMap(
      ({ row }) => [row, row.matching].find((part) => part.rawTotals().count === title.count) ?? [],
    );
    if (found.length === 1) return this.#metrics.of(found[0]);
    // The row also has zones of a trace without samples.
    return alike.some(({ row }) => this.#metrics.of(row).gpuMetrics) ? { noGpuMetrics: 'unsampled' } : {};
  }

  #titled(): Map<string, TitledRow[]> {
    if (this.#byTitle) return this.#byTitle;
    const [names, byTitle] = [this.#groups.names(), new LazyMap((_: string): TitledRow[] => [])];
    for (const group of this.#groups.all) {
      const { count, totalNs } = group.contents.rawTotals();
      const title = { name: names[group.index], kind: kindOf(group), count };
      byTitle.of(keyOf(title)).push({ title, totalNs, row: group.contents });
    }
    return (this.#byTitle = byTitle);
  }
}
