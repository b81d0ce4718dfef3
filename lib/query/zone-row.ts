// The one loop over the zones of a batch, and what it shows of each.

import { Kind } from '../format/records';
import type { Catalog, NameInfo, ProcessInfo, Track } from '../model/catalog';
import { type Columns, RowFlags, type Slice } from '../model/columns';
import { enclosingOf } from '../model/launch';
import { type Stack, stackOf } from '../model/stacks';

/** Some zones, timed or not, in the order in which they finished. A batch is such. */
export interface Zones {
  readonly catalog: Catalog;
  readonly countedSlices: readonly Slice[];
}

/** `device` means that neither side of a copy is a staging buffer, or that both are. */
export type Direction = 'upload' | 'readback' | 'device';

/** Programs use the same few workgroup counts over and over, so their text is cached. */
const groupsTexts = new Array<{ x: number; y: number; z: number; text: string } | undefined>(1024);

/**
 * The zone that a loop has reached. The loop moves one such object from row to row, so it must not be kept. `Columns`
 * explains the plain fields. Times count from `catalog.originNs`.
 */
export class ZoneRow {
  catalog!: Catalog;
  columns!: Columns;
  row = 0;
  track!: Track;
  process!: ProcessInfo;
  /** The value of the column `name`. */
  nameIndex = 0;
  kind = Kind.Zone;
  flags = 0;
  submitNs = NaN;
  startNs = NaN;
  durationNs = NaN;
  endNs = NaN;
  busyNs = NaN;
  selfNs = NaN;
  timestampNs = NaN;
  weight = NaN;
  /** The product of its `groups`, or 0. */
  workgroups = NaN;

  /** What nearly every visitor reads is copied. A getter that is not inlined would allocate each number that it returns. */
  moveTo(catalog: Catalog, columns: Columns, row: number): void {
    const track = catalog.tracks[columns.track[row]];
    if (columns !== this.columns) this.columns = columns;
    if (track !== this.track) {
      this.catalog = catalog;
      this.track = track;
      this.process = track.process;
    }
    this.row = row;
    this.nameIndex = columns.name[row];
    this.kind = columns.kind[row];
    this.flags = columns.flags[row];
    this.submitNs = columns.submitNs[row];
    this.endNs = (this.startNs = columns.startNs[row]) + (this.durationNs = columns.durationNs[row]);
    this.busyNs = columns.busyNs[row];
    this.selfNs = columns.selfNs[row];
    this.timestampNs = columns.timestampNs[row];
    this.weight = columns.weight[row];
    const { groups } = columns;
    this.workgroups =
      this.flags & RowFlags.Groups ? groups[3 * row] * groups[3 * row + 1] * groups[3 * row + 2] : 0;
  }

  get name(): NameInfo {
    return this.process.names[this.nameIndex];
  }
  get id(): number {
    return this.columns.id[this.row];
  }
  get parentId(): number {
    return this.columns.parentId[this.row];
  }
  get zoneId(): number {
    return this.columns.zoneId[this.row];
  }
  get depth(): number {
    return this.columns.depth[this.row];
  }
  get frame(): number {
    return this.columns.frame[this.row];
  }
  get bytes(): number {
    return this.columns.bytes[this.row];
  }
  get hostNs(): number {
    return this.columns.hostNs[this.row];
  }
  /** For an untimed draw, its part of the measured time of its pass. */
  get estimateNs(): number | undefined {
    return this.flags & RowFlags.HasEstimate ? this.columns.estimateNs[this.row] : undefined;
  }
  get stack(): Stack | undefined {
    return stackOf(this.process, this.columns.stack[this.row]);
  }
  /** The value of the column `enclosing`. */
  get enclosingKey(): number {
    return this.columns.enclosing[this.row];
  }
  get enclosing(): NameInfo | undefined {
    return enclosingOf(this.process, this.enclosingKey);
  }

  get isTimed(): boolean {
    return !(this.flags & RowFlags.Unsampled);
  }
  get isTimedApart(): boolean {
    return (this.flags & (RowFlags.TimedApart | RowFlags.Unsampled)) === (RowFlags.TimedApart as number);
  }
  get holdsUnsampled(): boolean {
    return (this.flags & RowFlags.HoldsUnsampled) !== 0;
  }
  get isWindow(): boolean {
    return (this.flags & RowFlags.Window) !== 0;
  }
  get isShared(): boolean {
    return (this.flags & RowFlags.Shared) !== 0;
  }
  /** Whether it may hold several submissions, and so the gaps between them. */
  get spansSubmissions(): boolean {
    return this.isWindow || this.busyNs < this.durationNs;
  }
  /** As in `Zone.netNs`. */
  get netNs(): number | undefined {
    return this.flags & RowFlags.HasNetTime ? this.busyNs - this.timestampNs : undefined;
  }
  /** The step to which its timestamps are rounded, or 0. */
  get roundingNs(): number {
    return this.track.queue?.roundingNs ?? 0;
  }

  /** Only a copy has one. */
  get direction(): Direction | undefined {
    if (this.flags & RowFlags.Upload) return 'upload';
    return this.flags & RowFlags.Readback ? 'readback' : this.kind === Kind.Copy ? 'device' : undefined;
  }

  get groups(): [number, number, number] | undefined {
    return this.flags & RowFlags.Groups ? [this.group(0), this.group(1), this.group(2)] : undefined;
  }
  /** Its workgroups, or else its bytes. */
  get size(): number {
    return this.flags & RowFlags.Groups ? this.workgroups : this.bytes;
  }
  /** A whole number that is the same for zones with the same workgroup counts, or with the same bytes. */
  get shapeKey(): number {
    if (!(this.flags & RowFlags.Groups)) return -this.bytes;
    return this.group(0) + 2 ** 22 * (this.group(1) + 2 ** 16 * this.group(2));
  }
  /** Its workgroup counts, as in "64x2x1". */
  get groupsText(): string | undefined {
    if (!(this.flags & RowFlags.Groups)) return undefined;
    const x = this.group(0);
    const y = this.group(1);
    const z = this.group(2);
    const slot = Math.imul(x ^ (y << 10) ^ (z << 20), 0x9e3779b1) >>> 22;
    const entry = groupsTexts[slot];
    if (entry?.x === x && entry.y === y && entry.z === z) return entry.text;
    return (groupsTexts[slot] = { x, y, z, text: `${x}x${y}x${z}` }).text;
  }

  private group(axis: number): number {
    return this.columns.groups[3 * this.row + axis];
  }
}

/** Moves `zone` to each of the zones in turn, and calls `visit`. */
export function visitZones<Row extends ZoneRow>(zones: Zones, zone: Row, visit: (zone: Row) => void): void {
  const { catalog } = zones;
  for (const { columns, from, to } of zones.countedSlices) {
    for (let row = from; row < to; row++) {
      zone.moveTo(catalog, columns, row);
      visit(zone);
    }
  }
}

/** Visits every zone, also those that a limit on the overhead left without a time. */
export function forEachZone(zones: Zones, visit: (zone: ZoneRow) => void): void {
  visitZones(zones, new ZoneRow(), visit);
}

export function forEachTimedZone(
  { catalog, slices }: { catalog: Catalog; slices: readonly Slice[] },
  visit: (zone: ZoneRow) => void,
): void {
  forEachZone({ catalog, countedSlices: slices }, visit);
}
