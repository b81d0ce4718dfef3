import type { Batch } from './batch';
import type { Catalog, ProcessInfo } from '../model/catalog';
import { BusyTime } from './busy-time';
import { TraceExtent } from './extent';
import { type FirstRun, FirstRuns } from './first-runs';
import type { PartFilter } from './part/part-filter';
import { Shares } from './shares';
import { forEachZone } from './zone-row';

/**
 * One pass over some traces, or over a part of them. It yields their batches, and gathers meanwhile what every answer
 * needs to know.
 *
 *     for await (const batch of reading) summary.add(batch);
 *     reading.shares.addTo(summary.rows());
 */
export class Reading implements AsyncIterable<Batch> {
  readonly catalogs = new Set<Catalog>();
  readonly extent = new TraceExtent();
  readonly busy = new BusyTime();
  readonly shares = new Shares();
  /** Those of the whole trace, and those that lie in the part. */
  readonly firstRuns = new FirstRuns();
  readonly firstRunsInPart: FirstRun[] = [];
  readonly warnings = new Set<string>();
  timedZones = 0;
  /** The zones that were lost, in the whole trace. */
  dropped = 0;
  complete = true;

  constructor(
    private readonly batches: AsyncIterable<Batch>,
    readonly part?: PartFilter,
  ) {}

  get processes(): ProcessInfo[] {
    return [...this.catalogs].flatMap(({ processes }) => processes);
  }

  async *[Symbol.asyncIterator](): AsyncGenerator<Batch, void> {
    for await (const batch of this.batches) {
      this.firstRuns.add(batch);
      yield this.#noted(this.part ? this.part.apply(batch) : batch);
    }
    for (const batch of this.part?.finish() ?? []) yield this.#noted(batch);
  }

  #noted(batch: Batch): Batch {
    this.catalogs.add(batch.catalog);
    for (const warning of batch.warnings) this.warnings.add(warning);
    this.timedZones += batch.length;
    this.dropped += batch.dropped + batch.evicted;
    this.complete &&= batch.complete;
    this.extent.addMarks(batch);
    forEachZone(batch, (zone) => {
      this.shares.add(zone, zone.selfNs, zone.track.cost.timestampNs ?? 0);
      if (!zone.isTimed) return;
      this.extent.addZone(zone);
      this.busy.add(zone);
      const firstRun = this.firstRuns.of(zone);
      if (firstRun) this.firstRunsInPart.push(firstRun);
    });
    return batch;
  }
}
