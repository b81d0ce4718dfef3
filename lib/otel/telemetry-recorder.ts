import { ROOT_CONTEXT, type SpanContext, trace, type Tracer } from '@opentelemetry/api';
import type { Batch } from '../model/batch';
import type { Track } from '../model/catalog';
import { type Columns, RowFlags } from '../model/columns';
import { Kind } from '../format/records';
import { isKernel } from '../model/kinds';
import { UntimedEstimate } from '../model/untimed-estimate';
import type { Submitted } from '../decode/queue-decoder';
import type { TracerObserver } from '../tracer/observer';
import { estimateAttributes, kernelAttributes, workAttributes, zoneAttributes } from './attributes';
import { KernelOwners } from './kernel-owners';
import { type KernelTotal, KernelTotals } from './kernel-totals';
import type { Metrics } from './metrics';
import { BoundedMap } from './bounded-map';
import { WallClock } from './wall-clock';
import { WorkKeys } from './work-keys';

/**
 * The parent span is remembered for at least this many zones. A zone that finishes after that many later ones have
 * begun may become a root span.
 */
const KEPT_PARENTS = 32_768;

/** The kernels of one queue, totalled by their name and by their key in {@link WorkKeys}. */
interface QueueTotals {
  readonly byName: KernelTotals;
  readonly byWork: KernelTotals;
  readonly untimed: UntimedEstimate;
  readonly owners: KernelOwners;
}

/** Turns the zones and submissions of one tracer into OpenTelemetry spans and metrics. */
export class TelemetryRecorder implements TracerObserver {
  /**
   * The span that was active when each zone began. Only its ids are kept, because its whole context could keep a
   * request in memory.
   */
  readonly #windowParents = new BoundedMap<SpanContext>(KEPT_PARENTS);
  readonly #parents = new BoundedMap<SpanContext>(KEPT_PARENTS);
  readonly #kernels = new Map<Track, QueueTotals>();
  readonly #workKeys = new WorkKeys();
  readonly #clock = new WallClock();

  constructor(
    private readonly spans: Tracer,
    private readonly metrics: Metrics,
  ) {}

  onZoneBegin(zone: number, isWindow: boolean): void {
    const parent = trace.getActiveSpan()?.spanContext();
    if (parent) (isWindow ? this.#windowParents : this.#parents).set(zone, parent);
  }

  onSubmission({ track, submitNs, busyNs, windows }: Submitted): void {
    const { byName, byWork, owners } = this.#kernelsOf(track);
    owners.add(submitNs, windows.ownership);
    for (const {
      window: { id },
    } of windows.ownership.joined) {
      byName.beginWindow(id, submitNs);
      byWork.beginWindow(id, submitNs);
    }
    this.metrics.submission(track, busyNs, windows);
  }

  onBatch({ catalog, countedSlices: slices, dropped, evicted }: Batch): void {
    if (slices.length > 0) this.#clock.synchronize(catalog);
    for (const { columns, from, to } of slices) {
      for (let row = from; row < to; row++) {
        const kind: Kind = columns.kind[row];
        if (kind !== Kind.Zone && !isKernel(kind)) continue;
        const track = catalog.tracks[columns.track[row]];
        const name = track.process.names[columns.name[row]].text;
        const { byName, byWork, owners } = this.#kernelsOf(track);
        byName.advanceTo(columns.submitNs[row]);
        byWork.advanceTo(columns.submitNs[row]);
        if (kind === Kind.Zone) {
          this.#zone(track, name, columns, row);
        } else {
          const busyNs = this.#busyNsOf(track, columns, row);
          const receivers = owners.of(columns.submitNs[row], columns.startNs[row]);
          byName.add(name, columns.startNs[row], busyNs, receivers);
          byWork.add(this.#workKeys.of(track, columns, row), columns.startNs[row], busyNs, receivers);
        }
      }
    }
    for (const [track, { byName, byWork, owners }] of this.#kernels) {
      owners.clear();
      this.metrics.kernels(track, byName.takeNew());
      this.metrics.work(track, byWork.takeNew(), this.#workKeys);
    }
    this.metrics.lost(dropped + evicted);
  }

  /** A kernel that a limit on the overhead left untimed counts with the mean so far of those like it. */
  #busyNsOf(track: Track, columns: Columns, row: number): number {
    const [name, busyNs] = [track.process.names[columns.name[row]], columns.busyNs[row]];
    const estimate = this.#kernelsOf(track).untimed;
    if (columns.flags[row] & RowFlags.Untimed) return Math.round(estimate.guessNs(name, columns, row));
    estimate.add(name, busyNs, busyNs, columns, row);
    return busyNs;
  }

  #zone(track: Track, name: string, columns: Columns, row: number): void {
    const [id, startNs, flags] = [columns.id[row], columns.startNs[row], columns.flags[row]];
    const isWindow = (flags & RowFlags.Window) !== 0;
    // A window yields a zone for each queue, and for each range of its work that was submitted after its end. A zone in
    // a command buffer repeats only when the buffer is resubmitted, which belongs to some other span.
    const parent = this.#windowParents.get(id) ?? this.#parents.take(id);
    const span = this.spans.startSpan(
      name,
      { startTime: this.#clock.at(startNs), attributes: zoneAttributes(track, columns, row) },
      parent ? trace.setSpanContext(ROOT_CONTEXT, parent) : ROOT_CONTEXT,
    );
    if (isWindow || span.isRecording()) {
      const { byName, byWork } = this.#kernelsOf(track);
      const inside = (totals: KernelTotals): KernelTotal[] =>
        isWindow ? totals.endWindow(id) : totals.totalsSince(startNs);
      span.setAttributes(estimateAttributes(track));
      span.setAttributes(kernelAttributes(inside(byName)));
      span.setAttributes(workAttributes(inside(byWork), this.#workKeys));
    }
    span.end(this.#clock.at(startNs + columns.durationNs[row]));
    this.metrics.zone(track, name, columns.busyNs[row], (flags & RowFlags.Shared) !== 0);
  }

  #kernelsOf(track: Track): QueueTotals {
    let kernels = this.#kernels.get(track);
    if (!kernels)
      this.#kernels.set(
        track,
        (kernels = {
          byName: new KernelTotals(),
          byWork: new KernelTotals(),
          untimed: new UntimedEstimate(),
          owners: new KernelOwners(),
        }),
      );
    return kernels;
  }
}
