import { KEY_NAMES } from './keys';
import { Summary } from './summary';
import type { SummaryOptions, ZoneBatch } from './zone-batch';
import { ZoneRow } from './zone-row';
import { checkKeys, checkNames } from '../util/check-arguments';
import type { Catalog, Mark } from '../model/catalog';
import { type BatchPart, COLUMN_ROWS, type Columns, isDeferred, isTimed, type Slice } from '../model/columns';
import { KINDS } from '../format/records';
import { entryPointOf } from '../model/launch';
import type { SourceLocation, Zone, ZoneSummary } from '../model/types';

/** A zone as a program gets it. */
class ZoneObject implements Zone {
  id: number;
  parentId: number | null;
  name: string;
  kind: Zone['kind'];
  pid: number;
  queue: string | null;
  depth: number;
  frame: number;
  submitNs: bigint;
  startNs: bigint;
  endNs: bigint;
  durationNs: number;
  busyNs: number;
  shared: boolean;
  declare timedApart?: true;
  declare netNs?: number;
  declare source?: SourceLocation;
  declare groups?: [number, number, number];
  declare kernel?: string;
  declare entryPoint?: string;
  declare enclosing?: string;
  declare stack?: readonly SourceLocation[];
  declare caller?: SourceLocation;

  constructor(zone: ZoneRow) {
    const { name, netNs, groups, enclosing, stack, catalog } = zone;
    this.id = zone.id;
    this.parentId = zone.parentId || null;
    this.name = name.text;
    this.kind = KINDS[zone.kind];
    this.pid = zone.process.pid;
    this.queue = zone.track.queue?.name ?? null;
    this.depth = zone.depth;
    this.frame = zone.frame;
    this.submitNs = catalog.originNs + BigInt(zone.submitNs);
    this.startNs = catalog.originNs + BigInt(zone.startNs);
    this.durationNs = zone.durationNs;
    this.endNs = this.startNs + BigInt(this.durationNs);
    this.busyNs = zone.busyNs;
    this.shared = zone.isShared;
    if (zone.isTimedApart) this.timedApart = true;
    if (netNs !== undefined) this.netNs = netNs;
    if (name.source) this.source = name.source;
    if (groups) this.groups = groups;
    if (name.kernel) this.kernel = name.kernel.identity;
    const entryPoint = entryPointOf(name);
    if (entryPoint) this.entryPoint = entryPoint;
    if (enclosing) this.enclosing = enclosing.text;
    if (stack) this.stack = stack.frames;
    if (stack?.caller) this.caller = stack.caller;
  }

  toJSON(): object {
    const { submitNs, startNs, endNs } = this;
    return Object.assign({}, this, { submitNs: `${submitNs}`, startNs: `${startNs}`, endNs: `${endNs}` });
  }
}

export interface BatchContents {
  parts: readonly BatchPart[];
  /** Called when the rows are first asked for. */
  onRead?: () => void;
  /** Takes back columns that are no longer needed. */
  recycle?: (columns: Columns) => void;
  marks: readonly Mark[];
  warnings: readonly string[];
  dropped: number;
  /** How many of the dropped zones are of a sort that their source never times, as draws are on a driver that tiles. */
  untimable?: number;
  evicted: number;
}

/** A ZoneBatch as the package's own outputs see it: with its columns, its marks and their catalog. */
export class Batch implements ZoneBatch, BatchContents {
  readonly length: number = 0;
  readonly dropped: number;
  readonly evicted: number;
  readonly warnings: readonly string[];
  readonly #contents: BatchContents;
  readonly #catalog: Catalog;
  #slices: readonly Slice[] | undefined;
  #countedSlices: readonly Slice[] | undefined;

  constructor(
    catalog: Catalog,
    contents: BatchContents,
    readonly complete = true,
  ) {
    this.#catalog = catalog;
    this.#contents = contents;
    this.dropped = contents.dropped;
    this.evicted = contents.evicted;
    this.warnings = contents.warnings;
    for (const part of contents.parts) {
      if (isDeferred(part)) this.length += part.timed;
      else if (isTimed(part)) this.length += part.to - part.from;
    }
  }

  get catalog(): Catalog {
    return this.#catalog;
  }

  get parts(): readonly BatchPart[] {
    return this.#contents.parts;
  }

  /** The rows of the timed zones. */
  get slices(): readonly Slice[] {
    return (this.#slices ??= this.countedSlices.filter(isTimed));
  }

  /** `slices`, and between them in their order the zones that a limit on the overhead left untimed. */
  get countedSlices(): readonly Slice[] {
    if (this.#countedSlices) return this.#countedSlices;
    this.#contents.onRead?.();
    const slices: Slice[] = [];
    for (const part of this.parts) {
      if (!isDeferred(part)) slices.push(part);
      else for (const slice of part.decode()) slices.push(slice);
    }
    return (this.#countedSlices = slices);
  }

  get marks(): readonly Mark[] {
    return this.#contents.marks;
  }

  get untimable(): number {
    return this.#contents.untimable ?? 0;
  }

  /** It holds no zones, marks, warnings or counts. */
  get empty(): boolean {
    const { parts, dropped, evicted, marks, warnings } = this;
    return parts.length + dropped + evicted + marks.length + warnings.length === 0;
  }

  /** Notes that someone may keep its rows, so that their columns are never reused. */
  lend(): this {
    for (const part of this.parts) {
      if (!isDeferred(part)) part.columns.lent = true;
    }
    return this;
  }

  /** Lets the decoder reuse the columns that end in this batch, unless they are lent. Nobody may read their rows again. */
  release(): void {
    for (const part of this.parts) {
      if (!isDeferred(part) && part.to === COLUMN_ROWS) this.#contents.recycle?.(part.columns);
    }
  }

  /** A batch with other zones and marks, and the same counts and warnings. */
  with(parts: readonly Slice[], marks: readonly Mark[]): Batch {
    return new Batch(this.#catalog, { ...this.#contents, parts, marks, onRead: undefined }, this.complete);
  }

  *[Symbol.iterator](): Iterator<Zone> {
    const zone = new ZoneRow();
    for (const { columns, from, to } of this.slices) {
      for (let row = from; row < to; row++) {
        zone.moveTo(this.#catalog, columns, row);
        yield new ZoneObject(zone);
      }
    }
  }

  summary(options: SummaryOptions = {}): ZoneSummary[] {
    const { by = 'name' } = checkKeys('', options, ['by']);
    const summary = new Summary({ by: checkNames('The option by', by, KEY_NAMES) });
    summary.add(this);
    return summary.rows();
  }
}

/** A batch that has only these zones and marks. */
export function batchOf(catalog: Catalog, parts: readonly Slice[], marks: readonly Mark[]): Batch {
  return new Batch(catalog, { parts, marks, warnings: [], dropped: 0, evicted: 0 });
}
