import { MAX_TEXT_BYTES } from './records';

/** A record whose fields contradict its length or the records before it. */
export class MalformedRecord extends Error {}

/** Reads the fields of one record, and never past its end. */
export class Cursor {
  bytes: Buffer = Buffer.alloc(0);
  at = 0;
  end = 0;

  moveTo(bytes: Buffer, from: number, to: number): void {
    this.bytes = bytes;
    this.at = from;
    this.end = to;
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
    const value = this.unsigned();
    if (value <= 0x7fffffff) return (value >> 1) ^ -(value & 1);
    return value % 2 === 0 ? value / 2 : -(value + 1) / 2;
  }

  /** An unsigned number that must be less than `limit`. */
  below(limit: number): number {
    const value = this.unsigned();
    if (value >= limit) throw new MalformedRecord(`${value} is out of range`);
    return value;
  }

  uint64(): bigint {
    return this.bytes.readBigUInt64LE(this.#advance(8));
  }

  float64(): number {
    return this.bytes.readDoubleLE(this.#advance(8));
  }

  text(): string {
    const from = this.#advance(this.below(MAX_TEXT_BYTES + 1));
    return this.bytes.toString('utf8', from, this.at);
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

  #advance(bytes: number): number {
    const from = this.at;
    if (from + bytes > this.end) throw new MalformedRecord('a field runs past its record');
    this.at += bytes;
    return from;
  }

  #longUnsigned(first: number): number {
    let value = first & 0x7f;
    // Integer arithmetic serves the first 28 bits, which is nearly every value.
    for (let shift = 7; shift < 28; shift += 7) {
      const byte = this.byte();
      value |= (byte & 0x7f) << shift;
      if (byte < 0x80) return value;
    }
    for (let scale = 2 ** 28; scale < 2 ** 56; scale *= 128) {
      const byte = this.byte();
      value += (byte & 0x7f) * scale;
      if (byte < 0x80) return value;
    }
    throw new MalformedRecord('a number is too long');
  }
}
