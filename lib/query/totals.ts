// The count and the times of some zones. Every total that the package gives is made here, also in the HTML report's page.

import { Kind } from '../format/records';
import type { NameInfo } from '../model/catalog';
import { RowFlags } from '../model/columns';
import { roundedTotal } from '../model/rounding';
import type { ZoneSummary } from '../model/types';
import { UnsampledEstimate } from './unsampled-estimate';

/** What adding up needs to know of a zone. `ZoneRow` explains the fields. */
export interface Addend {
  readonly name: NameInfo;
  readonly kind: Kind;
  readonly flags: number;
  readonly weight: number;
  readonly submitNs: number;
  readonly timestampNs: number;
  readonly roundingNs: number;
  readonly size: number;
  readonly shapeKey: number;
  readonly busyNs?: number;
  readonly estimateNs?: number;
  /** For an untimed zone: the zones of all the groups of its table, in case its own group has no timed one like it. */
  readonly peers?: UnsampledEstimate;
}

/** Takes each zone of a group, with the part of its time and of its self time that belongs to that group. */
export interface Accumulator<Zone> {
  add(zone: Zone, totalNs: number, selfNs: number): void;
}

/** A further figure of each zone, to be summed under its name. */
export interface Summed<Zone> {
  readonly name: string;
  of(zone: Zone): number;
}

export type TotalFigures = Pick<
  ZoneSummary,
  | 'count'
  | 'totalNs'
  | 'selfNs'
  | 'netNs'
  | 'timestampNs'
  | 'timed'
  | 'estimated'
  | 'intervalNs'
  | 'roundingNs'
>;

/** Zones that a limit on the overhead left without a time are counted, and their time is estimated. */
export class Totals<Zone extends Addend = Addend> implements Accumulator<Zone> {
  #timed = 0;
  #withNetTime = 0;
  #totalNs = 0;
  #selfNs = 0;
  #timestampNs = 0;
  #roundingNs = 0;
  #hasProgramZones = false;
  #estimated: TotalFigures['estimated'];
  #unsampled: UnsampledEstimate | undefined;
  readonly #sums: number[];

  constructor(private readonly measures: readonly Summed<Zone>[] = []) {
    this.#sums = measures.map(() => 0);
  }

  add(zone: Zone, totalNs: number, selfNs: number): void {
    const { flags, roundingNs } = zone;
    for (let i = 0; i < this.#sums.length; i++) this.#sums[i] += this.measures[i].of(zone);
    if (flags & RowFlags.Unsampled || zone.weight !== 0)
      (this.#unsampled ??= new UnsampledEstimate()).add(zone, totalNs, selfNs);
    if (flags & RowFlags.Unsampled) return;
    this.#timed++;
    if (flags & RowFlags.HasNetTime) this.#withNetTime++;
    if (flags & RowFlags.TimedApart) this.#estimated = 'all';
    if (flags & RowFlags.HoldsEstimates && this.#estimated !== 'all')
      this.#estimated = totalNs < zone.busyNs! ? 'all' : 'self';
    this.#totalNs += totalNs;
    this.#selfNs += selfNs;
    this.#timestampNs += zone.timestampNs;
    if (roundingNs === 0) return;
    this.#roundingNs = Math.max(this.#roundingNs, roundingNs);
    this.#hasProgramZones ||= zone.kind === Kind.Zone;
  }

  /** The estimated time of only the zones that have none. */
  get unsampledNs(): number {
    return this.#unsampled?.figures().totalNs ?? 0;
  }

  /** The sum of each measure, by its name. */
  sums(): Record<string, number> {
    return Object.fromEntries(this.measures.map(({ name }, i) => [name, this.#sums[i]]));
  }

  /** The sums as the timestamps give them, even where rounding leaves them untrue. */
  rawTotals(): TotalFigures {
    const timed = this.#timed;
    const unsampled = this.#unsampled?.count ? this.#unsampled.figures() : undefined;
    const totalNs = this.#totalNs + Math.round(unsampled?.totalNs ?? 0);
    const timestampNs = Math.round(this.#timestampNs + (unsampled?.timestampNs ?? 0));
    const marginNs = Math.round(unsampled?.marginNs ?? 0);
    return {
      count: timed + (this.#unsampled?.count ?? 0),
      totalNs,
      selfNs: this.#selfNs + Math.round(unsampled?.selfNs ?? 0),
      ...(timed > 0 && this.#withNetTime === timed && { netNs: totalNs - timestampNs }),
      ...(timestampNs > 0 && { timestampNs }),
      ...(this.#estimated && { estimated: this.#estimated }),
      ...(unsampled && {
        timed,
        intervalNs: [Math.max(this.#totalNs, totalNs - marginNs), totalNs + marginNs],
      }),
    };
  }

  /** The figures to show. */
  totals(): TotalFigures {
    const totals = this.rawTotals();
    if (this.#roundingNs === 0) return totals;
    return { ...totals, ...roundedTotal(totals, this.#roundingNs, this.#hasProgramZones) };
  }
}
