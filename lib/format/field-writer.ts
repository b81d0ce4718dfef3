import { MAX_TEXT_BYTES } from './records';

const SHORT_BYTES = 64;
const MAX_NUMBER_BYTES = 10;

const utf8 = new TextEncoder();
const wide = new DataView(new ArrayBuffer(8));
const wideBytes = new Uint8Array(wide.buffer);

/** Encodes the fields of one record. It is the counterpart of Cursor. */
export class FieldWriter {
  #bytes = new Uint8Array(64);
  #length = 0;

  get length(): number {
    return this.#length;
  }

  /** What has been written. It is valid until the next call. */
  get written(): Uint8Array {
    return this.#bytes.subarray(0, this.#length);
  }

  clear(): this {
    this.#length = 0;
    return this;
  }

  byte(value: number): this {
    this.#reserve(1);
    this.#bytes[this.#length++] = value;
    return this;
  }

  bytes(value: Uint8Array | FieldWriter): this {
    return this.#copy(value instanceof FieldWriter ? value.#bytes : value, value.length);
  }

  /** A length, and that many bytes. */
  block(value: Uint8Array | FieldWriter): this {
    return this.unsigned(value.length).bytes(value);
  }

  /** A copy of what has been written. */
  copied(): Uint8Array {
    return this.#bytes.slice(0, this.#length);
  }

  /** Writes what it has from the place `from` on again, until that stands there `times` times. */
  repeat(from: number, times: number): this {
    const end = from + (this.#length - from) * times;
    this.#reserve(end - this.#length);
    for (; this.#length < end; this.#length = Math.min(end, 2 * this.#length - from))
      this.#bytes.copyWithin(this.#length, from, Math.min(this.#length, from + end - this.#length));
    return this;
  }

  /** LEB128. */
  unsigned(value: number): this {
    this.#reserve(MAX_NUMBER_BYTES);
    const bytes = this.#bytes;
    for (; value >= 2 ** 31; value = Math.floor(value / 0x80)) bytes[this.#length++] = (value % 0x80) | 0x80;
    for (value |= 0; value >= 0x80; value >>= 7) bytes[this.#length++] = value | 0x80;
    bytes[this.#length++] = value;
    return this;
  }

  /** Zigzag LEB128. */
  signed(value: number): this {
    return this.unsigned(value < 0 ? -2 * value - 1 : 2 * value);
  }

  uint64(value: bigint | number): this {
    if (typeof value === 'bigint') wide.setBigUint64(0, value, true);
    else {
      wide.setUint32(0, value % 2 ** 32, true);
      wide.setUint32(4, Math.floor(value / 2 ** 32), true);
    }
    return this.#wide();
  }

  float64(value: number): this {
    wide.setFloat64(0, value, true);
    return this.#wide();
  }

  text(value: string): this {
    return this.block(utf8.encode(value).subarray(0, MAX_TEXT_BYTES));
  }

  #wide(): this {
    return this.#copy(wideBytes, wideBytes.length);
  }

  /** For a few bytes, a loop is quicker than set() and needs no view. */
  #copy(from: Uint8Array, length: number): this {
    this.#reserve(length);
    const [bytes, at] = [this.#bytes, this.#length];
    if (length > SHORT_BYTES) bytes.set(from.subarray(0, length), at);
    else for (let i = 0; i < length; i++) bytes[at + i] = from[i];
    this.#length += length;
    return this;
  }

  #reserve(more: number): void {
    const needed = this.#length + more;
    if (needed <= this.#bytes.length) return;
    const { written } = this;
    (this.#bytes = new Uint8Array(2 * needed)).set(written);
  }
}
