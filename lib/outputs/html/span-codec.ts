// The bytes of the timeline's spans. The exporter keeps spans in this form, and the page reads it.
//
// A span is three varints: the gap since the previous span of its row, its duration and its type. A varint of `Has` bits
// follows, and then the value of each of those bits that has one.

/** All numbers are whole, and only the times may be negative. */
export class StoredSpan {
  startNs = 0;
  endNs = 0;
  /** An index into `ReportData.spanTypes`. For merged spans, that of the longest one. */
  type = 0;
  /** How many spans are merged in it. */
  count = 1;
  /** Its duration minus its busy time. For merged spans, the time between them. */
  idleNs = 0;
  /** For a zone, its busy time minus its self time. */
  othersNs = 0;
  /** For a render pass, the self time of the labels in it, which `--by` counts as the pass's own. */
  labelsNs = 0;
  /** For GPU work, the part of its time in which earlier work still ran. */
  overlapNs = 0;
  timestampNs = 0;
  hasNetTime = false;
  frame = 0;
  /** For a zone, its value of each of `ReportData.measures`, if there are any. For a gap, its time of each of `CAUSES`. */
  measures: number[] | undefined;

  set(startNs: number, endNs: number, type: number): this {
    this.startNs = startNs;
    this.endNs = endNs;
    this.type = type;
    this.count = 1;
    this.idleNs = this.othersNs = this.labelsNs = this.overlapNs = this.timestampNs = this.frame = 0;
    this.measures = undefined;
    this.hasNetTime = false;
    return this;
  }

  copy(span: StoredSpan): void {
    this.set(span.startNs, span.endNs, span.type);
    this.count = span.count;
    this.idleNs = span.idleNs;
    this.othersNs = span.othersNs;
    this.labelsNs = span.labelsNs;
    this.overlapNs = span.overlapNs;
    this.measures = span.measures;
    this.timestampNs = span.timestampNs;
    this.hasNetTime = span.hasNetTime;
    this.frame = span.frame;
  }
}

const enum Has {
  Count = 1,
  Idle = 2,
  Others = 4,
  Timestamps = 8,
  /** Its frame is not that of the previous span. */
  Frame = 16,
  /** These two bits have no value. */
  NetTime = 32,
  /** `othersNs` is all of its busy time, as it is for most labels. */
  OnlyOthers = 64,
  Labels = 128,
  Overlap = 256,
  /** Their number, and then each. */
  Measures = 512,
}

export function maxBytesOf({ measures }: StoredSpan): number {
  return 8 * (12 + (measures?.length ?? 0));
}

/** Writes the spans of one row. The first one's gap is 0. */
export class SpanWriter {
  bytes = new Uint8Array(0);
  at = 0;
  #reachedNs: number | undefined;
  #frame = 0;

  /** There must be room for `maxBytesOf(span)`. */
  write(span: StoredSpan): void {
    this.#varint(span.startNs - (this.#reachedNs ?? span.startNs));
    this.#varint(span.endNs - span.startNs);
    this.#varint(span.type);
    const onlyOthers = span.othersNs === span.endNs - span.startNs - span.idleNs;
    const bits =
      (span.count > 1 ? Has.Count : 0) |
      (span.idleNs > 0 ? Has.Idle : 0) |
      (onlyOthers ? Has.OnlyOthers : span.othersNs > 0 ? Has.Others : 0) |
      (span.timestampNs > 0 ? Has.Timestamps : 0) |
      (span.frame !== this.#frame ? Has.Frame : 0) |
      (span.hasNetTime ? Has.NetTime : 0) |
      (span.labelsNs > 0 ? Has.Labels : 0) |
      (span.overlapNs > 0 ? Has.Overlap : 0) |
      (span.measures ? Has.Measures : 0);
    this.#varint(bits);
    if (bits & Has.Count) this.#varint(span.count);
    if (bits & Has.Idle) this.#varint(span.idleNs);
    if (bits & Has.Others) this.#varint(span.othersNs);
    if (bits & Has.Labels) this.#varint(span.labelsNs);
    if (bits & Has.Overlap) this.#varint(span.overlapNs);
    if (bits & Has.Timestamps) this.#varint(span.timestampNs);
    if (bits & Has.Frame) this.#varint(span.frame);
    if (span.measures) for (const value of [span.measures.length, ...span.measures]) this.#varint(value);
    this.#reachedNs = span.endNs;
    this.#frame = span.frame;
  }

  #varint(value: number): void {
    const { bytes } = this;
    for (; value > 0x7fffffff; value = Math.floor(value / 128)) bytes[this.at++] = (value % 128) | 0x80;
    let rest = value | 0;
    for (; rest > 0x7f; rest >>= 7) bytes[this.at++] = rest | 0x80;
    bytes[this.at++] = rest;
  }
}

export class SpanReader {
  bytes: Uint8Array = new Uint8Array(0);
  at = 0;
  readonly #span = new StoredSpan();

  /** `originNs` is the start of the row's first span. */
  beginRow(originNs: number): void {
    this.#span.set(originNs, originNs, 0);
  }

  /** It returns the same object each time. */
  read(): StoredSpan {
    const span = this.#span;
    span.startNs = span.endNs + this.#varint();
    span.endNs = span.startNs + this.#varint();
    span.type = this.#varint();
    const bits = this.#varint();
    span.count = bits & Has.Count ? this.#varint() : 1;
    span.idleNs = bits & Has.Idle ? this.#varint() : 0;
    span.othersNs = bits & Has.Others ? this.#varint() : 0;
    if (bits & Has.OnlyOthers) span.othersNs = span.endNs - span.startNs - span.idleNs;
    span.labelsNs = bits & Has.Labels ? this.#varint() : 0;
    span.overlapNs = bits & Has.Overlap ? this.#varint() : 0;
    span.timestampNs = bits & Has.Timestamps ? this.#varint() : 0;
    if (bits & Has.Frame) span.frame = this.#varint();
    span.measures =
      bits & Has.Measures ? Array.from({ length: this.#varint() }, () => this.#varint()) : undefined;
    span.hasNetTime = (bits & Has.NetTime) !== 0;
    return span;
  }

  #varint(): number {
    const { bytes } = this;
    let value = 0;
    let scale = 1;
    for (; bytes[this.at] > 0x7f; scale *= 128) value += (bytes[this.at++] & 0x7f) * scale;
    return value + bytes[this.at++] * scale;
  }
}
