import { type Kind, KINDS } from '../format/records';
import { checkKeys, invalidOption } from '../util/check-arguments';
import type { Batch } from './batch';
import type { Track } from './catalog';
import type { Columns } from './columns';
import { byName, type ZoneAccumulator, ZoneGroups } from './grouping';
import { KEY_NAMES, parseKeys } from './row-keys';
import { sortRows, SummaryRow } from './summary-row';
import type { SummaryKey, ZoneSummary } from './types';
import { WorkSummary } from './work-summary';

/** Totals and quantiles for each row of a table, over any number of batches. */
export interface Summary {
  add(batch: Batch): void;
  /** Returns the rows, with the largest total first. */
  rows(): ZoneSummary[];
  /** Says what to do if the trace lacks what the rows were to be told apart by. Call it after `rows()`. */
  advice?(): string[];
}

class NameRow extends SummaryRow implements ZoneAccumulator {
  constructor(
    readonly name: string,
    readonly kind: Kind,
    filter: string,
  ) {
    super(filter);
  }

  addZone(track: Track, columns: Columns, row: number): void {
    this.add(track.process.names[columns.name[row]], columns.busyNs[row], columns.selfNs[row]);
  }
}

/** A row for each name and kind of zone. */
class NameSummary implements Summary {
  readonly #groups: ZoneGroups<NameRow>;

  constructor(filter: string) {
    this.#groups = new ZoneGroups(byName, (name, kind) => new NameRow(name, kind, filter));
  }

  add(batch: Batch): void {
    this.#groups.add(batch);
  }

  rows(): ZoneSummary[] {
    return sortRows(this.#groups.list().map((row) => row.toSummary(row.name, KINDS[row.kind])));
  }
}

/** Whether these keys give the default summary, which has rows for all kinds of zone. */
export function isByName(by: readonly SummaryKey[]): boolean {
  return by.length === 1 && by[0] === 'name';
}

export function createSummary(by: readonly SummaryKey[], filter = ''): Summary {
  return isByName(by) ? new NameSummary(filter) : new WorkSummary(by, filter);
}

/** Checks the options of `ZoneBatch.summary()`, and returns the keys that they ask for. */
export function checkSummaryOptions(options: unknown = {}): SummaryKey[] {
  const { by = 'name' } = checkKeys('', options, ['by']);
  const texts: unknown[] = Array.isArray(by) ? [...(by as unknown[])] : [by];
  if (texts.length === 0 || !texts.every((text) => typeof text === 'string'))
    throw invalidOption('by', by, `one of ${KEY_NAMES.join(', ')}, or an array of those`);
  return parseKeys(texts, 'The option by', 'ERR_INVALID_OPTION');
}
