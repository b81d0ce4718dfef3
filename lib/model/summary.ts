import { KINDS } from '../format/records';
import { checkKeys, invalidOption } from '../util/check-arguments';
import { memoize } from '../util/memoize';
import type { Batch } from './batch';
import type { NameInfo, ProcessInfo } from './catalog';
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

/** It is indexed by kind, and has holes. */
type RowsByKind = (SummaryRow | undefined)[];

/** A row for each name and kind of zone. */
class NameSummary implements Summary {
  readonly #rowsByText = new Map<string, RowsByKind>();
  /** The same arrays, indexed by the `name` column. That is faster than to look up a text for each zone. */
  readonly #rowsByName = memoize<ProcessInfo, (RowsByKind | undefined)[]>(() => []);

  constructor(private readonly filter: string) {}

  add({ countedSlices, catalog }: Batch): void {
    let process: ProcessInfo | undefined;
    let rowsByName: (RowsByKind | undefined)[] = [];
    for (const { columns, from, to } of countedSlices) {
      for (let row = from; row < to; row++) {
        const track = catalog.tracks[columns.track[row]];
        if (track.process !== process) rowsByName = this.#rowsByName((process = track.process));
        const name = track.process.names[columns.name[row]];
        const byKind = (rowsByName[columns.name[row]] ??= this.#rowsOf(name));
        (byKind[columns.kind[row]] ??= new SummaryRow(this.filter)).add(
          track,
          columns.busyNs[row],
          columns.selfNs[row],
          columns,
          row,
        );
      }
    }
  }

  rows(): ZoneSummary[] {
    return sortRows(
      [...this.#rowsByText].flatMap(([text, byKind]) =>
        byKind.map((row, kind) => row?.toSummary(text, KINDS[kind])),
      ),
    );
  }

  #rowsOf({ text }: NameInfo): RowsByKind {
    if (!this.#rowsByText.has(text)) this.#rowsByText.set(text, []);
    return this.#rowsByText.get(text)!;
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
