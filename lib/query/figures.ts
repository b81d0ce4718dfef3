// All the figures of one row of a table: its totals, and how its times are spread.

import type { NameInfo } from '../model/catalog';
import { RowFlags } from '../model/columns';
import { survivesRounding } from '../model/rounding';
import type { ZoneSummary } from '../model/types';
import { Distribution } from '../stats/distribution';
import { SampledTimes } from './sampled-times';
import { type Addend, Totals } from './totals';

export class Figures<Zone extends Addend = Addend> extends Totals<Zone> {
  readonly #names = new Set<NameInfo>();
  readonly #times = new Distribution();
  #sampled: SampledTimes | undefined;
  #lastName: NameInfo | undefined;
  #shared = 0;
  /** Such zones are too few to leave any out of the quantiles. */
  #hasTimedApart = false;

  override add(zone: Zone, totalNs: number, selfNs: number): void {
    const { name, flags } = zone;
    if (name !== this.#lastName) this.#names.add((this.#lastName = name));
    if (!(flags & RowFlags.Unsampled)) this.#times.add(totalNs);
    this.#hasTimedApart ||= (flags & RowFlags.TimedApart) !== 0;
    if (zone.weight !== 0) (this.#sampled ??= new SampledTimes()).add(zone, totalNs);
    if (flags & RowFlags.Shared) this.#shared++;
    super.add(zone, totalNs, selfNs);
  }

  summary(name: string, kind: string): ZoneSummary {
    const [times, totals] = [this.#times, this.totals()];
    const typical = totals.timed === undefined || this.#hasTimedApart ? times : this.#typicalTimes();
    const hasTimes = times.count > 0 && survivesRounding(totals.roundingNs, typical.quantile(0.5));
    const kernels = new Set([...this.#names].flatMap(({ kernel }) => kernel?.identity ?? [])).size;
    return {
      name,
      kind,
      ...totals,
      meanNs: totals.totalNs / totals.count,
      medianNs: hasTimes ? typical.quantile(0.5) : 0,
      p95Ns: hasTimes ? typical.quantile(0.95) : 0,
      minNs: hasTimes ? times.min : 0,
      maxNs: hasTimes ? times.max : 0,
      ...(kernels > 0 && { kernels }),
      ...(this.#shared > 0 && { shared: this.#shared }),
      ...this.sums(),
    };
  }

  /** The times from which to estimate quantiles, if some zones were not timed. */
  #typicalTimes(): Distribution {
    const typical = new Distribution();
    for (const ns of this.#sampled?.typicalNs() ?? []) typical.add(ns);
    return typical.count > 0 ? typical : this.#times;
  }
}
