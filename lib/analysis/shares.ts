import { Kind } from '../format/records';
import type { Batch } from '../model/batch';
import { RowFlags } from '../model/columns';
import { isAutomaticScope, isGpuWork, isNamedScope, kindNamed } from '../model/kinds';
import type { ZoneSummary } from '../model/types';
import { type Totals, ZoneTotals } from '../model/zone-totals';
import { formatCount, formatDuration } from '../util/text';

/** The estimates are doubted if they leave more than this share of the submissions' time unexplained. */
const MAX_UNEXPLAINED = 0.1;

/** A row of a report. */
export interface ReportRow extends ZoneSummary {
  /**
   * Its fraction of all GPU time, without what timestamps added to dispatches. For a zone or a label that counts all the
   * work inside it, and for any other row its self time. It is null if a limit on the overhead left that unknown.
   */
  share: number | null;
}

/** Adds up the time of all zones, and gives each row of a summary its share of that. */
export class Shares {
  /** The time in which a queue was inside some zone. */
  totalNs = 0;
  /** What timestamps added to dispatches, and to the ends of submissions. */
  #timestampsNs = 0;
  #ownTimestampsNs = 0;
  /** The work that was recorded under a limit on the overhead. */
  readonly #sampledWork = new ZoneTotals();
  #otherWorkNs = 0;

  add({ countedSlices, catalog }: Batch): void {
    for (const { columns, from, to } of countedSlices) {
      for (let row = from; row < to; row++) {
        const selfNs = columns.selfNs[row];
        this.totalNs += selfNs;
        const kind: Kind = columns.kind[row];
        if (kind === Kind.Submit)
          this.#ownTimestampsNs += 2 * (catalog.tracks[columns.track[row]].cost.timestampNs ?? 0);
        if (!isGpuWork(kind)) continue;
        this.#timestampsNs += columns.timestampNs[row];
        if (columns.weight[row] === 0 && !(columns.flags[row] & RowFlags.Untimed)) {
          this.#otherWorkNs += selfNs - columns.timestampNs[row];
          continue;
        }
        const name = catalog.tracks[columns.track[row]].process.names[columns.name[row]];
        this.#sampledWork.add(name, selfNs, selfNs, columns, row);
      }
    }
  }

  addTo(rows: ZoneSummary[]): ReportRow[] {
    const sampled = this.#sampledWork.totals();
    const { passedNs, workNs, unexplainedNs } = this.#times(sampled);
    // Untimed work may overlap, and so take less time than its estimates add up to. They are shares of their own sum then.
    const estimatedNs = Math.max(passedNs, workNs);
    const fraction = (ns: number, wholeNs: number): number => (ns > 0 ? Math.min(1, ns / wholeNs) : 0);
    const shareOf = ({ kind, timed, totalNs, selfNs, timestampNs = 0 }: ZoneSummary): number | null => {
      if (timed === 0) return null;
      // The self time of a timed zone holds the untimed work inside it, which has its share in other rows.
      const holdsUntimed = sampled.timed !== undefined && timed === undefined;
      if (isAutomaticScope(kindNamed(kind))) return holdsUntimed ? null : fraction(selfNs, estimatedNs);
      if (!isNamedScope(kindNamed(kind))) return fraction(selfNs - timestampNs, estimatedNs);
      return fraction(totalNs - timestampNs, holdsUntimed ? passedNs : estimatedNs);
    };
    return rows.map((row) => ({
      ...row,
      // The unexplained time may belong to any row that has untimed zones.
      ...(row.intervalNs && { intervalNs: [row.intervalNs[0], row.intervalNs[1] + unexplainedNs] }),
      share: shareOf(row),
    }));
  }

  /** Says that totals are estimates, if they are. */
  warnings(): string[] {
    const sampled = this.#sampledWork.totals();
    const { count, timed } = sampled;
    if (timed === undefined) return [];
    const { passedNs, unexplainedNs } = this.#times(sampled);
    const warnings = [
      `To limit the overhead, ${formatCount(timed)} of ${formatCount(count)} dispatches, copies and passes were timed. ` +
        "A report's table counts them all, and marks its estimates with a ~. Timelines, lists of zones, and findings " +
        'about single kernels have only the timed ones.',
    ];
    if (unexplainedNs === 0) return warnings;
    return warnings.concat(
      `The estimates leave ${formatDuration(unexplainedNs)} of the submissions' ${formatDuration(passedNs)} unexplained, so ` +
        'some slow runs were probably not timed. The intervals allow for that. Trace for longer, or raise the overhead.',
    );
  }

  /** The time that passed and that of the work, both without what timestamps added. */
  #times({ totalNs, timestampNs = 0, timed }: Totals): {
    passedNs: number;
    workNs: number;
    unexplainedNs: number;
  } {
    const passedNs = this.totalNs - this.#timestampsNs;
    const workNs = this.#otherWorkNs + totalNs - timestampNs;
    const gapNs = passedNs - workNs - this.#ownTimestampsNs;
    return {
      passedNs,
      workNs,
      unexplainedNs: timed !== undefined && gapNs > MAX_UNEXPLAINED * passedNs ? Math.round(gapNs) : 0,
    };
  }
}
