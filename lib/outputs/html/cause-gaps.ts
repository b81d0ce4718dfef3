import { type Cause, CAUSES } from '../../analysis/verdict/causes';
import type { GapSummary } from '../../analysis/verdict/gap-summary';
import type { ProcessInfo } from '../../model/catalog';

export interface GapsOfCause {
  /** Its time in all gaps. */
  idleNs: number;
  /** The gap in which it took most time. Another cause may have taken more of that gap. */
  largest: GapSummary;
  process: ProcessInfo;
}

/** Finds the gap to which the link of each cause leads. */
export class CauseGaps {
  readonly byCause = new Map<Cause, GapsOfCause>();

  add(process: ProcessInfo, gap: GapSummary): void {
    for (const cause of CAUSES) {
      const ns = gap.timesNs[cause];
      if (ns === 0) continue;
      let known = this.byCause.get(cause);
      if (!known) this.byCause.set(cause, (known = { idleNs: 0, largest: gap, process }));
      known.idleNs += ns;
      if (ns > known.largest.timesNs[cause]) [known.largest, known.process] = [gap, process];
    }
  }
}
