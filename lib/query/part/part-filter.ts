import { type Batch, batchOf } from '../batch';
import {
  type Catalog,
  type CounterInfo,
  type Mark,
  type ProcessInfo,
  processOfMark,
  type Track,
  wholeOf,
} from '../../model/catalog';
import { isNamedScope } from '../../model/kinds';
import { memoize } from '../../util/memoize';
import { formatCount } from '../../util/text';
import { keepZones } from '../filter';
import { endOf, TraceExtent } from '../extent';
import type { ZoneRow } from '../zone-row';
import { formatTime, type PartRange, processKey } from './range';

/** Its times count from the first zone or mark of the whole trace. */
export interface PartFinding {
  type: 'part';
  message: string;
  fromNs: number;
  toNs: number;
  /** The length of the whole trace. */
  traceNs: number;
  /** The part's own first zone or mark, from which the other findings count their times. */
  zeroNs: number;
  /** How many zones are left out because only some of their submissions lie in the part. */
  crossingZones: number;
}

type Sample = Extract<Mark, { type: 'counter' }>;

/** The part on one queue. Its times count from the origin of the queue's catalog. */
interface QueuePart {
  readonly fromNs: number;
  readonly toNs: number;
  /** When the first zone ended that was submitted in the part, and the first that was submitted after it. */
  firstInsideEndNs: number;
  firstLaterEndNs: number;
}

