import { ROOT_CONTEXT, type SpanContext, trace, type Tracer } from '@opentelemetry/api';
import type { Batch } from '../query/batch';
import type { Track } from '../model/catalog';
import { Kind } from '../format/records';
import { isOutermostWork } from '../model/kinds';
import { UnsampledEstimate } from '../query/unsampled-estimate';
import { forEachZone, type ZoneRow } from '../query/zone-row';
import { LazyMap } from '../util/lazy-map';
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

const FILE_ATTRIBUTE = 'gpu.trace.file';

/** The work of one queue, totalled by its name and by its key in {@link WorkKeys}. */
class QueueTotals {
  readonly byName = new KernelTotals();
  readonly byWork = new KernelTotals();
  readonly owners = new KernelOwners();
  readonly estimate = new UnsampledEstimate();
}

/** Turns the zones and submissions of one tracer into OpenTelemetry spans and metrics. */
export class TelemetryRecorder implements TracerObserver {
  /**
   * The span that was active when each zone began. Only its ids are kept, because its whole context could keep a
   * request in memory.
   */
  readonly #windowParents = new BoundedMap<SpanContext>(KEPT_PARENTS);
  readonly #parents = new BoundedMap<SpanContext>(KEPT_PARENTS);
  readonly #kernels = new LazyMap<Track, QueueTotals>(() => new QueueTotals());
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
    const { byName, byWork, owners } = this.#kernels.of(track);
    owners.add(submitNs, windows.ownership);
    for (const {
      window: { id },
    } of windows.ownership.joined) {
      byName.beginWindow(id, submitNs);
      byWork.beginWindow(id, submitNs);
    }
    this.metrics.submission(track, busyNs, windows);
  }

  onSlowWindow(file: string): void {
    const span = trace.getActiveSpan();
    if (span?.isRecording()) span.setAttribute(FILE_ATTRIBUTE, file);
  }

  onBatch(batch: Batch, fileOf?: (zone: number) => string | undefined): void {
    if (batch.countedSlices.length > 0) this.#clock.synchronize(batch.catalog);
    forEachZone(batch, (zone) => {
      const { kind, submitNs, startNs } = zone;
      if (kind !== Kind.Zone && !isOutermostWork(kind)) return;
      const { byName, byWork, owners, estimate } = this.#kernels.of(zone.track);
      byName.advanceTo(submitNs);
      byWork.advanceTo(submitNs);
      if (kind === Kind.Zone) return this.#zone(zone, fileOf?.(zone.id));
      estimate.add(zone, zone.busyNs, zone.busyNs);
      // A span cannot wait for the end of the trace, so untimed work counts with the estimate so far.
      const busyNs = zone.isTimed ? zone.busyNs : Math.round(estimate.guessNs(zone));
      const receivers = owners.of(submitNs, startNs);
      byName.add(zone.name.text, startNs, busyNs, receivers);
      byWork.add(this.#workKeys.of(zone), startNs, busyNs, receivers);
    });
    for (const [track, { byName, byWork, owners }] of this.#kernels) {
      owners.clear();
      this.metrics.kernels(track, byName.takeNew());
      this.metrics.work(track, byWork.takeNew(), this.#workKeys);
    }
    this.metrics.lost(batch.dropped + batch.evicted);
  }

  #zone(zone: ZoneRow, file: string | undefined): void {
    const { track, id, startNs, isWindow } = zone;
    const name = zone.name.text;
    // A window yields a zone for each queue, and for each range of its work that was submitted after its end. A zone in
    // a command buffer repeats only when the buffer is resubmitted, which belongs to some other span.
    const parent = this.#windowParents.get(id) ?? this.#parents.take(id);
    const span = this.spans.startSpan(
      name,
      {
        startTime: this.#clock.at(startNs),
        attributes: { ...zoneAttributes(zone), ...(file && { [FILE_ATTRIBUTE]: file }) },
      },
      parent ? trace.setSpanContext(ROOT_CONTEXT, parent) : ROOT_CONTEXT,
    );
    if (isWindow || span.isRecording()) {
      const { byName, byWork } = this.#kernels.of(track);
      const inside = (totals: KernelTotals): KernelTotal[] =>
        isWindow ? totals.endWindow(id) : totals.totalsSince(startNs);
      span.setAttributes(estimateAttributes(track));
      span.setAttributes(kernelAttributes(inside(byName)));
      span.setAttributes(workAttributes(inside(byWork), this.#workKeys));
    }
    span.end(this.#clock.at(zone.endNs));
    this.metrics.zone(track, name, zone.busyNs, zone.isShared);
  }
}
