import { LazyMap } from '../../util/lazy-map';
import type { Batch } from '../batch';
import { type Group, groupsBy, kindOf, type ZoneGroups } from '../groups';
import type { SummaryKey } from '../keys';
import { Lookahead } from '../lookahead';
import type { Reading } from '../reading';
import { WorkScan } from '../work';
import { RowMetrics } from './row-metrics';
import type { RowGpuMetrics } from './row-sums';
import type { SampledGpu } from './sampled-gpu';

class Row {
  count = 0;
  readonly asList = [this];

  add(): void {
    this.count++;
  }
}

/** The GPU metrics for the rows of a table by some keys. It costs nothing for a trace that can have none. */
export class MetricsTable {
  readonly #metrics: RowMetrics;
  readonly #groups: ZoneGroups<Row>;
  readonly #lookahead: Lookahead;
  #byTitle: Map<string, Group<Row>[]> | undefined;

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

  /** Call this and `of()` after the last batch. */
  get gpus(): SampledGpu[] {
    this.#lookahead.flush();
    return this.#metrics.gpus;
  }

  /** A row that a filter has left fewer zones has none. */
  of({ name, kind, count }: { name: string; kind: string; count: number }): RowGpuMetrics {
    if (this.gpus.length === 0) return {};
    const groups = (this.#byTitle ??= this.#titles()).get(`${kind} ${name}`) ?? [];
    const alike = groups.filter(({ contents }) => contents.count === count);
    return alike.length === 1 ? this.#metrics.of(alike[0].contents) : {};
  }

  #titles(): Map<string, Group<Row>[]> {
    const [names, byTitle] = [this.#groups.names(), new LazyMap((_: string): Group<Row>[] => [])];
    for (const group of this.#groups.all) byTitle.of(`${kindOf(group)} ${names[group.index]}`).push(group);
    return byTitle;
  }
}
