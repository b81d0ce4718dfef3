import { MAX_TEXT_BYTES } from './records';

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

  bytes(value: Uint8Array): this {
    this.#reserve(value.length);
    this.#bytes.set(value, this.#length);
    this.#length += value.length;
    return this;
  }

  /** A length, and that many bytes. */
  block(value: Uint8Array): this {
    return this.unsigned(value.length).bytes(value);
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
    for (; value >= 0x80; value = Math.floor(value / 0x80)) this.byte((value % 0x80) | 0x80);
    return this.byte(value);
  }

  /** Zigzag LEB128. */
  signed(value: number): this {
    return this.unsigned(value < 0 ? -2 * value - 1 : 2 * value);
  }

  uint64(value: bigint): this {
    wide.setBigUint64(0, value, true);
    return this.bytes(wideBytes);
  }

  float64(value: number): this {
    wide.setFloat64(0, value, true);
    return this.bytes(wideBytes);
  }

  text(value: string): this {
    return this.block(utf8.encode(value).subarray(0, MAX_TEXT_BYTES));
  }

  #reserve(more: number): void {
    const needed = this.#length + more;
    if (needed <= this.#bytes.length) return;
    const { written } = this;
    (this.#bytes = new Uint8Array(2 * needed)).set(written);
  }
}
