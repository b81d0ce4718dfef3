import { checkSummaryOptions, createSummary } from './summary';
import type { Catalog, Mark } from './catalog';
import { type BatchPart, type Columns, isDeferred, isTimed, RowFlags, type Slice } from './columns';
import { KINDS } from '../format/records';
import { enclosingOf, entryPointOf } from './launch';
import { stackOf } from './stacks';
import type { SourceLocation, SummaryOptions, Zone, ZoneBatch, ZoneSummary } from './types';

/** One row of {@link Columns} as an object. */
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
  declare netNs?: number;
  declare source?: SourceLocation;
  declare groups?: [number, number, number];
  declare kernel?: string;
  declare entryPoint?: string;
  declare enclosing?: string;
  declare stack?: readonly SourceLocation[];
  declare caller?: SourceLocation;

  constructor(catalog: Catalog, columns: Columns, row: number) {
    const { process, queue } = catalog.tracks[columns.track[row]];
    const name = process.names[columns.name[row]];
    const { text, source, kernel } = name;
    this.id = columns.id[row];
    this.parentId = columns.parentId[row] || null;
    this.name = text;
    this.kind = KINDS[columns.kind[row]];
    this.pid = process.pid;
    this.queue = queue ? queue.name : null;
    this.depth = columns.depth[row];
    this.frame = columns.frame[row];
    this.submitNs = catalog.originNs + BigInt(columns.submitNs[row]);
    this.startNs = catalog.originNs + BigInt(columns.startNs[row]);
    this.durationNs = columns.durationNs[row];
    this.endNs = this.startNs + BigInt(this.durationNs);
    this.busyNs = columns.busyNs[row];
    this.shared = (columns.flags[row] & RowFlags.Shared) !== 0;
    if (columns.flags[row] & RowFlags.HasNetTime) this.netNs = this.busyNs - columns.timestampNs[row];
    if (source) this.source = source;
    if (columns.flags[row] & RowFlags.Groups) {
      const { groups } = columns;
      this.groups = [groups[3 * row], groups[3 * row + 1], groups[3 * row + 2]];
    }
    if (kernel) this.kernel = kernel.identity;
    const entryPoint = entryPointOf(name);
    if (entryPoint) this.entryPoint = entryPoint;
    const enclosing = enclosingOf(process, columns.enclosing[row]);
    if (enclosing) this.enclosing = enclosing.text;
    const stack = stackOf(process, columns.stack[row]);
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

  *[Symbol.iterator](): Iterator<Zone> {
    for (const { columns, from, to } of this.slices) {
      for (let row = from; row < to; row++) yield new ZoneObject(this.#catalog, columns, row);
    }
  }

  summary(options?: SummaryOptions): ZoneSummary[] {
    const summary = createSummary(checkSummaryOptions(options));
    summary.add(this);
    return summary.rows();
  }
}
