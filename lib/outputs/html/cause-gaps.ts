import { type Cause, CAUSES } from '../../query/gaps/causes';
import type { GapSummary } from '../../analysis/verdict/gap-summary';

export interface GapsOfCause {
  /** Its time in all gaps. */
  idleNs: number;
  /** The gap in which it took most time. Another cause may have taken more of that gap. */
  largest: GapSummary;
}

/** Finds the gap to which the link of each cause leads. */
export class CauseGaps {
  readonly byCause = new Map<Cause, GapsOfCause>();

  add(gap: GapSummary): void {
    for (const cause of CAUSES) {
      const ns = gap.timesNs[cause];
      if (ns === 0) continue;
      let known = this.byCause.get(cause);
      if (!known) this.byCause.set(cause, (known = { idleNs: 0, largest: gap }));
      known.idleNs += ns;
      if (ns > known.largest.timesNs[cause]) known.largest = gap;
    }
  }
}
