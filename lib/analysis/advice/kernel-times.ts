import type { FirstRun } from '../../query/first-runs';
import { groupsBy } from '../../query/groups';
import type { Reading } from '../../query/reading';
import { Totals } from '../../query/totals';
import type { WorkRow } from '../../query/work';
import { Tally } from '../../stats/tally';

export interface KernelTime {
  kernel: string;
  count: number;
  totalNs: number;
  /** The total without what timestamps and compiling added. */
  ownNs: number;
  isEstimate: boolean;
}

/** The times of the dispatches that a rule objects to, by their name. */
export class KernelTimes {
  readonly #groups = groupsBy(['name'], () => new Totals());
  readonly #firstRuns: FirstRun[] = [];

  constructor(private readonly reading: Reading) {}

  add(zone: WorkRow): void {
    this.#groups.add(zone);
    const firstRun = this.reading.firstRuns.of(zone);
    if (firstRun) this.#firstRuns.push(firstRun);
  }

  list(): KernelTime[] {
    const compiling = new Tally<string>();
    for (const { name, compilingNs } of this.#firstRuns) compiling.add(name.text, compilingNs);
    return this.#groups.all.map(({ values, contents }) => {
      const kernel = values[0] as string;
      const { count, totalNs, timestampNs = 0, timed, roundingNs } = contents.totals();
      const ownNs = Math.max(0, totalNs - timestampNs - compiling.of(kernel));
      return { kernel, count, totalNs, ownNs, isEstimate: (timed ?? roundingNs) !== undefined };
    });
  }
}
