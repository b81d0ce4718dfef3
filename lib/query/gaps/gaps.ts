import { Kind } from '../../format/records';
import type { Batch } from '../batch';
import { type Catalog, type ProcessInfo, type Track, wholeOf } from '../../model/catalog';
import { LazyMap } from '../../util/lazy-map';
import { sum } from '../../util/sum';
import type { Reading, Visitor } from '../reading';
import type { ZoneRow } from '../zone-row';
import { type GapListener, ProcessGaps } from './process-gaps';

/** With more submissions and spans than this, the older half is explained with what has been read so far. */
const MAX_KEPT = 400_000;

/** At the detail `zones`, a submission is known only by the zones in it. This is a queue's latest. */
interface Extent {
  submitNs: number;
  startNs: number;
  endNs: number;
}

/** Finds when the GPU was idle and why, for each process and each queue. */
export class Gaps implements Visitor {
  /** The Workers of a process count with it. */
  readonly processes = new LazyMap(
    (process: ProcessInfo) => new ProcessGaps(this.#catalog!, process, this.onGap),
  );
  readonly #extents = new LazyMap<Track, Extent>(() => ({
    submitNs: -Infinity,
    startNs: Infinity,
    endNs: -Infinity,
  }));
  #catalog: Catalog | undefined;
  #kept = 0;

  constructor(
    private readonly reading: Reading,
    private readonly onGap: GapListener,
  ) {}

  of(process: ProcessInfo): ProcessGaps {
    return this.processes.of(wholeOf(process));
  }

  beginBatch(batch: Batch): void {
    // Between the zones of a selection, the GPU may have run other work.
    if (this.reading.selection) return;
    if (this.#kept > MAX_KEPT) this.#explain(0.5);
    this.#catalog = batch.catalog;
    for (const mark of batch.marks) {
      if (mark.type === 'unseen') this.of(mark.track.process).addUnseen(mark);
      else if (mark.type === 'hostSpan') this.of(mark.process).addSpan(mark);
      else if (mark.type === 'cpuTime') this.of(mark.process).addCpuTime(mark);
      else continue;
      this.#kept++;
    }
  }

  addZone(zone: ZoneRow): void {
    if (!zone.isTimed || this.reading.selection) return;
    if (zone.kind === Kind.Submit) {
      const gaps = this.of(zone.process);
      gaps.wholeSubmissions++;
      gaps.addSubmission(zone.track, zone.submitNs, zone.startNs, zone.endNs, zone.hostNs);
      this.#kept++;
    } else if (zone.process.detail === 'zones' && zone.track.queue) {
      this.#addProgramZone(zone);
    }
  }

  /** Call it after the last batch. */
  finish(): void {
    for (const [track, extent] of this.#extents) this.#close(track, extent);
    this.#explain(1);
  }

  #addProgramZone({ track, submitNs, startNs, endNs, spansSubmissions }: ZoneRow): void {
    this.of(track.process).cover(submitNs, startNs, endNs);
    const extent = this.#extents.of(track);
    // A zone around several submissions would hide the gaps between them.
    if (spansSubmissions || submitNs < extent.submitNs) return;
    if (submitNs > extent.submitNs) this.#close(track, extent);
    extent.submitNs = submitNs;
    extent.startNs = Math.min(extent.startNs, startNs);
    extent.endNs = Math.max(extent.endNs, endNs);
  }

  #close(track: Track, extent: Extent): void {
    if (extent.startNs === Infinity) return;
    this.of(track.process).addSubmission(track, extent.submitNs, extent.startNs, extent.endNs);
    extent.startNs = Infinity;
    this.#kept++;
  }

  #explain(share: number): void {
    for (const [process, gaps] of this.processes) {
      gaps.followsEarlierWork = this.reading.part?.processesWithEarlierWork.has(process) ?? false;
      gaps.explain(share);
    }
    this.#kept = sum([...this.processes.values()].map(({ size }) => size));
  }
}
