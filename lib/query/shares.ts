// Each row's share of all GPU time. The HTML report's page uses this for a range too.

import { Kind } from '../format/records';
import { RowFlags } from '../model/columns';
import { isAutomaticScope, isGpuWork, isNamedScope, kindNamed } from '../model/kinds';
import type { ZoneSummary } from '../model/types';
import { isUnknown } from '../util/text';
import { type Addend, Totals } from './totals';

/** The estimates are doubted if they leave more than this share of the submissions' time unexplained. */
const MAX_UNEXPLAINED = 0.1;

export interface SharedRow extends Omit<ZoneSummary, 'intervalNs'> {
  /** As in a summary, but an interval without an end has null there. */
  intervalNs?: [number, number | null];
  /**
   * Its fraction of all GPU time, without what timestamps added to dispatches. For a zone or a label that counts all the
   * work inside it, and for any other row its self time. It is null if the trace leaves that unknown.
   */
  share: number | null;
}

/** How far a limit on the overhead left the work timed. The times are without what timestamps added. */
export interface Sampling {
  count: number;
  /** Undefined if all of it was. */
  timed: number | undefined;
  passedNs: number;
  workNs: number;
  /** The time of the submissions that the estimates do not account for, if that is much. */
  unexplainedNs: number;
}

/** The time of a row that its share stands for. */
export function shareNsOf({
  kind,
  totalNs,
  selfNs = 0,
  timestampNs = 0,
}: Pick<ZoneSummary, 'kind' | 'totalNs' | 'timestampNs'> & { selfNs?: number }): number {
  if (isAutomaticScope(kindNamed(kind))) return selfNs;
  return Math.max(0, (isNamedScope(kindNamed(kind)) ? totalNs : selfNs) - timestampNs);
}

export class Shares {
  /** What timestamps added to dispatches. */
  #timestampsNs = 0;
  #selfNs = 0;
  /** All that tracing added to the submissions, with a timestamp more for the start of each. */
  #tracingNs = 0;
  /** The work that was recorded under a limit on the overhead. */
  readonly #sampledWork = new Totals();
  #otherWorkNs = 0;
  #otherWorkCount = 0;

  /** `timestampCostNs` is what one timestamp costs on the zone's queue. */
  add(zone: Addend, selfNs: number, timestampCostNs: number): void {
    this.#selfNs += selfNs;
    if (zone.kind === Kind.Submit) this.#tracingNs += zone.timestampNs + timestampCostNs;
    if (!isGpuWork(zone.kind)) return;
    this.#timestampsNs += zone.timestampNs;
    if (zone.weight !== 0 || zone.flags & RowFlags.Unsampled)
      return this.#sampledWork.add(zone, selfNs, selfNs);
    this.#otherWorkNs += selfNs - zone.timestampNs;
    this.#otherWorkCount++;
  }

  sampling(): Sampling {
    const { count, timed, totalNs, timestampNs = 0 } = this.#sampledWork.rawTotals();
    const passedNs = this.#selfNs - this.#timestampsNs;
    const workNs = this.#otherWorkNs + totalNs - timestampNs;
    const gapNs = this.#selfNs - this.#tracingNs - workNs;
    const unexplainedNs = timed !== undefined && gapNs > MAX_UNEXPLAINED * passedNs ? Math.round(gapNs) : 0;
    const others = this.#otherWorkCount;
    return {
      count: count + others,
      timed: timed === undefined ? undefined : timed + others,
      passedNs,
      workNs,
      unexplainedNs,
    };
  }

  addTo(rows: readonly ZoneSummary[]): SharedRow[] {
    const { timed: timedWork, passedNs, workNs, unexplainedNs } = this.sampling();
    // Untimed work may overlap, and so take less time than its estimates add up to. They are shares of their own sum then.
    const estimatedNs = Math.max(passedNs, workNs);
    const fraction = (ns: number, wholeNs: number): number => (ns > 0 ? Math.min(1, ns / wholeNs) : 0);
    const shareOf = (row: ZoneSummary): number | null => {
      const { kind, timed } = row;
      if (isUnknown(row)) return null;
      // The self time of a timed zone holds the untimed work inside it, which has its share in other rows.
      const holdsUntimed = timedWork !== undefined && timed === undefined;
      if (holdsUntimed && isAutomaticScope(kindNamed(kind))) return null;
      return fraction(shareNsOf(row), holdsUntimed && isNamedScope(kindNamed(kind)) ? passedNs : estimatedNs);
    };
    // The unexplained time may belong to any row that has untimed zones.
    const widened = ([low, high]: [number, number]): SharedRow['intervalNs'] => [
      low,
      high < Infinity ? high + unexplainedNs : null,
    ];
    return rows.map((row) => ({
      ...row,
      ...(row.intervalNs && { intervalNs: widened(row.intervalNs) }),
      share: shareOf(row),
    }));
  }
}
