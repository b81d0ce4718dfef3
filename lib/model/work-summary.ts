// A summary of GPU work by any keys. Each moment of work is in one row, so the rows add up.

import { type Kind, KINDS } from '../format/records';
import { memoize } from '../util/memoize';
import type { Batch } from './batch';
import type { NameInfo, Track } from './catalog';
import type { Columns } from './columns';
import { isGpuWork, isKernel, isNamedScope } from './kinds';
import { createKey, type RowKey } from './row-keys';
import { isUnexplainedRow } from './row-names';
import { sortRows, SummaryRow } from './summary-row';
import type { SummaryKey, ZoneSummary } from './types';

/** How many zones a key may look ahead. That is how `position` learns that the first work is part of a frame. */
const PREVIEWED_ZONES = 250_000;

const NO_WORK =
  'The trace has no dispatches, copies or render passes to sort into rows. Record it with --detail dispatch, or ' +
  'leave out --by.';

class WorkRow extends SummaryRow {
  constructor(
    /** One for each key. */
    readonly values: readonly string[],
    /** Undefined once the row holds several kinds. */
    public kind: Kind | undefined,
    filter: string,
  ) {
    super(filter);
  }
}

/** A tree that leads from the value of each key in turn to a row. */
interface Branch {
  next?: Map<string, Branch>;
  row?: WorkRow;
}

/** The zones and labels of one submission that have finished since the last dispatch, copy or render pass. */
interface RecentScopes {
  submitNs: number;
  readonly scopes: { name: string; startNs: number; selfNs: number }[];
}

export class WorkSummary {
  readonly #keys: RowKey[];
  /** The place of the key `zone` among the keys, or -1. */
  readonly #zoneIndex: number;
  readonly #root: Branch = {};
  readonly #rows: WorkRow[] = [];
  readonly #recent = memoize<Track, RecentScopes>(() => ({ submitNs: NaN, scopes: [] }));
  readonly #previewed: Batch[] = [];
  #previewedZones = 0;
  #hasZones = false;

  constructor(
    by: readonly SummaryKey[],
    private readonly filter: string,
  ) {
    this.#keys = by.map(createKey);
    this.#zoneIndex = by.indexOf('zone');
  }

  add(batch: Batch): void {
    this.#hasZones ||= batch.length > 0;
    if (!this.#keys.some((key) => 'preview' in key)) return this.#addBatch(batch);
    for (const key of this.#keys) key.preview?.(batch);
    if (batch.countedSlices.length === 0) return;
    this.#previewed.push(batch);
    for (const { from, to } of batch.countedSlices) this.#previewedZones += to - from;
    if (this.#previewedZones > PREVIEWED_ZONES) this.#addPreviewed();
  }

  rows(): ZoneSummary[] {
    this.#addPreviewed();
    const rowNames = this.#keys.map((key) => key.rowNames?.());
    const rows = sortRows(
      this.#rows.map((row) => {
        const name = row.values.map((value, i) => rowNames[i]?.get(value) ?? value).join(' / ');
        return row.toSummary(name, row.kind === undefined ? 'mixed' : KINDS[row.kind]);
      }),
    );
    return [...rows.filter((row) => !isUnexplainedRow(row)), ...rows.filter(isUnexplainedRow)];
  }

  advice(): string[] {
    if (this.#rows.length === 0) return this.#hasZones ? [NO_WORK] : [];
    return this.#keys.flatMap(({ unknown }, i) =>
      unknown && this.#rows.every(({ values }) => values[i] === unknown.value) ? [unknown.advice] : [],
    );
  }

  #addPreviewed(): void {
    for (const batch of this.#previewed.splice(0)) this.#addBatch(batch);
    this.#previewedZones = 0;
  }

  #addBatch({ countedSlices, catalog }: Batch): void {
    for (const { columns, from, to } of countedSlices) {
      for (let row = from; row < to; row++) {
        const track = catalog.tracks[columns.track[row]];
        if (isGpuWork(columns.kind[row])) this.#addWork(track, columns, row);
        else if (isNamedScope(columns.kind[row])) this.#noteScope(track, columns, row);
      }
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
    const name = track.process.names[columns.name[row]];
    const values = this.#keys.map((key) => key.of(track, columns, row));
    let timeNs = columns.selfNs[row];
    if (isKernel(kind)) {
      // Where draws are not timed, a label inside a render pass holds their time as its own. That is the pass's work.
      const { scopes } = this.#recent(track);
      for (const scope of scopes) {
        if (scope.startNs < columns.startNs[row]) continue;
        if (this.#zoneIndex < 0) timeNs += scope.selfNs;
        else this.#addTime(values.with(this.#zoneIndex, scope.name), name, scope.selfNs, columns, row);
      }
      if (scopes.length > 0) scopes.length = 0;
    }
    this.#addTime(values, name, timeNs, columns, row);
  }

  #addTime(values: string[], name: NameInfo, timeNs: number, columns: Columns, row: number): void {
    const kind: Kind = columns.kind[row];
    let branch = this.#root;
    for (const value of values) {
      const branches = (branch.next ??= new Map<string, Branch>());
      let next = branches.get(value);
      if (!next) branches.set(value, (next = {}));
      branch = next;
    }
    if (!branch.row) this.#rows.push((branch.row = new WorkRow(values, kind, this.filter)));
    if (branch.row.kind !== kind) branch.row.kind = undefined;
    branch.row.add(name, timeNs, timeNs, columns, row);
  }
}
