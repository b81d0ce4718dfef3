// Sorts GPU work into rows by any keys. Each moment of work is in one row, so the rows add up.

import { type Kind, KINDS } from '../format/records';
import { memoize } from '../util/memoize';
import type { Batch } from './batch';
import type { Track } from './catalog';
import type { Columns } from './columns';
import { isGpuWork, isKernel, isNamedScope } from './kinds';
import { type BatchZones, Lookahead } from './lookahead';
import { createKey, type RowKey } from './row-keys';
import type { SummaryKey } from './types';

const NO_WORK =
  'The trace has no dispatches, copies or render passes to sort into rows. Record it with --detail dispatch, or ' +
  'leave out --by.';

/** Adds some time of a zone to what a row has accumulated. */
export type AddTime<T> = (to: T, track: Track, timeNs: number, columns: Columns, row: number) => void;

interface WorkRow<T> {
  /** One for each key. */
  readonly values: readonly string[];
  /** Undefined once the row holds several kinds. */
  kind: Kind | undefined;
  readonly contents: T;
}

/** A tree that leads from the value of each key in turn to a row. */
interface Branch<T> {
  next?: Map<string, Branch<T>>;
  row?: WorkRow<T>;
}

/** The zones and labels of one submission that have finished since the last dispatch, copy or render pass. */
interface RecentScopes {
  submitNs: number;
  readonly scopes: { name: string; startNs: number; selfNs: number }[];
}

export class WorkRows<T> {
  readonly #keys: RowKey[];
  /** The place of the key `zone` among the keys, or -1. */
  readonly #zoneIndex: number;
  readonly #root: Branch<T> = {};
  readonly #rows: WorkRow<T>[] = [];
  readonly #recent = memoize<Track, RecentScopes>(() => ({ submitNs: NaN, scopes: [] }));
  readonly #lookahead = new Lookahead((zones) => this.#addZones(zones));
  #hasZones = false;

  constructor(
    by: readonly SummaryKey[],
    /** Is given the new row's index in `list()`. */
    private readonly create: (index: number) => T,
    private readonly addTime: AddTime<T>,
  ) {
    this.#keys = by.map(createKey);
    this.#zoneIndex = by.indexOf('zone');
  }

  add(batch: Batch): void {
    this.#lookahead.add(batch, this.preview(batch));
  }

  /**
   * The first half of `add()`, for a caller that passes each zone to `addZone()` itself. Returns whether the batch's
   * zones must wait in a Lookahead.
   */
  preview(batch: Batch): boolean {
    this.#hasZones ||= batch.length > 0;
    return this.#keys.map((key) => key.preview?.(batch)).includes(true);
  }

  addZone(track: Track, columns: Columns, row: number): void {
    if (isGpuWork(columns.kind[row])) this.#addWork(track, columns, row);
    else if (isNamedScope(columns.kind[row])) this.#noteScope(track, columns, row);
  }

  /** Call it after the last batch. The rows are in the order in which they first had work. */
  list(): { name: string; kind: string; contents: T }[] {
    this.#lookahead.flush();
    const rowNames = this.#keys.map((key) => key.rowNames?.());
    return this.#rows.map(({ values, kind, contents }) => ({
      name: values.map((value, i) => rowNames[i]?.get(value) ?? value).join(' / '),
      kind: kind === undefined ? 'mixed' : KINDS[kind],
      contents,
    }));
  }

  advice(): string[] {
    if (this.#rows.length === 0) return this.#hasZones ? [NO_WORK] : [];
    return this.#keys.flatMap(({ unknown }, i) =>
      unknown && this.#rows.every(({ values }) => values[i] === unknown.value) ? [unknown.advice] : [],
    );
  }

  #addZones({ countedSlices, catalog }: BatchZones): void {
    for (const { columns, from, to } of countedSlices) {
      for (let row = from; row < to; row++) this.addZone(catalog.tracks[columns.track[row]], columns, row);
    }
  }

  #noteScope(track: Track, columns: Columns, row: number): void {
    if (columns.selfNs[row] === 0) return;
    const recent = this.#recent(track);
    if (recent.submitNs !== columns.submitNs[row]) recent.scopes.length = 0;
    recent.submitNs = columns.submitNs[row];
    const name = track.process.names[columns.name[row]].text;
    recent.scopes.push({ name, startNs: columns.startNs[row], selfNs: columns.selfNs[row] });
  }

  #addWork(track: Track, columns: Columns, row: number): void {
    const kind: Kind = columns.kind[row];
    const values = this.#keys.map((key) => key.of(track, columns, row));
    let timeNs = columns.selfNs[row];
    if (isKernel(kind)) {
      // Where draws are not timed, a label inside a render pass holds their time as its own. That is the pass's work.
      const { scopes } = this.#recent(track);
      for (const scope of scopes) {
        if (scope.startNs < columns.startNs[row]) continue;
        if (this.#zoneIndex < 0) timeNs += scope.selfNs;
        else this.#addTime(values.with(this.#zoneIndex, scope.name), track, scope.selfNs, columns, row);
      }
      if (scopes.length > 0) scopes.length = 0;
    }
    this.#addTime(values, track, timeNs, columns, row);
  }

  #addTime(values: string[], track: Track, timeNs: number, columns: Columns, row: number): void {
    const kind: Kind = columns.kind[row];
    let branch = this.#root;
    for (const value of values) {
      const branches = (branch.next ??= new Map<string, Branch<T>>());
      let next = branches.get(value);
      if (!next) branches.set(value, (next = {}));
      branch = next;
    }
    if (!branch.row)
      this.#rows.push((branch.row = { values, kind, contents: this.create(this.#rows.length) }));
    if (branch.row.kind !== kind) branch.row.kind = undefined;
    this.addTime(branch.row.contents, track, timeNs, columns, row);
  }
}
