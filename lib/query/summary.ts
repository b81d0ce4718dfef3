// The table of a report, of `ZoneBatch.summary()` and of `trace.group()`.

import type { Batch } from './batch';
import type { NameInfo } from '../model/catalog';
import { nameContains } from '../model/launch';
import type { ZoneSummary } from '../model/types';
import { Figures } from './figures';
import { type Group, groupsBy, kindOf, type ZoneGroups } from './groups';
import type { SummaryKey } from './keys';
import { feed, type Lookahead } from './lookahead';
import { type Measure, measuresFor } from './measures';
import { isUnexplainedRow } from './row-names';
import type { WorkRow } from './work';

export interface SummaryChoices {
  readonly by?: readonly SummaryKey[];
  /** It keeps a whole row whose name contains this text, and of any other the zones whose name or entry point does. */
  readonly filter?: string;
  readonly measures?: readonly Measure[];
}

/** The figures of one row, both whole and as far as a filter keeps its zones. */
export class SummaryRow {
  readonly #all: Figures<WorkRow>;
  #matching: Figures<WorkRow> | undefined;
  /** The names that did not match the filter when one of their zones was added. */
  #passedOver: Set<NameInfo> | undefined;

  constructor(
    protected readonly filter: string,
    private readonly measures: readonly Measure[],
  ) {
    this.#all = new Figures(measures);
  }

  add(zone: WorkRow, totalNs: number, selfNs: number): void {
    this.#all.add(zone, totalNs, selfNs);
    if (this.filter === '') return;
    if (!nameContains(zone.name, this.filter)) (this.#passedOver ??= new Set()).add(zone.name);
    else (this.#matching ??= new Figures(this.measures)).add(zone, totalNs, selfNs);
  }

  /** Returns undefined if the filter leaves nothing of the row. */
  summary(name: string, kind: string): ZoneSummary | undefined {
    // If an entry point arrived after its first zones, the matching figures lack those, so the whole row is given.
    const isWhole =
      name.includes(this.filter) ||
      [...(this.#passedOver ?? [])].some((each) => nameContains(each, this.filter));
    return (isWhole ? this.#all : this.#matching)?.summary(name, kind);
  }
}

/** The rows that a filter has left, with the largest total first. A row such as "(no zone)" comes last. */
export function rankRows<Row extends SummaryRow>(
  groups: ZoneGroups<Row>,
): { row: ZoneSummary; group: Group<Row> }[] {
  const names = groups.names();
  const firstOfName = new Map(names.map((name, index) => [name, index] as const).reverse());
  const comesLast = (row: ZoneSummary): number => Number(isUnexplainedRow(row));
  return groups.all
    .flatMap((group) => {
      const row = group.contents.summary(names[group.index], kindOf(group));
      return row ? { row, group } : [];
    })
    .sort(
      (a, b) =>
        comesLast(a.row) - comesLast(b.row) ||
        b.row.totalNs - a.row.totalNs ||
        firstOfName.get(a.row.name)! - firstOfName.get(b.row.name)! ||
        a.group.kind! - b.group.kind!,
    );
}

/** Totals and quantiles for each row of a table, over any number of batches. */
export class Summary {
  readonly #groups: ZoneGroups<SummaryRow>;
  readonly #lookahead: Lookahead;

  constructor({ by = ['name'], filter = '', measures = measuresFor() }: SummaryChoices = {}) {
    this.#groups = groupsBy(by, () => new SummaryRow(filter, measures));
    this.#lookahead = feed(this.#groups);
  }

  add(batch: Batch): void {
    this.#lookahead.add(batch);
  }

  /** Whether one of its keys must see whole batches. */
  get looksAhead(): boolean {
    return this.#groups.keys.some(({ preview }) => preview);
  }

  /** Unless it looks ahead, this may take the place of `add()`. */
  addZone(zone: WorkRow): void {
    this.#groups.add(zone);
  }

  rows(): ZoneSummary[] {
    this.#lookahead.flush();
    return rankRows(this.#groups).map(({ row }) => row);
  }

  /** Says what to do if the trace lacks what the rows were to be told apart by. Call it after `rows()`. */
  advice(): string[] {
    return this.#groups.advice();
  }
}
