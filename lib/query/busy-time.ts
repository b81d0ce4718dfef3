// For how long the GPU was busy. Reports, frames, benchmarks and diffs all ask this.

import { Kind } from '../format/records';
import type { Track } from '../model/catalog';
import { IntervalSet } from '../stats/interval-set';
import { LazyMap } from '../util/lazy-map';
import { sum } from '../util/sum';
import type { ZoneRow } from './zone-row';

export class QueueTime {
  selfNs = 0;
  firstNs = Infinity;
  lastNs = -Infinity;
  readonly covered = new IntervalSet();

  /** From its first zone to its last. */
  get spanNs(): number {
    return this.lastNs - this.firstNs;
  }

  /** The sum of the self times, capped at the queue's whole span, because concurrent windows may each count the same time as their own. */
  get busyNs(): number {
    return Math.min(this.selfNs, this.spanNs);
  }
}

const newQueueTime = (): QueueTime => new QueueTime();

/** A queue is busy while it is inside some zone. */
export class BusyTime {
  readonly queues = new LazyMap<Track, QueueTime>(newQueueTime);
  readonly #covered = new IntervalSet();
  #overlapNs = 0;
  /** The part of `summedNs` that tracing is known to have added. */
  tracingNs = 0;

  /** The zone must be timed. */
  add(zone: ZoneRow): void {
    if (!zone.track.queue) return;
    const queue = this.queues.of(zone.track);
    const { startNs, endNs } = zone;
    queue.selfNs += zone.selfNs;
    if (zone.kind === Kind.Submit) this.tracingNs += zone.timestampNs;
    if (startNs < queue.firstNs) queue.firstNs = startNs;
    if (endNs > queue.lastNs) queue.lastNs = endNs;
    // A submission covers all that is inside it.
    if (zone.kind === Kind.Submit || (zone.process.detail === 'zones' && !zone.spansSubmissions))
      this.#overlapNs += queue.covered.add(startNs, endNs) - this.#covered.add(startNs, endNs);
  }

  /** The sum over the queues. */
  get summedNs(): number {
    return sum([...this.queues.values()].map(({ busyNs }) => busyNs));
  }

  /** The time in which at least one queue was busy. The zones must all be of one trace. */
  get anyQueueNs(): number {
    return Math.max(0, this.summedNs - this.#overlapNs);
  }

  /** That time without what tracing added to it. */
  get netNs(): number {
    return Math.round(this.anyQueueNs * Math.max(0, 1 - this.tracingNs / (this.summedNs || 1)));
  }
}
