import { MAX_TEXT_BYTES, RECORD_HEADER_BYTES } from './records';

/** A record whose fields contradict its length or the records before it. */
export class MalformedRecord extends Error {}

/** The first timestamp of a submission, and the ticks from there to its last. */
export interface TickRange {
  base: bigint;
  span: number;
}

const utf8 = new TextDecoder('utf-8', { ignoreBOM: true });
/** Fields of 8 bytes are copied here, which costs less than a view of each record. */
const wide = new DataView(new ArrayBuffer(8));
const wideBytes = new Uint8Array(wide.buffer);

export function unzigzag(value: number): number {
  if (value <= 0x7fffffff) return (value >> 1) ^ -(value & 1);
  return value % 2 === 0 ? value / 2 : -(value + 1) / 2;
}

/** Reads the fields of one record, and never past its end. */
export class Cursor {
  bytes: Uint8Array = new Uint8Array(0);
  at = 0;
  end = 0;

  moveTo(bytes: Uint8Array, from: number, to: number): this {
    this.bytes = bytes;
    this.at = from;
    this.end = to;
    return this;
  }

  get done(): boolean {
    return this.at >= this.end;
  }

  byte(): number {
    if (this.at >= this.end) throw new MalformedRecord('a field runs past its record');
    return this.bytes[this.at++];
  }

  /** LEB128. */
  unsigned(): number {
    const first = this.byte();
    return first < 0x80 ? first : this.#longUnsigned(first);
  }

  /** Zigzag LEB128. */
  signed(): number {
    return unzigzag(this.unsigned());
  }

  /** An unsigned number that must be less than `limit`. */
  below(limit: number): number {
    const value = this.unsigned();
    if (value >= limit) throw new MalformedRecord(`${value} is out of range`);
    return value;
  }

  uint64(): bigint {
    return this.#wide().getBigUint64(0, true);
  }

  float64(): number {
    return this.#wide().getFloat64(0, true);
  }

  text(): string {
    const from = this.#advance(this.below(MAX_TEXT_BYTES + 1));
    return from === this.at ? '' : utf8.decode(this.bytes.subarray(from, this.at));
  }

  flag(): boolean {
    return this.byte() !== 0;
  }

  /** A count, and that many pairs of unsigned numbers. */
  pairs(): [number, number][] {
    const list: [number, number][] = [];
    for (let count = this.unsigned(); count > 0; count--) list.push([this.unsigned(), this.unsigned()]);
    return list;
  }

  /** A count, and that many unsigned numbers. */
  numbers(): number[] {
    const list: number[] = [];
    for (let count = this.unsigned(); count > 0; count--) list.push(this.unsigned());
    return list;
  }

  /** Undefined for a submission that has no timestamp. */
  tickRange(): TickRange | undefined {
    return this.flag() ? { base: this.uint64(), span: this.signed() } : undefined;
  }

  /** Reads a length, and returns the position of the end of that many bytes. It does not move past them. */
  blockEnd(): number {
    const end = this.unsigned() + this.at;
    if (end > this.end) throw new MalformedRecord('a field runs past its record');
    return end;
  }

  /** Passes over a LEB128 number, however large. */
  skipNumber(): void {
    while (this.byte() >= 0x80);
  }

  #wide(): DataView {
    const from = this.#advance(8);
    for (let i = 0; i < 8; i++) wideBytes[i] = this.bytes[from + i];
    return wide;
  }

  #advance(bytes: number): number {
    const from = this.at;
    if (from + bytes > this.end) throw new MalformedRecord('a field runs past its record');
    this.at += bytes;
    return from;
  }

  #longUnsigned(first: number): number {
    let value = first & 0x7f;
    for (let scale = 128; scale < 2 ** 56; scale *= 128) {
      const byte = this.byte();
      value += (byte & 0x7f) * scale;
      // V8 keeps a small value as an integer only if it is told to.
      if (byte < 0x80) return value <= 0x7fffffff ? value | 0 : value;
    }
    throw new MalformedRecord('a number is too long');
  }
}

/** A cursor at the first field of a whole record. */
export function fieldsOf(record: Uint8Array): Cursor {
  return new Cursor().moveTo(record, RECORD_HEADER_BYTES, record.length);
}
