import type { Batch } from './batch';
import type { Catalog, ProcessInfo } from '../model/catalog';
import { BusyTime } from './busy-time';
import { TraceExtent } from './extent';
import { type FirstRun, FirstRuns } from './first-runs';
import type { PartFilter } from './part/part-filter';
import { Shares } from './shares';
import { type WorkRow, WorkScan } from './work';

/** It is shown each batch, and then each of that batch's zones. */
export interface Visitor {
  beginBatch(batch: Batch): void;
  addZone(zone: WorkRow): void;
}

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
  readonly #scan = new WorkScan();

  constructor(
    private readonly batches: AsyncIterable<Batch>,
    readonly part?: PartFilter,
  ) {}

  get processes(): ProcessInfo[] {
    return [...this.catalogs].flatMap(({ processes }) => processes);
  }

  [Symbol.asyncIterator](): AsyncGenerator<Batch, void> {
    return this.#read();
  }

  /** Reads to the end, and shares its own loop over the zones. To keep a batch's rows, the visitor must lend it. */
  async visit(visitor: Visitor): Promise<void> {
    for await (const batch of this.#read(visitor)) this.release(batch);
  }

  /** Says that its only reader has finished with a batch, so that the memory of its rows can be used again. */
  release(batch: Batch): void {
    // A part may hold zones back until a later batch.
    if (!this.part) batch.release();
  }

  async *#read(visitor?: Visitor): AsyncGenerator<Batch, void> {
    for await (const batch of this.batches) {
      this.firstRuns.add(batch);
      yield this.#noted(this.part ? this.part.apply(batch) : batch, visitor);
    }
    for (const batch of this.part?.finish() ?? []) yield this.#noted(batch, visitor);
  }

  #noted(batch: Batch, visitor: Visitor | undefined): Batch {
    this.catalogs.add(batch.catalog);
    for (const warning of batch.warnings) this.warnings.add(warning);
    this.timedZones += batch.length;
    this.dropped += batch.dropped + batch.evicted;
    this.complete &&= batch.complete;
    this.extent.addMarks(batch);
    visitor?.beginBatch(batch);
    this.#scan.forEach(batch, (zone) => {
      visitor?.addZone(zone);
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
