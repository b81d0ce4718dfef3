// Stores the spans of the report's timeline, and merges neighbours when there are more than a page can hold.

import type { Role } from './data';

/** The fields of a span, in a row's storage. */
export const enum Field {
  Start,
  End,
  /** The index of the zone type. For merged zones, that of the longest one. */
  ZoneType,
  Count,
  /** For one zone, the extra value that ReportData describes. For merged zones, the sum of their durations. */
  Extra,
}
const FIELDS = 5;

/**
 * A row is stored in arrays of this many spans, so that a long row grows without copying. Only the first array starts
 * smaller.
 */
const PIECE_SPANS = 4096;

/** One level of nesting in one lane: spans in time order that do not overlap. */
export class Row {
  length = 0;
  readonly #pieces = [new Float64Array(4 * FIELDS)];
  /** The duration of the longest part that was merged into the last span. */
  #longestNs = 0;

  constructor(readonly role: Role) {}

  get(span: number, field: Field): number {
    return this.#pieces[(span / PIECE_SPANS) | 0][(span % PIECE_SPANS) * FIELDS + field];
  }

  /**
   * Appends a span, or merges it into the last one if together they are shorter than `resolutionNs`. Returns the
   * number of spans added: 1 or 0.
   */
  add(
    startNs: number,
    endNs: number,
    zoneType: number,
    count: number,
    extra: number,
    resolutionNs: number,
  ): number {
    const last = this.length - 1;
    const busyNs = count === 1 ? endNs - startNs : extra;
    if (last >= 0 && endNs - this.get(last, Field.Start) < resolutionNs) {
      const before = this.get(last, Field.Count);
      const beforeNs =
        before === 1 ? this.get(last, Field.End) - this.get(last, Field.Start) : this.get(last, Field.Extra);
      const longest = busyNs > this.#longestNs ? zoneType : this.get(last, Field.ZoneType);
      this.#set(last, this.get(last, Field.Start), endNs, longest, before + count, beforeNs + busyNs);
      this.#longestNs = Math.max(this.#longestNs, busyNs);
      return 0;
    }
    this.#set(this.length++, startNs, endNs, zoneType, count, extra);
    this.#longestNs = busyNs;
    return 1;
  }

  /** Merges in place at a coarser resolution. */
  coarsen(resolutionNs: number): void {
    const { length } = this;
    this.length = 0;
    for (let i = 0; i < length; i++) {
      const [startNs, endNs] = [this.get(i, Field.Start), this.get(i, Field.End)];
      this.add(
        startNs,
        endNs,
        this.get(i, Field.ZoneType),
        this.get(i, Field.Count),
        this.get(i, Field.Extra),
        resolutionNs,
      );
    }
    this.#pieces.length = Math.max(1, Math.ceil(this.length / PIECE_SPANS));
  }

  #set(span: number, startNs: number, endNs: number, zoneType: number, count: number, extra: number): void {
    const [index, at] = [(span / PIECE_SPANS) | 0, (span % PIECE_SPANS) * FIELDS];
    let piece = (this.#pieces[index] ??= new Float64Array(PIECE_SPANS * FIELDS));
    if (at === piece.length) {
      const grown = new Float64Array(4 * piece.length);
      grown.set(piece);
      piece = this.#pieces[index] = grown;
    }
    piece[at + Field.Start] = startNs;
    piece[at + Field.End] = endNs;
    piece[at + Field.ZoneType] = zoneType;
    piece[at + Field.Count] = count;
    piece[at + Field.Extra] = extra;
  }
}

/** All the rows of a report. It merges spans as needed to keep their total number near `maxSpans` at most. */
export class Rows {
  /** Neighbours that together are shorter than this are merged. It is 0 until the limit is first reached. */
  resolutionNs = 0;
  firstNs = Infinity;
  lastNs = -Infinity;
  readonly all: Row[] = [];
  #spans = 0;

  constructor(private readonly maxSpans: number) {}

  create(role: Role): Row {
    const row = new Row(role);
    this.all.push(row);
    return row;
  }

  add(row: Row, startNs: number, endNs: number, zoneType: number, extra: number): void {
    this.firstNs = Math.min(this.firstNs, startNs);
    this.lastNs = Math.max(this.lastNs, endNs);
    this.#spans += row.add(startNs, endNs, zoneType, 1, extra, this.resolutionNs);
    if (this.#spans > this.maxSpans + this.all.length) this.#coarsen();
  }

  /**
   * Doubles the resolution until a quarter of the room is free, so that the amortised cost of adding a span is
   * constant.
   */
  #coarsen(): void {
    do {
      this.resolutionNs = 2 * this.resolutionNs || 1000;
      this.#spans = 0;
      for (const row of this.all) {
        row.coarsen(this.resolutionNs);
        this.#spans += row.length;
      }
    } while (this.#spans > 0.75 * this.maxSpans + this.all.length);
  }
}
