import { LazyMap } from '../../util/lazy-map';
import type { Batch } from '../batch';
import { groupsBy, kindOf, type ZoneGroups } from '../groups';
import type { SummaryKey } from '../keys';
import { Lookahead } from '../lookahead';
import type { Reading } from '../reading';
import { Totals } from '../totals';
import { WorkScan } from '../work';
import { RowMetrics } from './row-metrics';
import type { RowGpuMetrics } from './row-sums';
import type { SampledGpu } from './sampled-gpu';

/** What tells a table's rows apart. */
export interface RowTitle {
  readonly name: string;
  readonly kind: string;
  readonly count: number;
}

class Row extends Totals {
  readonly asList = [this];
}

interface TitledRow {
  readonly title: RowTitle;
  readonly totalNs: number;
  readonly row: Row;
}

const keyOf = ({ name, kind, count }: RowTitle): string => `${kind} ${count} ${name}`;

/** The GPU metrics for the rows of a table by some keys. It costs nothing for a trace that can have none. */
export class MetricsTable {
  readonly #metrics: RowMetrics;
  readonly #groups: ZoneGroups<Row>;
  readonly #lookahead: Lookahead;
  #byTitle: Map<string, TitledRow[]> | undefined;

  constructor({ part }: Reading, by: readonly SummaryKey[] = ['name']) {
    const [metrics, groups, scan] = [new RowMetrics(!!part), groupsBy(by, () => new Row()), new WorkScan()];
    [this.#metrics, this.#groups] = [metrics, groups];
    this.#lookahead = new Lookahead(
      () => groups.keys,
      (zones) => scan.forEach(zones, (zone) => metrics.add(zone, groups.add(zone)?.contents.asList ?? [])),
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

  /** A row that a filter has left fewer zones has none. */
  of(row: RowTitle): RowGpuMetrics {
    const alike = this.gpus.length > 0 ? this.#titled().get(keyOf(row)) : undefined;
    return alike?.length === 1 ? this.#metrics.of(alike[0].row) : {};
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
