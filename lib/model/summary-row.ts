import type { NameInfo } from './catalog';
import { Distribution } from './distribution';
import { nameContains } from './launch';
import type { ZoneSummary } from './types';

/** The figures of some zones. */
class Figures {
  readonly names = new Set<NameInfo>();
  readonly #times = new Distribution();
  #lastName: NameInfo | undefined;
  #selfNs = 0;

  add(name: NameInfo, timeNs: number, selfNs: number): void {
    if (name !== this.#lastName) this.names.add((this.#lastName = name));
    this.#times.add(timeNs);
    this.#selfNs += selfNs;
  }

  toSummary(name: string, kind: string): ZoneSummary {
    const times = this.#times;
    const kernels = new Set([...this.names].flatMap(({ kernel }) => kernel?.identity ?? [])).size;
    return {
      name,
      kind,
      count: times.count,
      totalNs: times.total,
      selfNs: this.#selfNs,
      meanNs: times.total / times.count,
      medianNs: times.quantile(0.5),
      p95Ns: times.quantile(0.95),
      minNs: times.min,
      maxNs: times.max,
      ...(kernels > 0 && { kernels }),
    };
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

  constructor(private readonly filter: string) {}

  add(name: NameInfo, timeNs: number, selfNs: number): void {
    this.#all.add(name, timeNs, selfNs);
    if (this.filter === '') return;
    if (nameContains(name, this.filter)) (this.#matching ??= new Figures()).add(name, timeNs, selfNs);
    else (this.#passedOver ??= new Set()).add(name);
  }

  /** Returns undefined if the filter leaves nothing of the row. */
  toSummary(name: string, kind: string): ZoneSummary | undefined {
    // If an entry point arrived after its first zones, the matching figures lack those, so the whole row is given.
    const isWhole =
      name.includes(this.filter) ||
      [...(this.#passedOver ?? [])].some((each) => nameContains(each, this.filter));
    return (isWhole ? this.#all : this.#matching)?.toSummary(name, kind);
  }
}

/** Drops the rows that a filter has emptied, and puts the largest total first. */
export function sortRows(rows: (ZoneSummary | undefined)[]): ZoneSummary[] {
  return rows.filter((row) => row !== undefined).sort((a, b) => b.totalNs - a.totalNs);
}
