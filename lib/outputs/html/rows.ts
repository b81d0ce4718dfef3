// Stores the spans of the report's timeline, and merges neighbours when there are more than a page can hold.

import { maxBytesOf, SpanReader, SpanWriter, StoredSpan } from './span-codec';

/** A row is stored in pieces that double in size up to this, so that a long row grows without copying. */
const MAX_PIECE_BYTES = 64 * 1024;

/** The time that a span covers. That of merged spans leaves out the time between them. */
function coveredNs({ startNs, endNs, count, idleNs }: StoredSpan): number {
  return endNs - startNs - (count > 1 ? idleNs : 0);
}

/** One level of nesting in one lane: spans in time order that do not overlap. */
export class Row {
  length = 0;
  firstNs = 0;
  /** How many of its spans are made of several, and of how many in all. */
  blocks = 0;
  merged = 0;

  #pieces: Uint8Array[] = [];
  #writer = new SpanWriter();
  /** The last span is not written yet, because the next may be merged into it. */
  readonly #last = new StoredSpan();
  /** The duration of the longest part of the last span. */
  #longestNs = 0;

  /**
   * Appends a span, or merges it into the last one if together they are shorter than `resolutionNs`. Returns the
   * number of spans added: 1 or 0.
   */
  add(span: StoredSpan, resolutionNs: number): number {
    const last = this.#last;
    const ownNs = coveredNs(span);
    if (this.length > 0 && span.endNs - last.startNs < resolutionNs) {
      const [count, bothNs] = [last.count + span.count, coveredNs(last) + ownNs];
      last.set(last.startNs, span.endNs, ownNs > this.#longestNs ? span.type : last.type);
      last.count = count;
      last.idleNs = last.endNs - last.startNs - bothNs;
      this.#longestNs = Math.max(this.#longestNs, ownNs);
      return 0;
    }
    if (this.length++ > 0) this.#writeLast();
    else this.firstNs = span.startNs;
    last.copy(span);
    this.#longestNs = ownNs;
    return 1;
  }

  /** Merges at a coarser resolution. */
  coarsen(resolutionNs: number): void {
    const pieces = this.finish();
    const reader = new SpanReader();
    reader.beginRow(this.firstNs);
    [this.#pieces, this.#writer] = [[], new SpanWriter()];
    this.length = this.blocks = this.merged = 0;
    for (const piece of pieces) {
      [reader.bytes, reader.at] = [piece, 0];
      while (reader.at < piece.length) this.add(reader.read(), resolutionNs);
    }
  }

  /** Returns the bytes of all its spans. Nothing may be added afterwards. */
  finish(): Uint8Array[] {
    if (this.length > 0) this.#writeLast();
    return [...this.#pieces, this.#writer.bytes.subarray(0, this.#writer.at)];
  }

  #writeLast(): void {
    const writer = this.#writer;
    const mostBytes = maxBytesOf(this.#last);
    if (writer.at + mostBytes > writer.bytes.length) {
      if (writer.at > 0) this.#pieces.push(writer.bytes.subarray(0, writer.at));
      writer.bytes = new Uint8Array(Math.min(2 * writer.bytes.length + mostBytes, MAX_PIECE_BYTES));
      writer.at = 0;
    }
    writer.write(this.#last);
    if (this.#last.count === 1) return;
    this.blocks++;
    this.merged += this.#last.count;
  }
}

/** All the rows of a report. It merges spans as needed to keep their total number near `maxSpans` at most. */
export class Rows {
  /** Neighbours that together are shorter than this are merged. It is 0 until the limit is first reached. */
  resolutionNs = 0;
  readonly all: Row[] = [];
  #spans = 0;

  constructor(private readonly maxSpans: number) {}

  create(): Row {
    const row = new Row();
    this.all.push(row);
    return row;
  }

  add(row: Row, span: StoredSpan): void {
    this.#spans += row.add(span, this.resolutionNs);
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
