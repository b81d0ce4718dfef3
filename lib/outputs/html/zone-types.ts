import type { ReportRow } from '../../analysis/shares';
import { type Kind, KINDS } from '../../format/records';
import type { Batch } from '../../model/batch';
import type { NameInfo, Track } from '../../model/catalog';
import type { Columns } from '../../model/columns';
import { byName, type ZoneAccumulator, ZoneGroups } from '../../model/grouping';
import { isAutomaticScope, kindNamed } from '../../model/kinds';
import type { SourceLocation } from '../../model/types';
import type { ZoneType } from './data';
import { Histogram } from './histogram';

const NO_FIGURES = { count: 0, totalNs: 0, selfNs: 0, medianNs: 0, p95Ns: 0, minNs: 0, maxNs: 0 };

class Entry implements ZoneAccumulator {
  readonly histogram = new Histogram();
  source: SourceLocation | undefined;
  figures: typeof NO_FIGURES & Partial<ReportRow> = NO_FIGURES;

  constructor(
    readonly index: number,
    readonly name: string,
    readonly kind: string,
    readonly grey: boolean,
  ) {}

  addZone(track: Track, columns: Columns, row: number): void {
    this.source ??= track.process.names[columns.name[row]].source;
    this.histogram.add(columns.busyNs[row]);
  }
}

/** Gives each pair of a name and a kind its index in the report, and keeps a histogram of its zones' busy times. */
export class ZoneTypes {
  readonly #entries: Entry[] = [];
  readonly #groups = new ZoneGroups(byName, (name, kind) =>
    this.#addEntry(name, KINDS[kind], isAutomaticScope(kind)),
  );
  #frame: Entry | undefined;

  add(batch: Batch): void {
    this.#groups.add(batch);
  }

  indexOf({ text, source }: NameInfo, kind: Kind): number {
    const entry = this.#groups.get(text, kind);
    // The host span of a window may be drawn although none of its zones ever arrives.
    entry.source ??= source;
    return entry.index;
  }

  /** Frames are drawn like zones, so they need an entry too. It has no row in the table. */
  indexOfFrame(): number {
    return (this.#frame ??= this.#addEntry('frame', 'frame', true)).index;
  }

  /** Lists the entries by index, each with its figures from `summary`. */
  list(summary: readonly ReportRow[]): ZoneType[] {
    for (const row of summary) this.#groups.get(row.name, kindNamed(row.kind)).figures = row;
    return this.#entries.map(({ figures, name, kind, grey, source, histogram }) => ({
      ...figures,
      share: figures.share ?? null,
      name,
      kind,
      grey,
      source: source ? `${source.file}:${source.line}` : '',
      histogram: histogram.bars(),
    }));
  }

  #addEntry(name: string, kind: string, grey: boolean): Entry {
    const entry = new Entry(this.#entries.length, name, kind, grey);
    this.#entries.push(entry);
    return entry;
  }
}