/** Reduces batches to the submissions that were made in a part of the trace, and the marks that overlap it. */
export class PartFilter {
  /** Those that submitted work before the part. */
  readonly processesWithEarlierWork = new Set<ProcessInfo>();
  readonly #kept = new TraceExtent();
  readonly #queues = new Map<Track, QueuePart>();
  readonly #warmNs = memoize(
    (process: ProcessInfo) => this.range.warmNs.get(processKey(process)) ?? -Infinity,
  );
  /** The last sample of each counter from before the part, moved to the part's start. */
  readonly #earlierSamples = new Map<CounterInfo, { catalog: Catalog; sample: Sample }>();
  readonly #processesWithZones = new Set<ProcessInfo>();
  #crossingZones = 0;
  #hasUntimedZones = false;
  /** The nearest submits outside the part. */
  #submitBeforeNs = -Infinity;
  #submitAfterNs = Infinity;

  constructor(readonly range: PartRange) {}

  apply(batch: Batch): Batch {
    const { catalog, dropped, evicted } = batch;
    const offsetNs = this.range.extent.offsetOf(catalog);
    this.#hasUntimedZones ||= dropped + evicted > 0;
    const parts = keepZones(batch, (zone) => this.#keepsZone(zone, offsetNs));
    const marks = batch.marks.flatMap((mark) => this.#marksFor(mark, catalog, offsetNs));
    return this.#noted(batch.with(parts, marks));
  }

  /** Call it after the last batch. It returns the values of the counters that did not change again. */
  finish(): Batch[] {
    return [...this.#earlierSamples.values()]
      .filter(({ sample }) => this.#processesWithZones.has(sample.counter.process))
      .map(({ catalog, sample }) => this.#noted(batchOf(catalog, [], [sample])));
  }

  finding(): PartFinding {
    const { extent, notes } = this.range;
    const traceNs = extent.endNs - extent.startNs;
    const onRuler = (ns: number): number => Math.min(Math.max(ns - extent.startNs, 0), traceNs);
    const [fromNs, toNs] = [onRuler(this.range.fromNs), onRuler(this.range.toNs)];
    const keptNs = this.#kept.startNs + Number(this.#kept.originNs - extent.originNs);
    const zeroNs = keptNs < Infinity ? onRuler(keptNs) : fromNs;
    const crossingZones = this.#crossingZones;
    const sentences = [
      `This shows the work submitted from ${formatTime(fromNs)} to ${formatTime(toNs)}, of a trace of ${formatTime(traceNs)}.`,
      ...notes,
    ];
    if (crossingZones > 0) {
      const zones = crossingZones === 1 ? '1 zone that lies' : `${formatCount(crossingZones)} zones that lie`;
      sentences.push(`It leaves out ${zones} partly outside that time.`);
    }
    if (this.#hasUntimedZones) sentences.push('Zones that were not timed are counted over the whole trace.');
    return { type: 'part', message: sentences.join(' '), fromNs, toNs, traceNs, zeroNs, crossingZones };
  }

  /** The finding for a report, whose other findings and ruler name times too. */
  findingOfReport(): PartFinding {
    const finding = this.finding();
    if (finding.zeroNs === 0 || this.whyEmpty()) return finding;
    return {
      ...finding,
      message: `${finding.message} The times below count from ${formatTime(finding.zeroNs)}.`,
    };
  }

  /** Explains why the part holds no zones. It is undefined if it holds some. */
  whyEmpty(): string | undefined {
    if (this.#kept.lastSubmitNs > -Infinity) return undefined;
    if (this.#crossingZones > 0) return 'No zone lies wholly in this part. Widen it with --from and --to.';
    const nearest = [this.#submitBeforeNs, this.#submitAfterNs]
      .filter(Number.isFinite)
      .map((ns) => formatTime(ns - this.range.extent.startNs));
    const which = nearest.length > 1 ? 'submits are' : 'submit is';
    return `No work was submitted in this part. The nearest ${which} at ${nearest.join(' and ')}. Widen it with --from and --to.`;
  }

  #noted(batch: Batch): Batch {
    this.#kept.add(batch);
    return batch;
  }

  #fromNs(process: ProcessInfo): number {
    return Math.max(this.range.fromNs, this.#warmNs(process));
  }

  #keepsZone({ track, kind, submitNs, endNs }: ZoneRow, offsetNs: number): boolean {
    let queue = this.#queues.get(track);
    if (!queue) {
      const [fromNs, toNs] = [this.#fromNs(track.process) - offsetNs, this.range.toNs - offsetNs];
      this.#queues.set(
        track,
        (queue = { fromNs, toNs, firstInsideEndNs: Infinity, firstLaterEndNs: Infinity }),
      );
    }
    if (submitNs >= queue.toNs) {
      queue.firstLaterEndNs = Math.min(queue.firstLaterEndNs, endNs);
      this.#submitAfterNs = Math.min(this.#submitAfterNs, submitNs + offsetNs);
      return false;
    }
    // A zone around several submissions has the submit time of the first. If the others lie on the other side of a
    // limit, its time is not that of the part.
    const isEarly = submitNs < queue.fromNs;
    const crosses =
      track.queue !== null &&
      isNamedScope(kind) &&
      endNs >= (isEarly ? queue.firstInsideEndNs : queue.firstLaterEndNs);
    if (crosses) this.#crossingZones++;
    if (isEarly) this.#submitBeforeNs = Math.max(this.#submitBeforeNs, submitNs + offsetNs);
    if (isEarly && track.queue) this.processesWithEarlierWork.add(wholeOf(track.process));
    if (isEarly || crosses) return false;
    if (queue.firstInsideEndNs === Infinity) this.#processesWithZones.add(track.process);
    queue.firstInsideEndNs = Math.min(queue.firstInsideEndNs, endNs);
    return true;
  }

  #marksFor(mark: Mark, catalog: Catalog, offsetNs: number): Mark[] {
    const fromNs = this.#fromNs(processOfMark(mark)) - offsetNs;
    const [toNs, endNs] = [this.range.toNs - offsetNs, endOf(mark)];
    // A mark without a duration is kept on a limit too, since the marks of the first and the last frame lie there.
    const overlaps =
      endNs > mark.timeNs ? endNs > fromNs && mark.timeNs < toNs : endNs >= fromNs && endNs <= toNs;
    if (overlaps && mark.type === 'gpuMetrics') return [{ ...mark, part: [fromNs, toNs] }];
    const kept = overlaps ? [mark] : [];
    // Energy is a running total, so an earlier sample would add what was used before the part.
    if (mark.type !== 'counter' || mark.counter.name === 'energy') return kept;
    if (mark.timeNs < fromNs) {
      this.#earlierSamples.set(mark.counter, { catalog, sample: { ...mark, timeNs: fromNs } });
      return [];
    }
    const earlier = this.#earlierSamples.get(mark.counter);
    this.#earlierSamples.delete(mark.counter);
    return earlier && mark.timeNs > fromNs ? [earlier.sample, ...kept] : kept;
  }
}
