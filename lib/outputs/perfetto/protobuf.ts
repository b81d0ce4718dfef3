import { writeText } from '../byte-writer';

const enum Wire {
  Varint = 0,
  Fixed64 = 1,
  Bytes = 2,
}

const LOW_RANGE = 2 ** 28;

/** Writes protocol buffers field by field into one reused buffer, with no object for each message. */
export class ProtobufWriter {
  #bytes = Buffer.allocUnsafe(128 * 1024);
  #length = 0;
  /** Where the body of each open message starts. */
  readonly #open: number[] = [];

  get length(): number {
    return this.#length;
  }

  /** Returns the bytes written since the previous call. They are valid until the next write. No message may be open. */
  take(): Buffer {
    const bytes = this.#bytes.subarray(0, this.#length);
    this.#length = 0;
    return bytes;
  }

  /** Writes a whole number from 0 to 2^53. */
  uint(field: number, value: number): this {
    this.#tag(field, Wire.Varint);
    this.#varint(value);
    return this;
  }

  /** Writes `base + offset`, which may be above 2^53. A negative sum is written as 0. */
  uintSum(field: number, base: SplitUint64, offset: number): this {
    const carry = Math.floor((base.low + offset) / LOW_RANGE);
    const high = base.high + carry;
    const low = base.low + offset - carry * LOW_RANGE;
    if (high <= 0) return this.uint(field, high === 0 ? low : 0);
    this.#tag(field, Wire.Varint);
    for (let shift = 0; shift < 28; shift += 7) this.#bytes[this.#length++] = (low >>> shift) | 0x80;
    this.#varint(high);
    return this;
  }

  fixed64(field: number, value: number): this {
    this.#tag(field, Wire.Fixed64);
    this.#bytes.writeUInt32LE(value >>> 0, this.#length);
    this.#length = this.#bytes.writeUInt32LE(Math.floor(value / 2 ** 32), this.#length + 4);
    return this;
  }

  double(field: number, value: number): this {
    this.#tag(field, Wire.Fixed64);
    this.#length = this.#bytes.writeDoubleLE(value, this.#length);
    return this;
  }

  string(field: number, text: string): this {
    this.open(field).#reserve(3 * text.length);
    this.#length += writeText(this.#bytes, this.#length, text);
    return this.close();
  }

  /** Starts a nested message, which `close` ends. */
  open(field: number): this {
    this.#tag(field, Wire.Bytes);
    this.#open.push(++this.#length);
    return this;
  }

  close(): this {
    const body = this.#open.pop()!;
    const size = this.#length - body;
    if (size < 0x80) {
      this.#bytes[body - 1] = size;
      return this;
    }
    // open() left one byte for the size, which is enough for nearly every message. This one needs more, so its body
    // is moved.
    const extra = Math.floor((31 - Math.clz32(size)) / 7);
    this.#reserve(extra);
    this.#bytes.copyWithin(body + extra, body, body + size);
    this.#length = body - 1;
    this.#varint(size);
    this.#length += size;
    return this;
  }

  /** Writes a field's tag, and reserves room for any number that follows it. */
  #tag(field: number, wire: Wire): void {
    this.#reserve(16);
    this.#varint((field << 3) | wire);
  }

  #varint(value: number): void {
    const bytes = this.#bytes;
    for (; value > 0x7fffffff; value = Math.floor(value / 128)) bytes[this.#length++] = (value % 128) | 0x80;
    for (; value > 0x7f; value >>>= 7) bytes[this.#length++] = value | 0x80;
    bytes[this.#length++] = value;
  }

  #reserve(size: number): void {
    if (this.#length + size > this.#bytes.length) {
      this.#bytes = Buffer.concat([this.#bytes], 2 * (this.#length + size));
    }
  }
}

/** A 64-bit number, split into its low 28 bits and the rest, so that `uintSum` needs no bigint arithmetic. */
export class SplitUint64 {
  readonly high: number;
  readonly low: number;

  constructor(readonly value: bigint) {
    this.high = Number(value / BigInt(LOW_RANGE));
    this.low = Number(value % BigInt(LOW_RANGE));
  }
}
