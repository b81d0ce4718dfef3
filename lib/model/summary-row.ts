import type { NameInfo, Track } from './catalog';
import { type Columns, RowFlags } from './columns';
import { Distribution } from './distribution';
import { nameContains } from './launch';
import { afterRounding } from './rounding';
import { SampledTimes } from './sampled-times';
import type { ZoneSummary } from './types';
import { ZoneTotals } from './zone-totals';

/** The figures of some zones. */
class Figures {
  readonly names = new Set<NameInfo>();
  readonly #times = new Distribution();
  readonly #totals = new ZoneTotals();
  #sampled: SampledTimes | undefined;
  #lastName: NameInfo | undefined;
  #shared = 0;

  add(name: NameInfo, timeNs: number, selfNs: number, columns: Columns, row: number): void {
    if (name !== this.#lastName) this.names.add((this.#lastName = name));
    if (!(columns.flags[row] & RowFlags.Untimed)) this.#times.add(timeNs);
    if (columns.weight[row] !== 0) (this.#sampled ??= new SampledTimes()).add(timeNs, columns, row);
    if (columns.flags[row] & RowFlags.Shared) this.#shared++;
    this.#totals.add(name, timeNs, selfNs, columns, row);
  }

  toSummary(name: string, kind: string): ZoneSummary {
    const [times, totals] = [this.#times, this.#totals.totals()];
    const hasTimes = times.count > 0;
    const typical = totals.timed === undefined ? times : this.#typicalTimes();
    const kernels = new Set([...this.names].flatMap(({ kernel }) => kernel?.identity ?? [])).size;
    return {
      name,
      kind,
      ...totals,
      meanNs: totals.totalNs / totals.count,
      medianNs: hasTimes ? typical.quantile(0.5) : 0,
      p95Ns: hasTimes ? typical.quantile(0.95) : 0,
      minNs: hasTimes ? times.min : 0,
      maxNs: times.max,
      ...(kernels > 0 && { kernels }),
      ...(this.#shared > 0 && { shared: this.#shared }),
    };
  }

  /** The times from which to estimate quantiles, if some zones were not timed. */
  #typicalTimes(): Distribution {
    const typical = new Distribution();
    for (const ns of this.#sampled?.typicalNs() ?? []) typical.add(ns);
    return typical.count > 0 ? typical : this.#times;
  }
}

/**
 * One row of a summary. A filter keeps the whole row if the row's name contains its text, and otherwise the zones
 * whose name or entry point does.
 */
export class SummaryRow {
  readonly #all = new Figures();
  #matching: Figures | undefined;
  /** The names that did not match the filter when one of their zones was added. */
  #passedOver: Set<NameInfo> | undefined;

  #lastTrack: Track | undefined;
  readonly #tracks = new Set<Track>();

  constructor(private readonly filter: string) {}

  add(track: Track, timeNs: number, selfNs: number, columns: Columns, row: number): void {
    const name = track.process.names[columns.name[row]];
    if (track !== this.#lastTrack) this.#tracks.add((this.#lastTrack = track));
    this.#all.add(name, timeNs, selfNs, columns, row);
    if (this.filter === '') return;
    if (nameContains(name, this.filter))
      (this.#matching ??= new Figures()).add(name, timeNs, selfNs, columns, row);
    else (this.#passedOver ??= new Set()).add(name);
  }

  /** Returns undefined if the filter leaves nothing of the row. */
  toSummary(name: string, kind: string): ZoneSummary | undefined {
    // If an entry point arrived after its first zones, the matching figures lack those, so the whole row is given.
    const isWhole =
      name.includes(this.filter) ||
      [...(this.#passedOver ?? [])].some((each) => nameContains(each, this.filter));
    const summary = (isWhole ? this.#all : this.#matching)?.toSummary(name, kind);
    const stepNs = [...this.#tracks].reduce((most, { queue }) => Math.max(most, queue?.roundingNs ?? 0), 0);
    return summary && stepNs > 0 ? afterRounding(summary, stepNs) : summary;
  }
}

/** Drops the rows that a filter has emptied, and puts the largest total first. */
export function sortRows(rows: (ZoneSummary | undefined)[]): ZoneSummary[] {
  return rows.filter((row) => row !== undefined).sort((a, b) => b.totalNs - a.totalNs);
}
