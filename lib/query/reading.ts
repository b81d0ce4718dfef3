import type { Batch } from './batch';
import type { Catalog, ProcessInfo } from '../model/catalog';
import { BusyTime } from './busy-time';
import { TraceExtent } from './extent';
import { type FirstRun, FirstRuns } from './first-runs';
import type { PartFilter } from './part/part-filter';
import { Shares } from './shares';
import { type WorkRow, WorkScan } from './work';
import type { ZoneSelection } from './zone-runs/selection';

/** It is shown each batch, and then each of that batch's zones. To keep a batch's rows, it must lend the batch. */
export interface Visitor {
  beginBatch?(batch: Batch): void;
  addZone?(zone: WorkRow): void;
}

/**
 * One pass over some traces, or over a part of them. It shows their zones to a visitor, and gathers meanwhile what
 * every answer needs to know.
 *
 *     await reading.visit({ addZone: (zone) => summary.addZone(zone) });
 *     reading.shares.addTo(summary.rows());
 */
export class Reading {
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
  readonly #scan = new WorkScan();

  constructor(
    private readonly batches: AsyncIterable<Batch>,
    readonly part?: PartFilter,
    readonly selection?: ZoneSelection,
  ) {}

  get processes(): ProcessInfo[] {
    return [...this.catalogs].flatMap(({ processes }) => processes);
  }

  /** Reads to the end. The memory of the rows that the visitor has seen is used again. */
  async visit(visitor: Visitor): Promise<void> {
    // A part may hold zones back until a later batch.
    for await (const batch of this.steps(visitor)) if (!this.part && !this.selection) batch.release();
  }

  /** Reads as far as it is asked to, and yields each batch once the visitor has seen it. */
  async *steps(visitor: Visitor): AsyncGenerator<Batch, void> {
    for await (const batch of this.batches) {
      this.firstRuns.add(batch);
      yield this.#noted(this.part ? this.part.apply(batch) : batch, visitor);
    }
    for (const batch of this.part?.finish() ?? []) yield this.#noted(batch, visitor);
  }

  #noted(inPart: Batch, visitor: Visitor): Batch {
    const batch = this.selection?.apply(inPart) ?? inPart;
    this.catalogs.add(batch.catalog);
    for (const warning of batch.warnings) this.warnings.add(warning);
    this.timedZones += batch.length;
    this.dropped += batch.dropped + batch.evicted;
    this.complete &&= batch.complete;
    this.extent.addMarks(batch);
    visitor.beginBatch?.(batch);
    this.#scan.forEach(batch, (zone) => {
      visitor.addZone?.(zone);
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
