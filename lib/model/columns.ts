/** Rows in one {@link Columns}: enough that allocating it costs nothing per zone. */
export const COLUMN_ROWS = 8192;

/** A value of the `enclosing` column. */
export const SEVERAL_WINDOWS = 2 ** 30;

export const enum RowFlags {
  Shared = 1,
  Window = 2,
  Groups = 4,
  /** A copy from the host, or to it. */
  Upload = 8,
  Readback = 16,
  /** A dispatch that takes its busy time less `timestampNs` when it is not traced. */
  HasNetTime = 32,
  /** The zone was timed because its name was rare, and not because its command buffer was chosen at random. */
  Rare = 64,
  /** A limit on the overhead gave it no timestamps. Such a zone is not lost, but counted and estimated. Its durations are 0, and only `Batch.countedSlices` has such rows. */
  Unsampled = 128,
  /** A submission that holds such zones. */
  HoldsUnsampled = 256,
  /** An unsampled draw in a pass that has a time. The column `estimateNs` has its part of that time. */
  HasEstimate = 512,
  /** A render pass that holds such draws. Its time is measured, and its self time is estimated. */
  HoldsEstimates = 1024,
  /** Work inside a render pass, on a device whose passes may hold copies too. Its time is part of the pass's. */
  InPass = 2048,
  /** It was timed apart from the rest of its pass, and what that added was taken off. So its time is an estimate. */
  TimedApart = 4096,
}

const BYTES_PER_ROW = 9 * 8 + 11 * 4 + 3 * 2 + 1;

/** Timed zones, one row for each. Rows are only ever appended, so batches share them. Times count from `Catalog.originNs`. */
export class Columns {
  length = 0;
  /** Some of its rows have been handed out, so they must stay as they are. */
  lent = false;

  readonly id: Float64Array;
  /** 0 for none. */
  readonly parentId: Float64Array;
  /** The id of the innermost of the program's own zones around it, if one is. Otherwise 0. */
  readonly zoneId: Float64Array;
  readonly submitNs: Float64Array;
  readonly startNs: Float64Array;
  readonly durationNs: Float64Array;
  readonly busyNs: Float64Array;
  /** The part of the busy time in which no zone inside this one ran. These times never overlap on a queue. */
  readonly selfNs: Float64Array;
  /** How many bytes the zone moved; 0 if the trace does not say. */
  readonly bytes: Float64Array;
  /**
   * What timestamps added to the dispatches in this zone, or to the dispatch that it is. For a submission, all that tracing
   * added to its time. It is 0 if that is unknown.
   */
  readonly timestampNs: Float32Array;
  /** For a submission, the time that tracing took on the program's threads since the one before. */
  readonly hostNs: Float32Array;
  /** Under a limit on the overhead, 1 over the chance that its command buffer had of being timed. Otherwise 0. */
  readonly weight: Float32Array;
  /** Valid with `RowFlags.HasEstimate`. The self time of the zone around the draw's pass holds this time. */
  readonly estimateNs: Float32Array;
  /** A key of the `stacks` of the track's process; 0 for none. */
  readonly stack: Uint32Array;
  /**
   * The name of the innermost window, zone or label around this zone, as its index in `names` plus 1. It is 0 if there
   * is none, and {@link SEVERAL_WINDOWS} if only unrelated windows are around it.
   */
  readonly enclosing: Uint32Array;
  readonly frame: Uint32Array;
  /** An index into `Catalog.tracks`. */
  readonly track: Uint32Array;
  /** Three to a row, valid with `RowFlags.Groups`. */
  readonly groups: Uint32Array;
  /** An index into the `names` of the track's process. */
  readonly name: Uint16Array;
  readonly depth: Uint16Array;
  readonly flags: Uint16Array;
  readonly kind: Uint8Array;

  constructor() {
    const buffer = new ArrayBuffer(COLUMN_ROWS * BYTES_PER_ROW);
    let used = 0;
    const column = <T extends ArrayBufferView>(
      Type: new (buffer: ArrayBuffer, offset: number, length: number) => T,
      width = 1,
    ): T => {
      const view = new Type(buffer, used, COLUMN_ROWS * width);
      used += view.byteLength;
      return view;
    };
    this.id = column(Float64Array);
    this.parentId = column(Float64Array);
    this.zoneId = column(Float64Array);
    this.submitNs = column(Float64Array);
    this.startNs = column(Float64Array);
    this.durationNs = column(Float64Array);
    this.busyNs = column(Float64Array);
    this.selfNs = column(Float64Array);
    this.bytes = column(Float64Array);
    this.timestampNs = column(Float32Array);
    this.hostNs = column(Float32Array);
    this.weight = column(Float32Array);
    this.estimateNs = column(Float32Array);
    this.stack = column(Uint32Array);
    this.enclosing = column(Uint32Array);
    this.frame = column(Uint32Array);
    this.track = column(Uint32Array);
    this.groups = column(Uint32Array, 3);
    this.name = column(Uint16Array);
    this.depth = column(Uint16Array);
    this.flags = column(Uint16Array);
    this.kind = column(Uint8Array);
  }

  clear(): this {
    new Uint8Array(this.id.buffer).fill(0);
    this.length = 0;
    return this;
  }
}

/** The rows from `from` up to, not including, `to`. */
export interface Slice {
  readonly columns: Columns;
  readonly from: number;
  readonly to: number;
}

export interface ZoneCounts {
  readonly zones: number;
  /** How many of those have a time. A limit on the overhead left the others untimed. */
  readonly timed: number;
}

/** Zones that have been counted, and whose rows are made only if someone reads them. */
export interface DeferredZones extends ZoneCounts {
  decode(): readonly Slice[];
}

/** Some consecutive zones of a batch. */
export type BatchPart = Slice | DeferredZones;

export function isDeferred(part: BatchPart): part is DeferredZones {
  return 'decode' in part;
}

/** A slice never holds both timed and untimed zones. */
export function isTimed({ columns, from }: Slice): boolean {
  return !(columns.flags[from] & RowFlags.Unsampled);
}
