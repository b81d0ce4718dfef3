// Finds what a table of totals does not show, such as idle queues, slow first executions and zones too short to time well.

import type { Batch } from '../query/batch';
import { survivesRounding } from '../model/rounding';
import { Frames } from '../query/frames/frames';
import type { FrameListener } from '../query/frames/process-frames';
import { Gaps } from '../query/gaps/gaps';
import type { GapListener } from '../query/gaps/process-gaps';
import type { PartFinding } from '../query/part/part-filter';
import type { Reading, Visitor } from '../query/reading';
import type { WorkRow } from '../query/work';
import { ZoneRuns } from '../query/zone-runs/zone-runs';
import { Copies, type CopiesFinding } from './copies';
import { type FrameFinding, frameFindings, frameWarnings } from './frames';
import type { GpuMetricsFinding, KernelLimitFinding } from './gpu-metrics';
import { MemoryGrowth, type MemoryGrowthFinding } from './memory-growth';
import { type QueueFinding, queueFindings } from './queues';
import { ShortZones, type ShortZonesFinding } from './short-zones';
import { type SlowStartFinding, SlowStarts } from './slow-starts';
import {
  outlierFindings,
  selectedFindings,
  type SlowZoneFinding,
  type ZoneFinding,
  zoneFinding,
} from './slow-zones';
import { type SnapshotFinding, snapshotFindings } from './snapshots';
import type { Facts } from './verdict/message';
import { Verdict, type VerdictFinding } from './verdict/verdict';

/** A remark on a trace. Each has a `type`, a `message` and its figures. */
export type Finding =
  | PartFinding
  | QueueFinding
  | SlowStartFinding
  | ShortZonesFinding
  | VerdictFinding
  | CopiesFinding
  | MemoryGrowthFinding
  | FrameFinding
  | KernelLimitFinding
  | GpuMetricsFinding
  | SnapshotFinding
  | ZoneFinding
  | SlowZoneFinding;

export interface FindingChoices {
  /** The findings count the frames that take longer than this, and explain the slowest. */
  readonly frameBudgetNs?: number;
}

/** For a caller that shows each of the gaps and frames that the findings sum up. The last come during `list()`. */
export interface FindingListeners {
  readonly onGap?: GapListener;
  readonly onFrame?: FrameListener;
}

/** Gathers findings over the batches of a reading, in memory that does not grow with their zones. */
export class Findings implements Visitor {
  readonly #gaps: Gaps;
  readonly #frames: Frames;
  readonly #verdict: Verdict;
  /** A selection has been looked at already, together with the work around it. */
  readonly #runs: ZoneRuns | undefined;
  readonly #slowStarts = new SlowStarts();
  readonly #shortZones = new ShortZones();
  readonly #copies = new Copies();
  readonly #memory = new MemoryGrowth();

  constructor(
    private readonly reading: Reading,
    { frameBudgetNs }: FindingChoices,
    { onGap, onFrame }: FindingListeners = {},
  ) {
    this.#runs = reading.selection ? undefined : new ZoneRuns();
    this.#verdict = new Verdict(reading);
    this.#frames = new Frames(frameBudgetNs, onFrame);
    this.#gaps = new Gaps(reading, (gap) => {
      this.#verdict.evidence.add(gap);
      onGap?.(gap);
    });
  }

  beginBatch(batch: Batch): void {
    this.#runs?.beginBatch(batch);
    this.#gaps.beginBatch(batch);
    this.#frames.beginBatch(batch);
    this.#memory.add(batch);
  }

  addZone(zone: WorkRow): void {
    this.#runs?.addZone(zone);
    if (!zone.track.queue) return;
    this.#verdict.addZone(zone);
    this.#gaps.addZone(zone);
    this.#frames.addZone(zone);
    if (zone.isTimed && !survivesRounding(zone.roundingNs, zone.busyNs)) return;
    if (zone.bytes > 0) this.#copies.add(zone);
    if (!zone.isTimed) return;
    this.#shortZones.add(zone);
    this.#slowStarts.add(zone);
  }

  /** Call it after the last batch. */
  list(): Finding[] {
    const { reading } = this;
    const { part, selection, extent } = reading;
    this.#gaps.finish();
    this.#runs?.finish();
    return [
      ...(part ? [selection ? part.finding() : part.findingOfReport()] : []),
      ...(selection ? [zoneFinding(selection)] : queueFindings(reading, this.#gaps)),
      ...this.#slowStarts.findings(),
      ...this.#shortZones.findings([...reading.busy.queues.keys()]),
      ...(selection ? [] : this.#verdict.findings(this.#gaps)),
      ...this.#copies.findings(),
      ...(selection ? [] : this.#memory.findings(reading.busy)),
      ...frameFindings(this.#frames),
      ...(selection ? selectedFindings(selection) : outlierFindings(this.#runs!.series.values(), extent)),
      ...snapshotFindings(reading.catalogs),
    ];
  }

  /** Call it after list(). */
  get verdictFacts(): Facts | undefined {
    return this.#verdict.facts;
  }

  warnings(): string[] {
    return frameWarnings(this.#frames);
  }
}
