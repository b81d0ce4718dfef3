import type { Batch } from '../../model/batch';
import type { NameInfo } from '../../model/catalog';
import { type Kind, KINDS } from '../../format/records';
import type { ZoneSummary } from '../../model/types';
import type { Kernel } from './data';
import { Histogram } from './histogram';

const NO_FIGURES = { count: 0, totalNs: 0, selfNs: 0, medianNs: 0, p95Ns: 0, minNs: 0, maxNs: 0 };

interface Entry {
  readonly name: NameInfo;
  readonly kind: string;
  readonly histogram: Histogram;
}

const keyOf = (name: string, kind: string): string => `${kind} ${name}`;

/** Numbers each name and kind as the table groups them, and counts the durations of all their zones. */
export class Kernels {
  readonly #entries: Entry[] = [];
  readonly #byKey = new Map<string, number>();
  readonly #byName = new Map<NameInfo, (number | undefined)[]>();

  indexOf(name: NameInfo, kind: Kind): number {
    let byKind = this.#byName.get(name);
    if (!byKind) this.#byName.set(name, (byKind = []));
    return (byKind[kind] ??= this.define(name, KINDS[kind]));
  }

  /** For what is drawn like a zone but is none, `kind` is not one of KINDS. */
  define(name: NameInfo, kind: string): number {
    const key = keyOf(name.text, kind);
    if (!this.#byKey.has(key))
      this.#byKey.set(key, this.#entries.push({ name, kind, histogram: new Histogram() }) - 1);
    return this.#byKey.get(key)!;
  }

  add({ slices, catalog }: Batch): void {
    for (const { columns, from, to } of slices) {
      for (let i = from; i < to; i++) {
        const name = catalog.tracks[columns.track[i]].process.names[columns.name[i]];
        this.#entries[this.indexOf(name, columns.kind[i])].histogram.add(columns.busyNs[i]);
      }
    }
  }

  list(summary: readonly ZoneSummary[]): Kernel[] {
    const figures = new Map(summary.map((row) => [keyOf(row.name, row.kind), row]));
    return this.#entries.map(({ name: { text, source }, kind, histogram }) => ({
      ...(figures.get(keyOf(text, kind)) ?? NO_FIGURES),
      name: text,
      kind,
      source: source ? `${source.file}:${source.line}` : '',
      histogram: histogram.bars(),
    }));
  }
}
